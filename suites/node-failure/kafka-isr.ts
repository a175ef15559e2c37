import {
  condition,
  diskLost,
  followersDropOut,
  isolate,
  kill,
  leaderMovedFrom,
  leftInSyncSet,
  onLeader,
  restartGracefully,
  stall,
  tell,
  type Condition,
  type Experiment,
  type KafkaCluster,
  type Publisher,
} from "../../harness/index.js";
import type { KafkaRun } from "../kafka-clusters.js";
import { followersOf, nodeFailure, POSITIONS_REUSED, RESENT } from "./common.js";

const ACK_HELD_BACK = "there was no acknowledgement while a follower in the ISR lacked the event";
const SEND_DEADLINE_MS = 1000;

/** One event is on all three replicas. */
async function begin(run: KafkaRun) {
  const publisher = await run.startPublisher();
  await publisher.publish(1);
  await run.until(condition("every replica has it", async () => (await run.topic.offset("highWatermark")) === 1));
  return { publisher, leader: await run.topic.leader(), followers: await followersOf(run) };
}

/** Their heartbeats still reach the controller, so they stay in the ISR. */
const stallFetches = (run: KafkaRun, followers: string[]) =>
  stall(run.cluster.deployment.links(({ from, purpose }) => purpose === "peer" && followers.includes(from)));

const inSyncYetBehind = (run: KafkaRun, followers: string[]): Condition =>
  condition(`${followers.join(" and ")}, though in the ISR, can't get the leader's newest event`, async () => {
    const { topic } = run;
    const [end, isr] = await Promise.all([topic.offset("logEnd"), topic.inSync()]);
    const lagging = await Promise.all(
      isr.map(async (node) => ((await topic.offset("logEnd", node)) < end ? [node] : [])),
    );
    return lagging.flat().sort().join() === followers.toSorted().join();
  });

export const wholeIsr: Experiment<KafkaCluster> = {
  ...nodeFailure,
  name: "whole-isr",
  shows: "acks=all waits for the whole ISR, not for min.insync.replicas of it: one stalled follower holds every write.",
  expect: [],
  bite: ACK_HELD_BACK,
  async story(run) {
    const { publisher, followers } = await begin(run);
    const [stalled] = followers;
    const fault = await run.inject(stallFetches(run, [stalled]));
    const send = publisher.send();
    await fault.prove(inSyncYetBehind(run, [stalled]));
    await send.giveUpAfter(SEND_DEADLINE_MS);
    const wasAcked = send.isAcked;
    // Had it left the ISR meanwhile, an acknowledgement would have been in order.
    await run.until(inSyncYetBehind(run, [stalled]));
    run.claim(ACK_HELD_BACK, !wasAcked);
    await fault.heal();
    await send.acked();
    await run.finish();
  },
};

const shutDown = (run: KafkaRun, leader: string) => restartGracefully(run.cluster, leader);

/** `send` returns once the leader has an event that its followers lack. */
export const handOver =
  (send: (publisher: Publisher) => unknown, retire = shutDown) =>
  async (run: KafkaRun) => {
    const { publisher, leader, followers } = await begin(run);
    const slowFollowers = await run.inject(stallFetches(run, followers));
    await send(publisher);
    await slowFollowers.prove(inSyncYetBehind(run, followers));

    const moved = leaderMovedFrom(run, leader);
    // Only a leader answers for the log start. Until it does, it could still take the stalled replies as a follower.
    const serves = async () => (await moved.holds()) && (await run.topic.offset("logStart")) === 0;
    await (await run.inject(onLeader(run, retire(run, leader)))).prove(condition(moved.what, serves));
    await slowFollowers.heal();
    await run.finish();
  };

export const plannedHandover: Experiment<KafkaCluster> = {
  ...nodeFailure,
  name: "planned-handover",
  shows: "A controlled shutdown hands over to any member of the ISR, without waiting for it to catch up.",
  expect: ["lost-event"],
  tolerate: POSITIONS_REUSED,
  story: handOver((publisher) => publisher.publish(2)),
};

export const plannedHandoverAll: Experiment<KafkaCluster> = {
  ...nodeFailure,
  name: "planned-handover-all",
  shows: "With acks=all, what the next leader lacks was never acknowledged, and the client sends it again.",
  expect: [],
  tolerate: RESENT,
  twin: plannedHandover.name,
  story: handOver((publisher) => publisher.send()),
};

export const minIsrOne: Experiment<KafkaCluster> = {
  ...nodeFailure,
  name: "min-isr-one",
  shows: "With min.insync.replicas=1, acks=all can mean the leader alone, however many replicas the topic has.",
  expect: ["lost-event"],
  tolerate: POSITIONS_REUSED,
  ...tell(diskLost(followersDropOut()), { acknowledges: true }),
};

export const minIsrTwo: Experiment<KafkaCluster> = {
  ...nodeFailure,
  name: "min-isr-two",
  shows: "With min.insync.replicas=2 a leader that is left alone acknowledges nothing, so its disk can go.",
  expect: [],
  tolerate: RESENT,
  twin: minIsrOne.name,
  ...tell(diskLost(followersDropOut())),
};

/** Only a replica that lacks the newest events is left running. `outcome` is what the controller makes of that. */
const leaveStaleReplica = (outcome: (run: KafkaRun, stale: string) => Condition) => async (run: KafkaRun) => {
  const { publisher, leader, followers } = await begin(run);
  const [stale, current] = followers;
  const cut = await run.inject(isolate(run.cluster, stale));
  await cut.prove(leftInSyncSet(run, stale));
  await publisher.publish(2);

  const crash = await run.inject(kill(run.cluster, leader, current));
  await cut.heal();
  await crash.prove(outcome(run, stale));
  await run.recover();
  await run.finish({ publisher: await run.startPublisher() });
};

export const uncleanElection: Experiment<KafkaCluster> = {
  ...nodeFailure,
  name: "unclean-election",
  shows: "An unclean election makes a stale replica the leader, and those with the full log then cut theirs to match.",
  expect: ["lost-event"],
  tolerate: POSITIONS_REUSED,
  story: leaveStaleReplica(({ topic }, stale) =>
    condition(`${stale} has taken over`, async () => (await topic.leader()) === stale),
  ),
};

export const cleanElection: Experiment<KafkaCluster> = {
  ...nodeFailure,
  name: "clean-election",
  shows: "Without unclean elections the partition has no leader until a replica with the full log is back.",
  expect: [],
  twin: uncleanElection.name,
  story: leaveStaleReplica(({ cluster: { probe }, topic }, stale) =>
    condition(`${stale} is the only broker, and the partition has no leader`, async () =>
      (await probe.views([topic.name])).some(
        ({ brokers, partitions }) =>
          brokers.map((id) => probe.nameOf(id)).join() === stale && partitions[0]?.leader === -1,
      ),
    ),
  ),
};
