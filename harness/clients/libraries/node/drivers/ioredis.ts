import type * as IoRedis from "ioredis";
import { messageOf } from "../../../../support/errors.js";
import type { Client } from "../../../client.js";
import { PAYLOAD_FIELD, payloadOf, type StreamEntry } from "../../../ioredis/stream.js";
import { knownSettings, loadLibrary, shortenedMs, type NodeDriverOptions } from "./options.js";
import * as streams from "./redis-streams.js";

type Settings = IoRedis.RedisOptions & { waitForReplicas?: boolean };

const SETTINGS = [
  ...(["commandTimeout", "connectTimeout", "socketTimeout", "sentinelCommandTimeout", "failoverDetector"] as const),
  ...(["maxRetriesPerRequest", "autoResendUnfulfilledCommands", "enableOfflineQueue", "waitForReplicas"] as const),
];

const entriesOf = (stream: string, entries: StreamEntry[]): streams.DeliveredEntry[] =>
  entries.flatMap(([id, fields]) => (fields ? { stream, id, payload: payloadOf(fields) } : []));

export function open(options: NodeDriverOptions): Promise<Client> {
  const { Redis } = loadLibrary(options) as typeof IoRedis;
  const { servers, sentinel, group, name } = options;
  const { waitForReplicas, commandTimeout, ...settings } = knownSettings<Settings>(options, SETTINGS);
  const where = sentinel
    ? { name: sentinel.primary, sentinels: servers.map(streams.hostAndPort), natMap: streams.dialledFor(sentinel) }
    : streams.hostAndPort(servers[0]);
  const timeout = commandTimeout && { commandTimeout: shortenedMs(commandTimeout, options) };
  const redis = new Redis({ ...settings, ...timeout, ...where });
  redis.on("error", (error) => console.error(messageOf(error)));

  const add = (stream: string, payload: string | Buffer) =>
    redis.xadd(stream, "*", PAYLOAD_FIELD, payload) as Promise<string>;
  const count = ["COUNT", streams.READ_COUNT] as const;
  const client = streams.streamsClient(options, {
    add,
    addAndWait: (stream, payload, replicas) =>
      Promise.all([add(stream, payload), redis.wait(replicas, streams.REPLICA_WAIT_MS)]),
    async claim(stream) {
      const [, entries] = await redis.xautoclaim(stream, group, name, streams.CLAIM_AFTER_MS, "0", ...count);
      return entriesOf(stream, entries as StreamEntry[]);
    },
    async read(names) {
      const from = ["STREAMS", ...names, ...names.map(() => ">")] as const;
      const reply = await redis.xreadgroup("GROUP", group, name, ...count, "BLOCK", streams.READ_BLOCK_MS, ...from);
      return ((reply as [string, StreamEntry[]][] | null) ?? []).flatMap((each) => entriesOf(...each));
    },
    acknowledge: (stream, id) => redis.xack(stream, group, id),
    close: () => redis.disconnect(),
  });
  return Promise.resolve(client);
}
