// What a driver answers: JSON-RPC 2.0, one object a line. docs/drivers.md describes it for other languages.
import type { Json } from "../history/records.js";
import type { NodeSpec } from "../runtime/topology.js";

/** Where a broker says an event is. `partition` names the topic too, as in `orders/0`. */
export interface Place {
  partition?: string;
  position?: string;
}

export interface Message {
  /** The event's id, for a client that deduplicates by it. */
  id: string;
  key: string;
  payload: string;
  /** Base64. It is sent in place of the payload, which is then only how it reads as text. */
  bytes?: string;
  /** Kafka's headers, Pulsar's properties, or further fields of a Redis entry. */
  headers?: Record<string, string>;
  /** Deletes the key. Where the broker has tombstones, the payload travels beside the empty value. */
  isTombstone?: boolean;
  /** Where the client can choose one, in place of the key's. */
  partition?: number;
}

/** `certain` only if the attempt cannot have been stored. A time-out never is. */
export type SendResult = { place: Place } | { error: string; certain: boolean };

export interface Delivery extends Place {
  /** Names this delivery in later calls. Deliveries that share one are a batch, and are confirmed together. */
  receipt: number;
  payload: string;
  /** From 1, where the broker counts. */
  deliveryCount?: number;
  /** Acknowledging it confirms all of its partition up to it. */
  cumulative?: boolean;
}

type None = Record<string, never>;
interface Receipts {
  receipts: number[];
}

/** Every call also names its `client`. A driver starts them in order, and answers each when it ends. */
export interface DriverCalls {
  open(params: { options: unknown }): null;
  /** A batch, which is answered as one. Sends that should end apart are calls of their own. */
  send(params: { messages: Message[] }): SendResult[];
  /** Shows that the driver's process runs, so that its own stall doesn't pass for a broker's silence. */
  ping(params: None): null;
  /** Waits for at least one. */
  receive(params: None): Delivery[];
  /** Acknowledges them or commits their offsets. False if the client keeps no progress at the broker. */
  acknowledge(params: Receipts): boolean;
  /** Hands them back for redelivery. False if the broker can't take them. */
  reject(params: Receipts): boolean;
  /** Their handling has ended, so a client that takes one at a time may go on. */
  release(params: Receipts): null;
  /** The broker aborts a transaction that outlives its time-out. Outside one, each call stands alone. */
  begin(params: { timeoutMs: number }): null;
  commit(params: None): null;
  abort(params: None): null;
  /** A consumer leaves its group in good order. A producer sends nothing more, not even again. */
  close(params: None): null;
}

export const DRIVER_ROLES = ["producer", "consumer", "transactions"] as const;
export type DriverRole = (typeof DRIVER_ROLES)[number];

/** A topic as a driver in any language reaches it: through the links that faults break. */
export interface Endpoint {
  /** Each as `host:port`: Kafka's or Pulsar's brokers, the Redis server, or its Sentinels. */
  servers: string[];
  /** On Redis, partition N is the stream `TOPIC/N`. */
  topic: string;
  /** In a place, partition N is called `LABEL/N`. */
  label: string;
  partitions: number;
  /** The consumer group or subscription, which exists. */
  group: string;
  /** Only where `servers` are Sentinels: the primary's name, and what to dial for each address that they announce. */
  sentinel?: { primary: string; replicas: number; addresses: Record<string, string> };
}

/** What `open` gets from `clients`, and from `--client`. */
export interface DriverOptions extends Endpoint {
  role: DriverRole;
  /** A consumer's name, or a transactional id. */
  name: string;
  /** Over the library's defaults, by its own names. */
  settings: Record<string, Json>;
  /** Cuts a producer's request and delivery time-outs, or a consumer's session time-out, to about this. */
  timeoutMs?: number;
}

/** One client: the driver that has its library, and the options that it is opened with. */
export type ClientSpec = NodeClientSpec | CommandClientSpec | ToolClientSpec;

export interface NodeClientSpec {
  /** A built module that exports `open`. */
  module: string;
  options: unknown;
}

/** A driver in any language, which runs on this machine. */
export interface DriverProgram {
  command: readonly [file: string, ...args: string[]];
  /** It inherits only `PATH` and `LD_LIBRARY_PATH`. */
  env?: Record<string, string | undefined>;
  /** A line on its standard output that is not the protocol's ends the case. By default it goes to the log. */
  isStrict?: boolean;
}

export interface CommandClientSpec extends DriverProgram {
  options: unknown;
}

export interface ToolClientSpec {
  /** A driver that needs a broker's own jars, and runs on the cluster's network. */
  tool: Omit<NodeSpec, "name">;
  /** A JVM takes seconds to start, so the clients that name the same one here share it. They can't be crashed. */
  sharedAs?: string;
  options: unknown;
}
