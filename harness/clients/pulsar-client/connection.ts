import { createRequire } from "node:module";
import type * as Pulsar from "pulsar-client";
import { contentOf } from "../event.js";
import type { Message, Place } from "../protocol.js";
import { serializePosition } from "./position.js";

/** How a child process reaches a topic. The native client is never loaded into the harness, which it could crash. */
export interface PulsarAddress {
  clientPath: string;
  serviceUrl: string;
  /** As in `persistent://tenant/namespace/topic`. */
  topic: string;
  /** Begins the names of its partitions in the history. */
  label: string;
}

export const SUBSCRIPTION = "workers";
/** A tombstone has no payload, so its event travels in this property. */
const TOMBSTONE = "tombstone";

const native = ({ clientPath }: PulsarAddress) => createRequire(import.meta.url)(clientPath) as typeof Pulsar;

/** The native logger points into its client, which must therefore never be collected. */
const clients: Pulsar.Client[] = [];

export function connect(address: PulsarAddress, onLog?: (message: string) => void): Pulsar.Client {
  const { Client, LogLevel } = native(address);
  const log = (_level: unknown, _file: string, _line: number, message: string) => {
    console.error(new Date().toISOString(), message);
    onLog?.(message);
  };
  const client = new Client({ serviceUrl: address.serviceUrl, logLevel: LogLevel.INFO, log });
  clients.push(client);
  return client;
}

/** Where a reader starts: after this position, or at what is left. */
export function startAfter(address: PulsarAddress, position?: string): Pulsar.MessageId {
  const { MessageId } = native(address);
  return position ? MessageId.deserialize(serializePosition(position)) : MessageId.earliest();
}

export const pulsarMessageFor = (message: Message): Pulsar.ProducerMessage =>
  message.isTombstone
    ? { data: Buffer.alloc(0), properties: { [TOMBSTONE]: message.payload } }
    : { data: Buffer.from(contentOf(message)), properties: message.headers ?? {} };

export const payloadOf = (message: Pulsar.Message): string =>
  message.getProperties()[TOMBSTONE] ?? message.getData().toString();

/** Empty for the placeholder that a deduplicated send is answered with. */
export function placeOf({ label }: PulsarAddress, id: Pulsar.MessageId): Place {
  const [ledger = -1, entry = -1, partition = -1, batchIndex = -1] = id.toString().match(/-?\d+/g)?.map(Number) ?? [];
  if (ledger < 0 || entry < 0) return {};
  return {
    partition: `${label}/${Math.max(partition, 0)}`,
    position: `${ledger}:${entry}${batchIndex < 0 ? "" : `:${batchIndex}`}`,
  };
}
