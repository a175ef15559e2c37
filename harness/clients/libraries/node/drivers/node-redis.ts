import { messageOf } from "../../../../support/errors.js";
import type { Client } from "../../../client.js";
import { PAYLOAD_FIELD } from "../../../ioredis/stream.js";
import { knownSettings, loadLibrary, type NodeDriverOptions } from "./options.js";
import * as streams from "./redis-streams.js";

// The package is no dependency of ours, so these are the parts of its types that the driver uses.
type Entry = { id: string; message: Record<typeof PAYLOAD_FIELD, string> } | null;
type Add<Result> = (stream: string, id: "*", fields: Record<string, string | Buffer>) => Result;

interface Pipeline {
  xAdd: Add<Pipeline>;
  wait(replicas: number, timeoutMs: number): Pipeline;
  execAsPipeline(): Promise<[id: string, copies: number]>;
}

interface Connection {
  on(event: "error", listener: (error: unknown) => void): Connection;
  connect(): Promise<unknown>;
  xAdd: Add<Promise<string>>;
  multi(): Pipeline;
  xAutoClaim(...args: [string, string, string, number, "0", object]): Promise<{ messages: Entry[] }>;
  xReadGroup(...args: [string, string, object[], object]): Promise<{ name: string; messages: Entry[] }[] | null>;
  xAck(stream: string, group: string, id: string): Promise<number>;
  destroy(): unknown;
}

type NodeRedis = Record<"createClient" | "createSentinel", (options: object) => Connection>;

interface Settings {
  disableOfflineQueue?: boolean;
  /** Only a Sentinel client sends a command again. */
  maxCommandRediscovers?: number;
  scanInterval?: number;
  waitForReplicas?: boolean;
}

const SETTINGS = ["disableOfflineQueue", "maxCommandRediscovers", "scanInterval", "waitForReplicas"] as const;

const entriesOf = (stream: string, entries: Entry[]): streams.DeliveredEntry[] =>
  entries.flatMap((entry) => (entry ? { stream, id: entry.id, payload: entry.message[PAYLOAD_FIELD] } : []));

function dial(options: NodeDriverOptions): Connection {
  const { createClient, createSentinel } = loadLibrary(options) as NodeRedis;
  const { servers, sentinel } = options;
  const { waitForReplicas, maxCommandRediscovers, scanInterval, ...settings } = knownSettings<Settings>(
    options,
    SETTINGS,
  );
  if (!sentinel) return createClient({ ...settings, socket: streams.hostAndPort(servers[0]) });
  return createSentinel({
    name: sentinel.primary,
    sentinelRootNodes: servers.map(streams.hostAndPort),
    nodeAddressMap: streams.dialledFor(sentinel),
    nodeClientOptions: settings,
    maxCommandRediscovers,
    scanInterval,
  });
}

export async function open(options: NodeDriverOptions): Promise<Client> {
  const { group, name } = options;
  const redis = dial(options).on("error", (error) => console.error(messageOf(error)));
  await redis.connect();
  const count = { COUNT: streams.READ_COUNT };
  return streams.streamsClient(options, {
    add: (stream, payload) => redis.xAdd(stream, "*", { [PAYLOAD_FIELD]: payload }),
    addAndWait: (stream, payload, replicas) =>
      redis
        .multi()
        .xAdd(stream, "*", { [PAYLOAD_FIELD]: payload })
        .wait(replicas, streams.REPLICA_WAIT_MS)
        .execAsPipeline(),
    async claim(stream) {
      const { messages } = await redis.xAutoClaim(stream, group, name, streams.CLAIM_AFTER_MS, "0", count);
      return entriesOf(stream, messages);
    },
    async read(names) {
      const from = names.map((key) => ({ key, id: ">" }));
      const reply = await redis.xReadGroup(group, name, from, { ...count, BLOCK: streams.READ_BLOCK_MS });
      return (reply ?? []).flatMap((each) => entriesOf(each.name, each.messages));
    },
    acknowledge: (stream, id) => redis.xAck(stream, group, id),
    close: () => redis.destroy(),
  });
}
