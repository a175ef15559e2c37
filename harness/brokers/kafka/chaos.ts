import { holdsFewerThan, upgradeFor, type ChaosProfile } from "../chaos-profile.js";
import type { KafkaCluster } from "./cluster.js";
import { kafkaPipeline } from "./pipeline.js";
import { kafka } from "./plan.js";
import { KAFKA_VERSION } from "./program.js";
import { outlives, STAND_IN } from "./quorum.js";
import { largestMessageBytes } from "./rig.js";
import type { KafkaSettings } from "./topology.js";

/** A follower that is cut off leaves the ISR within an episode. */
const LAG_MS = 3000;
/** An older line loses events to `disk-wipe`, which the same schedule may have. */
const EARLIER_VERSION = "4.3.0";

export const kafkaProfile: ChaosProfile<KafkaCluster> = {
  noticesWithinMs: 5000,
  recoversWithinMs: 9000,
  safe: (ownDisks) => ({
    setting: `three replicas, min.insync.replicas=2, acks=all, idempotence${ownDisks ? ", a sync for each write" : ""}`,
    cluster: kafka({
      nodes: 3,
      ownDisks,
      config: {
        "min.insync.replicas": "2",
        "replica.lag.time.max.ms": String(LAG_MS),
        ...(ownDisks && { "log.flush.interval.messages": "1" }),
      },
    }),
    producer: { compression: "gzip" },
  }),
  configured(setup, values, ownDisks) {
    const own: KafkaSettings = setup.cluster.settings;
    const lagMs = Math.min(LAG_MS, values.number("broker", "replica.lag.time.max.ms"));
    // A fault is meant for a broker's data, and a wiped disk would take so small a quorum with it.
    const quorum = own.nodes === 1 || outlives(own, 1) ? {} : STAND_IN;
    const acks = values.number("producer", "acks");
    return {
      ...setup,
      cluster: kafka({
        ...own,
        ...quorum,
        ownDisks,
        config: { ...own.config, "replica.lag.time.max.ms": String(lagMs) },
      }),
      producer: {
        acks: acks === 0 || acks === 1 ? acks : "all",
        idempotent: values.text("producer", "enable.idempotence") === "true",
        // The other half is for the records' keys and headers.
        batchBytes: largestMessageBytes(values) / 2,
        // It is the one codec that kafkajs writes.
        compression: (values.text("producer", "compression.type") ?? "none") === "none" ? undefined : "gzip",
      },
    };
  },
  underLoad: (setup) => ({
    ...setup,
    topic: { ...setup.topic, partitions: 6 },
    producer: { ...setup.producer, batching: true },
    // Short enough for a paused worker to lose its partitions.
    consumer: { ...setup.consumer, batching: true, sessionTimeoutMs: 4000 },
  }),
  upgradable(cluster, version) {
    const own: KafkaSettings = cluster.settings;
    // Kafka 4 has no ZooKeeper.
    return own.zooKeepers ? cluster : kafka({ ...own, upgrade: upgradeFor(version, EARLIER_VERSION, KAFKA_VERSION) });
  },
  pinsKeys: true,
  pipeline: kafkaPipeline,
  showsLoss: holdsFewerThan,
  implied: (nodes) => ({ layout: { controllers: "1", "separate-controllers": String(nodes > 1) } }),
};
