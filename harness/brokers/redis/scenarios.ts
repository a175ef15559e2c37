import { wipeDisk } from "../../faults/disk-wipe.js";
import { kill } from "../../faults/kill.js";
import { operation } from "../../faults/operation.js";
import { isolate } from "../../faults/partition.js";
import { onLeader } from "../../runner/aim.js";
import { leaderMovedFrom } from "../../runner/conditions.js";
import type { LeaveBehind } from "../../scenarios/disk-lost.js";
import { inTurn, type Outage, type Target } from "../../scenarios/node-down.js";
import type { RiggedScenario } from "../../scenarios/rig.js";
import type { Scenario } from "../../scenarios/scenario.js";
import { messageOf } from "../../support/errors.js";
import { condition } from "../../support/wait.js";
import type { RedisCluster } from "./cluster.js";
import { firstSentinel } from "./roles.js";

const HEADROOM_BYTES = 2 ** 21;
const FILLER = "x".repeat(2 ** 16);
const MOST_FILLERS = 1000;

export const restartedAtOnce = (keepsDisk = true): Scenario<RedisCluster> => ({
  name: "restarted-at-once",
  shows: "The primary is killed and is back before any failover, as under a supervisor.",
  threatens: ["no-loss"],
  control: "redis/node-failure/empty-restart",
  async story(run, trial) {
    await trial.begin();
    const fault = await run.inject((keepsDisk ? kill : wipeDisk)(run.cluster, await run.topic.leader()));
    await fault.heal();
    await fault.prove();
    await trial.finish();
  },
});

/** Brings the limit down to just above what is in use, and lets the unread stream grow into it. */
export const memoryFull: RiggedScenario<RedisCluster> = {
  name: "memory-full",
  shows: "An unread stream grows until the primary reaches its memory limit.",
  threatens: ["no-loss", "retention"],
  control: "redis/eviction",
  setup: { spoilsCluster: true },
  async story(run, trial) {
    await trial.begin();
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
    await trial.finish();
  },
};

export const behindUntilFailover =
  (failsOver: boolean, withinMs: number): LeaveBehind<RedisCluster> =>
  async (run, trial, [node]) => {
    const fault = await run.inject(onLeader(run, isolate(run.cluster, node)));
    await trial.offerEvents();
    await fault.prove();
    return async () => {
      if (failsOver) await run.until(leaderMovedFrom(run, node), { withinMs });
    };
  };

export const stalePrimary = (withinMs?: number): Scenario<RedisCluster> => ({
  name: "stale-primary",
  shows: "A partition heals during a failover, and the replicas that were not promoted return to the old primary.",
  threatens: ["no-loss"],
  control: "redis/node-failure/wait-one",
  async story(run, trial) {
    await trial.begin();
    const { probe, deployment } = run.cluster;
    const [primary = "", , ...stragglers] = await run.topic.inSync();
    const [sentinel = "", ...otherSentinels] = deployment.layout.sentinels.map(({ name }) => name);
    if (stragglers.length !== deployment.layout.servers.length - 2) throw new Error("a replica was not in sync");
    for (const name of stragglers) await (await run.inject(isolate(run.cluster, name))).prove();
    const cutOff = await run.inject(onLeader(run, isolate(run.cluster, primary)));
    await cutOff.prove(leaderMovedFrom(run, primary), { withinMs });
    // Their absence holds open a moment that otherwise ends when they reach the old primary.
    await (await run.inject(kill(run.cluster, sentinel, ...otherSentinels))).prove();
    await cutOff.heal();
    const haveReturned = async () => (await probe.onlineReplicas(primary)).length === stragglers.length;
    await run.until(condition(`the other replicas follow ${primary} again`, haveReturned));
    await trial.settle(trial.sender.send());
    await trial.finish();
  },
});

const primaryAfterSentinel: Target<RedisCluster> = {
  after: firstSentinel,
  // The servers are asked, since the Sentinels that are left may be no majority.
  async find({ cluster: { probe, deployment } }) {
    const { servers } = deployment.layout;
    const states = await Promise.all(servers.map(({ name }) => probe.info(name, "replication")));
    const [primary, rival] = servers.filter((_, at) => states[at]?.role === "master");
    return rival ? undefined : primary?.name;
  },
};

/** What the failover does to the events is the same as in `killed`, so only its time is judged. */
export const sentinelKilled = (outage: Outage): Scenario<RedisCluster> => ({
  name: "sentinel-killed",
  shows: "A Sentinel is killed under traffic and then the primary, so the other Sentinels must fail over without it.",
  threatens: ["available"],
  control: "redis/two-sentinels",
  story: inTurn(kill, [primaryAfterSentinel], outage),
});
