// Redis libraries only carry commands, so this is the producer and the consumer for both.
import { condition, until } from "../../../../support/wait.js";
import type { Client, Received } from "../../../client.js";
import { contentOf } from "../../../event.js";
import { streamFor } from "../../../ioredis/stream.js";
import type { DriverOptions } from "../../../protocol.js";
import { pollingConsumer } from "./polling.js";

export interface DeliveredEntry {
  stream: string;
  id: string;
  payload: string;
}

/** One library's way to give each command. */
export interface StreamCommands {
  add(stream: string, payload: string | Buffer): Promise<string>;
  /** `XADD` and `WAIT` on one connection. */
  addAndWait(stream: string, payload: string | Buffer, replicas: number): Promise<[id: string, copies: number]>;
  claim(stream: string): Promise<DeliveredEntry[]>;
  read(streams: string[]): Promise<DeliveredEntry[]>;
  acknowledge(stream: string, id: string): Promise<unknown>;
  close(): unknown;
}

export const REPLICA_WAIT_MS = 1000;
export const CLAIM_AFTER_MS = 1000;
export const READ_BLOCK_MS = 200;
export const READ_COUNT = 100;

export function hostAndPort(server = ""): { host: string; port: number } {
  const { hostname, port } = new URL(`redis://${server}`);
  return { host: hostname, port: Number(port) };
}

export const dialledFor = ({ addresses }: NonNullable<DriverOptions["sentinel"]>) =>
  Object.fromEntries(Object.entries(addresses).map(([announced, dialled]) => [announced, hostAndPort(dialled)]));

export function streamsClient(options: DriverOptions, redis: StreamCommands): Client {
  const { topic, label, partitions, sentinel, settings } = options;
  const streams = Array.from({ length: partitions }, (_, partition) => `${topic}/${partition}`);
  const placeOf = (stream: string, position: string) => ({ partition: label + stream.slice(topic.length), position });
  const replicas = settings.waitForReplicas ? (sentinel?.replicas ?? 0) : 0;

  async function add(stream: string, payload: string | Buffer): Promise<string> {
    if (replicas === 0) return redis.add(stream, payload);
    const [id, copies] = await redis.addAndWait(stream, payload, replicas);
    if (copies < replicas) throw new Error(`WAIT counted ${copies} of ${replicas} replicas`);
    return id;
  }

  /** What a consumer has left pending comes before anything new. */
  async function poll(): Promise<Received> {
    const claimed = (await Promise.all(streams.map((stream) => redis.claim(stream)))).flat();
    const entries = claimed.length > 0 ? claimed : await redis.read(streams);
    return {
      deliveries: entries.map(({ stream, id, payload }) => ({ payload, ...placeOf(stream, id) })),
      async acknowledge() {
        await Promise.all(entries.map(({ stream, id }) => redis.acknowledge(stream, id)));
      },
    };
  }

  // A read fails with its connection, and the loop goes on.
  const nextRead = () => until(condition("Redis answers", poll), { withinMs: Infinity });
  if (options.role === "consumer") return pollingConsumer(nextRead, () => redis.close());
  return {
    async send(message) {
      const stream =
        message.partition === undefined ? streamFor(streams, message.key) : `${topic}/${message.partition}`;
      return placeOf(stream, await add(stream, contentOf(message)));
    },
    async close() {
      await redis.close();
    },
  };
}
