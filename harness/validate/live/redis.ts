import { redis, type RedisCluster } from "../../brokers/redis/cluster.js";
import { asMap } from "../../brokers/redis/stream.js";
import { PRIMARY_NAME } from "../../brokers/redis/topology.js";
import { wipeDisk } from "../../faults/disk-wipe.js";
import { kill } from "../../faults/kill.js";
import { operation } from "../../faults/operation.js";
import { isolate } from "../../faults/partition.js";
import type { Run } from "../../runner/run.js";
import { messageOf } from "../../support/errors.js";
import { condition } from "../../support/wait.js";
import type { Required } from "../promises.js";
import { bytesOf, memory } from "../settings/kinds.js";
import type { Values } from "../values.js";
import type { Weakness } from "../weaknesses/weakness.js";
import { scaled, shortened, timingOf, type Confirmed, type Rig, type Setup, type Trial } from "./rig.js";
import { onLeader } from "../../runner/aim.js";
import { leaderMovedFrom } from "../../runner/conditions.js";
import {
  consumerAway,
  cutOff,
  diskLost,
  killed,
  leader,
  powerCut,
  replyLost,
  requestsLost,
  restarted,
  type LeaveBehind,
} from "./trials.js";

const HEADROOM_BYTES = 2 ** 21;
const FILLER = "x".repeat(2 ** 16);
const MOST_FILLERS = 1000;
const MOST_SENTINELS = 7;
const FAILOVER_TIMEOUT_MS = 5000;

const restartedAtOnce = (setup: Partial<Setup<RedisCluster>>, keepsDisk: boolean): Trial<RedisCluster> => ({
  name: "restarted-at-once",
  shows: "The primary is killed and is back before any failover, as under a supervisor.",
  promises: ["no-loss"],
  setup,
  async story(run, stage) {
    await stage.begin();
    const fault = await run.inject((keepsDisk ? kill : wipeDisk)(run.cluster, await run.topic.leader()));
    await fault.heal();
    await fault.prove();
    await stage.finish();
  },
});

/** Brings the limit down to just above what is in use, and lets the unread stream grow into it. */
const memoryFull: Trial<RedisCluster> = {
  name: "memory-full",
  shows: "An unread stream grows until the primary reaches its memory limit.",
  promises: ["no-loss"],
  setup: { spoilsCluster: true },
  async story(run, stage) {
    await stage.begin();
    const { probe } = run.cluster;
    const { stream } = run.topic;
    const name = await run.topic.leader();
    const primary = probe.on(name);
    const { used_memory: used, maxmemory: limit = "0" } = await probe.info(name, "memory");
    const fillers: string[] = [];
    let wasRefused = false;
    const wasEvicted = async () => (await primary.xlen(stream)) < fillers.length + 3;
    const fill = async () => {
      await primary.config("SET", "maxmemory", Math.min(Number(limit), Number(used) + HEADROOM_BYTES));
      try {
        while (fillers.length < MOST_FILLERS && !(await wasEvicted()))
          fillers.push((await primary.xadd(stream, "*", "filler", FILLER)) ?? "");
      } catch (error) {
        if (!messageOf(error).startsWith("OOM")) throw error;
        wasRefused = true;
      }
    };
    const full = condition(
      "Redis refused a write or evicted the stream",
      async () => wasRefused || (await wasEvicted()),
    );
    await (await run.inject(operation("memory-full", name, fill, full))).prove();
    await primary.config("SET", "maxmemory", limit);
    if (fillers.length > 0) await primary.xdel(stream, ...fillers);
    await stage.finish();
  },
};

const behindUntilFailover =
  (failsOver: boolean, withinMs: number): LeaveBehind<RedisCluster> =>
  async (run, stage, node) => {
    const fault = await run.inject(onLeader(run, isolate(run.cluster, node)));
    await stage.offerEvents();
    await fault.prove();
    return async () => {
      if (failsOver) await run.until(leaderMovedFrom(run, node), { withinMs });
    };
  };

