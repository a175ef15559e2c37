import { kill } from "../../faults/kill.js";
import { isolate } from "../../faults/partition.js";
import type { ActiveFault } from "../../runner/active-fault.js";
import { requireRole } from "../../runner/aim.js";
import { leftInSyncSet } from "../../runner/conditions.js";
import type { LeaveBehind } from "../../scenarios/disk-lost.js";
import { inTurn, type Target } from "../../scenarios/node-down.js";
import type { Scenario } from "../../scenarios/scenario.js";
import type { Timing } from "../../scenarios/timing.js";
import { condition, happens } from "../../support/wait.js";
import type { KafkaCluster } from "./cluster.js";

/**
 * The followers drop out one by one, so that the first lacks events that were acknowledged. After the leader has
 * gone, that one returns alone: only an unclean election makes it the leader.
 */
export const followersDropOut =
  (detectionMs = 0): LeaveBehind<KafkaCluster> =>
  async (run, trial, doomed) => {
    const [node] = doomed;
    const { probe, layout } = run.cluster;
    const deadline = { withinMs: detectionMs + 60_000 };
    const followers = (await run.topic.inSync()).filter((name) => !doomed.includes(name));
    const cuts: ActiveFault[] = [];
    for (const group of [followers.slice(0, 1), followers.slice(1)].filter(({ length }) => length > 0)) {
      const faults = [];
      for (const name of group) faults.push({ name, fault: await run.inject(isolate(run.cluster, name)) });
      for (const { name, fault } of faults) await fault.prove(leftInSyncSet(run, name), deadline);
      cuts.push(...faults.map(({ fault }) => fault));
      await trial.offerEvents();
    }
    await requireRole(node, run.topic.leader());
    return async () => {
      const [stale = -1, gone = -1] = [followers[0], node].map(
        (name) => layout.brokers.find((broker) => broker.name === name)?.id,
      );
      const seesItGone = async () =>
        (await probe.views([])).some(
          ({ heldBy, brokers }) => heldBy === stale && brokers.includes(stale) && !brokers.includes(gone),
        );
      await cuts[0]?.heal();
      await run.until(
        condition(`the controller has given up on ${node}, and ${followers[0] ?? ""} is back`, seesItGone),
        deadline,
      );
    };
  };

/** The controller of a cluster in which that is a broker. */
export const activeController: Target<KafkaCluster> = {
  find: ({ cluster: { probe } }) => probe.activeController(),
  takeover: {
    what: "another controller took over",
    happens(run, node, withinMs) {
      const hasMoved = async () =>
        ((await run.cluster.probe.activeController()) ?? node) !== node && leftInSyncSet(run, node).holds();
      return happens(run.until(condition(`another controller has given up on ${node}`, hasMoved), { withinMs }));
    },
  },
};

/** It bears on no promise, and is one more than the default. */
const IDLE_CHANGE = { "file.delete.delay.ms": "60001" };

/** Leaders take writes with no quorum at all, so it is given a change to record, as every failover needs. */
const quorumLeader: Target<KafkaCluster> = {
  find: ({ cluster: { probe } }) => probe.quorumLeader(),
  takeover: {
    what: "another node led the quorum, a change to the topic was recorded",
    happens(run, node, withinMs) {
      const records = async () => {
        if (((await run.cluster.probe.quorumLeader()) ?? node) === node) return false;
        await run.topic.configure(IDLE_CHANGE);
        return true;
      };
      return happens(run.until(condition(`the quorum records a change without ${node}`, records), { withinMs }));
    },
  },
};

/** For a quorum that has nodes of its own. */
export const quorumLeaderKilled = (
  name: "controller-killed" | "zookeeper-killed",
  timing: Timing,
): Scenario<KafkaCluster> => ({
  name,
  shows: "The leader of the metadata quorum is killed under traffic, and a change to the topic must then be recorded.",
  threatens: ["no-loss", "available"],
  control: name === "controller-killed" ? "kafka/one-controller" : "kafka/one-zookeeper",
  story: inTurn(kill, [quorumLeader], { timing, keepsDisks: true }),
});
