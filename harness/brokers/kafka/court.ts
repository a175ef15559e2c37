import type { Court } from "../court.js";
import type { KafkaCluster } from "./cluster.js";
import { kafka } from "./plan.js";
import { sending } from "./sending.js";

/** In the consumer group protocol it is the broker that sets these. */
const QUICK_GROUPS = {
  "group.consumer.min.session.timeout.ms": "4000",
  "group.consumer.session.timeout.ms": "4000",
  "group.consumer.min.heartbeat.interval.ms": "300",
  "group.consumer.heartbeat.interval.ms": "300",
};

export const kafkaCourt: Court<KafkaCluster> = {
  single: (partitions) => ({ cluster: kafka({ config: QUICK_GROUPS }), topic: { partitions } }),
  // The follower stays in the ISR while it is cut off, so that it can be elected.
  failover: { cluster: kafka({ nodes: 2, controllers: 1, config: { "replica.lag.time.max.ms": "300000" } }) },
  leaderRole: "leader",
  leaderKeepsCopy: true,
  letsRequestBeOvertaken: true,
  hasTransactions: true,
  sharedPartitions: 4,
  sending,
  prepareGroup: (topic) => topic.rewind(),
};
