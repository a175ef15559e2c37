import { GROUP } from "../../clients/ioredis/stream.js";
import { needing, type TopicOn } from "../../cluster/cluster.js";
import { LOOPBACK } from "../../runtime/topology.js";
import type { VerifyTarget } from "../verify-target.js";
import type { RedisCluster } from "./cluster.js";
import { redis } from "./plan.js";

const ONE_DAY_MS = 86_400_000;
/** A consumer's way to its events, and a connection's upkeep. A service may use any other command for an event. */
const CHATTER =
  /^(X(READ(GROUP)?|(AUTO)?CLAIM|PENDING|INFO|GROUP|LEN|(REV)?RANGE)|PING|INFO|HELLO|AUTH|SELECT|CLIENT|COMMAND|SCRIPT|QUIT|MULTI)$/;

/** Redis has no sessions: consumers claim what has been pending for long enough. So this makes every entry a day old. */
async function agePending({ topic }: TopicOn<RedisCluster>): Promise<void> {
  const primary = await topic.primary();
  for (const [id, owner, idleMs] of await topic.pending()) {
    if (idleMs < ONE_DAY_MS) await primary.xclaim(topic.stream, GROUP, owner, idleMs, id, "IDLE", ONE_DAY_MS, "JUSTID");
  }
}

export const redisTarget: VerifyTarget<RedisCluster> = {
  plan: needing(redis({ config: { appendonly: "yes" } }), "tap"),
  clustersPerCore: 3,
  confirms: /^XACK/,
  isStep: (type) => !CHATTER.test(type),
  addressOf: ({ cluster, topic }) => ({
    url: `redis://${LOOPBACK}:${cluster.deployment.layout.servers[0]?.clientPort ?? ""}`,
    topic: topic.stream,
    group: GROUP,
  }),
  producerOf({ cluster, topic }) {
    const spec = topic.producer({ deduplicate: false, batching: true });
    const servers = cluster.deployment.layout.servers.map((server) => ({ ...server, clientPort: server.port }));
    return { ...spec, options: { ...(spec.options as object), address: { servers, sentinels: [] } } };
  },
  async prepare(_, [topic]) {
    const primary = await topic?.primary();
    // An inbox that is kept here would know the next run's events.
    for (const key of (await primary?.keys("*")) ?? []) {
      if ((await primary?.type(key)) !== "stream") await primary?.del(key);
    }
  },
  brokerNode: ({ topic }) => topic.leader(),
  endSessions: agePending,
  async skipAll({ topic }) {
    const primary = await topic.primary();
    await primary.xgroup("SETID", topic.stream, GROUP, "$");
    for (const [id] of await topic.pending()) await primary.xack(topic.stream, GROUP, id);
  },
  redelivery: { hurry: agePending, afterMs: 150 },
  delivery: {
    type: "XREADGROUP",
    hasHandedOutAll: async ({ topic }) =>
      (await topic.groupInfo())["last-delivered-id"] === (await topic.streamInfo())["last-generated-id"],
  },
  membersInDebt: async ({ topic }) => new Set((await topic.pending()).map(([, owner]) => owner)).size,
  async whyAbandoned({ topic }) {
    const pending = await topic.pending();
    const isAbandoned = pending.every(([, , idleMs, deliveries]) => idleMs >= ONE_DAY_MS && deliveries === 1);
    return pending.length > 0 && isAbandoned
      ? "It leaves entries pending and never reads them again, and Redis redelivers nothing by itself. Call XAUTOCLAIM regularly; if it does so less often than --patience, raise that."
      : undefined;
  },
};
