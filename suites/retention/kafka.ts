import {
  defineCases,
  idRanges,
  kafka,
  once,
  type Experiment,
  type KafkaCluster,
  type Readings,
} from "../../harness/index.js";
import type { KafkaRun } from "../kafka-clusters.js";
import { HOUR_MS } from "../time.js";
import { backlogKept, expiredUnread, sizeLimit, sizeLimitKept } from "./away.js";
import { compactedHistory, compactedState, tombstoneKept, tombstoneMissed } from "./compaction.js";
import {
  BACKLOG_BYTES,
  compact,
  compactAfterOneHour,
  keepBacklogBytes,
  keepOneByte,
  keepOneHour,
  SEGMENT_PER_EVENT,
} from "./kafka-clean-up.js";
import { belowLogStart, belowLogStartEarliest } from "./kafka-reset.js";
import { snapshots } from "./snapshot.js";
import { tiered, type Tiers } from "./tiered.js";

const smallSegments = { config: SEGMENT_PER_EVENT };
const firstAreTwoHoursOld = (events: number) => ({
  topic: { config: { "segment.ms": String(HOUR_MS) } },
  producer: { backdate: { events, byMs: 2 * HOUR_MS } },
});

/** Kafka's own remote tier on a local folder. */
const withRemoteTier = kafka({
  config: {
    "remote.log.storage.system.enable": "true",
    "remote.log.storage.manager.class.name": "org.apache.kafka.server.log.remote.storage.LocalTieredStorage",
    "rsm.config.dir": "remote",
    "remote.log.metadata.manager.listener.name": "PROBE",
    "rlmm.config.remote.log.metadata.topic.num.partitions": "1",
    "rlmm.config.remote.log.metadata.topic.replication.factor": "1",
    "rlmm.config.remote.log.metadata.topic.min.isr": "1",
    "remote.log.manager.task.interval.ms": "300",
    "remote.fetch.max.wait.ms": "5000",
  },
});

const tiers: Tiers<KafkaCluster> = {
  fill: async (_, publisher) => ({ closed: await publisher.publish(3), open: await publisher.publish(1) }),
  offload: ({ topic }) => topic.configure({ "remote.log.copy.disable": "false" }),
  // A limit on time would close the open segment as well.
  dropLocalCopies: ({ topic }) => topic.configure({ "local.retention.bytes": "1" }),
  isRemote: async ({ topic }, { position }) => Number(position) <= (await topic.offset("lastTiered")),
  isLocal: async ({ topic }, { position }) => Number(position) >= (await topic.offset("localLogStart")),
};

function logReadings({ topic }: KafkaRun): Readings {
  const held = once(async () => (await topic.read()).map(({ event }) => event));
  return {
    cleanupPolicy: async () => {
      const config = await topic.config();
      const limits = ["retention.ms", "retention.bytes"].map((key) => `${key}=${config[key] ?? "unknown"}`);
      return config["cleanup.policy"] === "delete" ? limits.join(" ") : config["cleanup.policy"];
    },
    inLog: async () => idRanges(await held()),
    tombstones: async () => idRanges(await topic.tombstones()),
  };
}

const tierReadings = ({ topic }: KafkaRun): Readings => ({
  localLogStart: () => topic.offset("localLogStart"),
  lastTiered: async () => {
    const offset = await topic.offset("lastTiered");
    return offset < 0 ? "none" : offset;
  },
});

const withLogReadings = <E extends Experiment<KafkaCluster>>(experiment: E): E => ({
  ...experiment,
  readings: (run: KafkaRun) => ({ ...logReadings(run), ...experiment.readings?.(run) }),
});

export default defineCases(
  "retention",
  kafka(),
  [
    {
      ...expiredUnread(keepOneHour),
      setting: "retention.ms of one hour; unread events two hours old",
      ...firstAreTwoHoursOld(4),
    },
    {
      ...backlogKept(keepOneHour),
      setting: "retention.ms of one hour; only consumed events are older",
      ...firstAreTwoHoursOld(2),
    },
    {
      ...belowLogStart,
      setting: "auto.offset.reset=latest; inbox",
      consumer: { offsetReset: "latest" as const },
      ...firstAreTwoHoursOld(2),
    },
    { ...belowLogStartEarliest, setting: "auto.offset.reset=earliest; inbox", ...firstAreTwoHoursOld(2) },
    { ...sizeLimit(keepOneByte), setting: "retention.bytes=1", topic: smallSegments },
    {
      ...sizeLimitKept(
        keepBacklogBytes,
        "A size limit that is larger than the backlog removes only what was consumed.",
      ),
      setting: `retention.bytes=${BACKLOG_BYTES}, which holds the backlog`,
      topic: smallSegments,
    },
    { ...compactedHistory(compact()), setting: "cleanup.policy=compact", topic: smallSegments },
    {
      ...backlogKept(compactAfterOneHour),
      name: "compaction-lag",
      shows:
        "A consumer that returns within the compaction lag gets every value, though the cleaner has run meanwhile.",
      setting: "cleanup.policy=compact, min.compaction.lag.ms of one hour; only consumed events are older",
      twin: "compacted-history",
      ...firstAreTwoHoursOld(2),
      topic: smallSegments,
    },
    { ...compactedState(compact()), setting: "cleanup.policy=compact", topic: smallSegments },
    {
      ...tombstoneMissed(compact({ tombstonesToo: true })),
      setting: "cleanup.policy=compact, delete.retention.ms=1",
      topic: smallSegments,
    },
    {
      ...tombstoneKept(compact()),
      setting: "cleanup.policy=compact, delete.retention.ms of a day",
      topic: smallSegments,
    },
    ...snapshots,
    {
      ...tiered(tiers),
      setting: "remote.storage.enable=true, with Kafka's LocalTieredStorage",
      cluster: withRemoteTier,
      topic: { config: { ...SEGMENT_PER_EVENT, "remote.storage.enable": "true", "remote.log.copy.disable": "true" } },
      readings: tierReadings,
    },
  ].map(withLogReadings),
);
