import {
  condition,
  defineCases,
  holdWorker,
  pulsarRegions,
  type PulsarRegions,
  type PulsarTopic,
  type Run,
} from "../../harness/index.js";
import { caughtUp, linkCut, staleProgress, staleProgressInbox } from "./experiments.js";
import { eventsAreCopied, finishInB } from "./regions.js";
import { bothActive, bothActiveInbox, failback } from "./two-way.js";

/** A's request, B's answer, and the snapshot itself. */
const MARKERS_IN_A_SNAPSHOT = 3;

const cursorOf = async ({ first }: PulsarTopic) => (await first.internalStats()).cursors.workers;

/** The link is sound. Only the position before the first unacknowledged event is copied, not the acks after it. */
async function acknowledgeAroundAHole(run: Run<PulsarRegions>): Promise<void> {
  const publisher = await run.startApplication({ workers: 2 });
  // Two workers share the events, so each has a key of its own, and no order to keep.
  let keys = 0;
  const nextEvent = () => run.event({ key: `order-${++keys}` });
  const markDeleteInB = async () => (await cursorOf(run.topic.standby))?.markDeletePosition;
  const start = await markDeleteInB();
  // Progress is copied in steps about a second apart, and only while events flow.
  const publishUntil = (what: string, holds: () => Promise<boolean>) =>
    run.until(condition(what, () => publisher.publish([nextEvent()]).then(holds)));
  await publishUntil("some progress has reached B", async () => (await markDeleteInB()) !== start);
  await run.drain();

  const held = nextEvent();
  const hold = run.crew.hold(held, "received");
  await publisher.publish([held]);
  const fault = await run.inject(holdWorker(hold));
  const later = await publisher.publish(Array.from({ length: 4 }, nextEvent));
  const acknowledged = () => later.filter((event) => run.crew.visitors(event, "progressed").length > 0);
  await fault.prove(
    condition(
      "A has acknowledgements after the held event",
      async () => acknowledged().length > 0 && (await cursorOf(run.topic))?.individuallyDeletedMessages !== "[]",
    ),
  );
  const acknowledgedInA = acknowledged();
  // But for the hole, these snapshots would carry those acknowledgements to B, as the earlier ones did.
  const markers = async () => (await run.topic.storedCount()) - keys;
  const wanted = (await markers()) + 2 * MARKERS_IN_A_SNAPSHOT;
  await publishUntil("two more snapshots are complete", async () => (await markers()) >= wanted);
  await run.until(eventsAreCopied(run));
  await run.until(condition("replication has drained", () => run.topic.replication.progressIsCopied()));
  await finishInB(run);
  const repeated = acknowledgedInA.every((event) => run.crew.visitors(event, "received").length > 1);
  run.claim("what was acknowledged after the hole was delivered again in B", repeated);
}

const withAHole = { story: acknowledgeAroundAHole, consumer: { subscriptionType: "Shared" } } as const;

export default defineCases("region-failover", pulsarRegions(), [
  { ...caughtUp, setting: "the replication backlog is empty at the switch; inbox" },
  { ...linkCut, setting: "the switch comes while the replication link is cut" },
  { ...staleProgress, ...withAHole, setting: "a replicated subscription with a hole in its acks; no inbox" },
  { ...staleProgressInbox, ...withAHole, setting: "a replicated subscription with a hole in its acks; inbox" },
  { ...bothActive, setting: "a replicated subscription with a consumer in each region" },
  { ...bothActiveInbox, setting: "a consumer in each region; inbox" },
  { ...failback, setting: "replication both ways; inbox; each region writes its own keys" },
]);
