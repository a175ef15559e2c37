import {
  defineCases,
  pulsar,
  retentionReadings,
  type CaseDefinition,
  type PulsarCluster,
  type Run,
} from "../../harness/index.js";
import { backlogKept, expiredUnread, sizeLimit, sizeLimitKept } from "./away.js";
import { compactedHistory, compactedState, tombstoneMissed } from "./compaction.js";
import {
  compact,
  ENTRIES_PER_LEDGER,
  evictBacklog,
  expireBacklog,
  holdProducers,
  keep,
  keepBacklog,
  tiers,
  trimAcknowledged,
} from "./pulsar-clean-up.js";
import { snapshots } from "./snapshot.js";
import { tiered } from "./tiered.js";

const ONLY_RETAINED = "the replay had every event acknowledged under retention, and none from before";

const cluster = pulsar({
  offloader: true,
  brokerConfig: {
    managedLedgerMaxEntriesPerLedger: ENTRIES_PER_LEDGER,
    managedLedgerMinLedgerRolloverTimeMinutes: 0,
    // A cursor that is saved once a second may hold its last ledger for a minute more.
    managedLedgerDefaultMarkDeleteRateLimit: 0,
    retentionCheckIntervalInSeconds: 1,
    backlogQuotaCheckIntervalInSeconds: 1,
  },
});

/** The same clean-up twice: with no retention, then with an hour of it. */
async function replayAcknowledged(run: Run<PulsarCluster>): Promise<void> {
  const [publisher, worker] = await Promise.all([run.startPublisher(), run.startWorker()]);
  const before = await publisher.publish(ENTRIES_PER_LEDGER);
  await run.drain();
  run.expire(await trimAcknowledged(run, before));

  await keep(run, { minutes: 60, megabytes: -1 });
  const retained = await publisher.publish(ENTRIES_PER_LEDGER + 1);
  await run.drain();
  await worker.stop();
  await run.topic.first.call("POST", "trim");

  await run.topic.rewind();
  const replayer = await run.startWorker();
  await run.finish();
  const replayed = [...before, ...retained].filter((event) => run.crew.visitors(event, "received").includes(replayer));
  run.claim(ONLY_RETAINED, replayed.length === retained.length && replayed.every((event) => retained.includes(event)));
}

const cases: CaseDefinition<PulsarCluster>[] = [
  { ...expiredUnread(expireBacklog), setting: "a message TTL of 1 s" },
  { ...backlogKept(keepBacklog), setting: "no TTL and no retention: the backlog alone holds the ledgers" },
  { ...sizeLimit(evictBacklog), setting: "a backlog quota with consumer_backlog_eviction" },
  {
    ...sizeLimitKept(holdProducers, "A quota that holds producers back keeps the whole backlog."),
    setting: "a backlog quota with producer_request_hold",
  },
  {
    name: "acked-retained",
    shows: "Pulsar deletes what every subscription has acknowledged, unless retention keeps it for a replay.",
    setting: "retention of 60 minutes; inbox",
    expect: [],
    bite: ONLY_RETAINED,
    handling: { inbox: "same-transaction" },
    story: replayAcknowledged,
  },
  {
    ...compactedHistory(compact),
    setting: "a subscription with readCompacted",
    consumer: { subscriptionType: "Failover", readCompacted: true },
  },
  {
    ...compactedHistory(compact),
    name: "full-history",
    shows: "Compaction leaves the topic's own ledgers alone, so an ordinary subscription gets every event.",
    setting: "a subscription without readCompacted",
    expect: [],
    twin: "compacted-history",
    consumer: { subscriptionType: "Failover" },
  },
  // Pulsar's compaction keeps no tombstone, so only a rebuild from the start is safe on the compacted view.
  { ...compactedState(compact), twin: "tombstone-missed", setting: "a reader with readCompacted, from the start" },
  { ...tombstoneMissed(compact), setting: "a reader with readCompacted, from a position before the horizon" },
  ...snapshots,
  { ...tiered(tiers), setting: "offloading to a folder, through brokerproof's own plug-in" },
];

export default defineCases(
  "retention",
  cluster,
  cases.map((definition) => ({
    ...definition,
    readings: (run) => ({ ...retentionReadings(run.topic), ...definition.readings?.(run) }),
  })),
);