async function readBack(run: Run<RedisCluster>, config: Record<string, string>, quorum: number): Promise<Confirmed[]> {
  const { probe, deployment } = run.cluster;
  const confirmed: Confirmed[] = [];
  for (const { name } of deployment.layout.servers) {
    const actual = asMap(await probe.on(name).config("GET", "*")) as Record<string, string | undefined>;
    for (const [key, value] of Object.entries(config)) {
      confirmed.push({
        name: `${name} ${key}`,
        expected: memory.read(value) ? String(bytesOf(value)) : value,
        actual: actual[key],
      });
    }
  }
  for (const { name } of deployment.layout.sentinels) {
    const watched = asMap(await probe.on(name).call("SENTINEL", "MASTER", PRIMARY_NAME));
    confirmed.push({ name: `${name} quorum`, expected: String(quorum), actual: String(watched.quorum) });
  }
  return confirmed;
}

export function redisRig(values: Values, required: Required, weaknesses: readonly Weakness[]): Rig<RedisCluster> {
  const waitFor = values.number("producer", "wait");
  const servers = Math.min(
    values.nodes,
    Math.max(3, waitFor + 2, values.number("broker", "min-replicas-to-write") + 2),
  );
  const ownSentinels = servers > 1 ? values.number("layout", "sentinels") : 0;
  const sentinels = Math.min(ownSentinels, MOST_SENTINELS);
  const quorum = Math.min(values.number("sentinel", "quorum", 2), sentinels);
  const downAfterMs = values.number("sentinel", "down-after-milliseconds", 30_000);
  const ownTimeoutMs = values.number("sentinel", "failover-timeout", 180_000);
  const failoverTimeoutMs = required.availableMs ? ownTimeoutMs : Math.min(ownTimeoutMs, FAILOVER_TIMEOUT_MS);
  const timing =
    sentinels > 0
      ? timingOf(downAfterMs, 2000, 20_000, required.availableMs)
      : timingOf(0, 0, 20_000, required.availableMs);
  const failsOver = sentinels > 0 && values.text("broker", "replica-priority") !== "0";
  const config = { ...values.all("broker"), "repl-diskless-sync-delay": "0" };
  const directives = Object.fromEntries(Object.entries(config).map(([key, value]) => [key, value || '""']));
  const plan = (detectionMs: number, ownDisks?: boolean) =>
    redis({
      replicas: servers - 1,
      sentinels,
      quorum,
      failoverTimeoutMs,
      config: directives,
      downAfterMs: detectionMs,
      ownDisks,
    });
  const replica = async (run: Run<RedisCluster>) => (await run.topic.inSync())[1];
  const hasLimit = bytesOf(values.text("broker", "maxmemory") ?? "0") > 0;
  return {
    setup: { cluster: plan(timing.detectionMs), producer: { waitFor } },
    trials: [
      ...(hasLimit ? [memoryFull] : []),
      // A shorter timer could let a failover hide the loss.
      restartedAtOnce({ cluster: plan(downAfterMs) }, values.isPersistent),
      diskLost(servers > 1 ? behindUntilFailover(failsOver, timing.detectionMs + 60_000) : undefined),
      ...(servers > 1 ? [cutOff<RedisCluster>(failsOver, timing)] : []),
      replyLost(),
      requestsLost(),
      consumerAway(weaknesses, required.retentionMs),
      killed([leader, replica], timing),
      restarted(timing),
      powerCut({ cluster: plan(downAfterMs, true) }),
    ],
    readBack: (run) => readBack(run, config, quorum),
    resumesWithinMs: timing.statedMs,
    notes: [
      ...scaled("servers", values.nodes, servers),
      ...scaled("Sentinels", ownSentinels, sentinels),
      ...shortened({
        "down-after-milliseconds": [sentinels > 0 ? downAfterMs : 0, timing.detectionMs],
        "failover-timeout": [sentinels > 0 ? ownTimeoutMs : 0, failoverTimeoutMs],
        "repl-diskless-sync-delay": [
          servers > 1 ? values.number("broker", "repl-diskless-sync-delay", 5) * 1000 : 0,
          0,
        ],
      }),
      ...(sentinels > 0 ? ["The Sentinels poll every second, and a stalled machine doesn't put them into tilt."] : []),
      ...(failsOver
        ? [
            "Assumed: a primary that has lost its disk returns only after the failover. One that returns sooner empties its replicas.",
            "Assumed: a primary that is cut off stays so until the failover is complete. If it returns midway, only a WAIT for every replica is safe: see redis/node-failure/wait-one.",
          ]
        : []),
      ...(hasLimit ? ["To reach it quickly, the memory limit is lowered in memory-full, with its policy kept."] : []),
      "The client adds through a script that remembers event ids, and never trims the stream.",
    ],
    untestable: { transactions: "Redis Streams has no transactions that span a failover" },
  };
}
