import { kafka, type KafkaCluster, type Run } from "../harness/index.js";

export type KafkaRun = Run<KafkaCluster>;

// A follower leaves the ISR when the controller misses it, never because a slow machine let it lag.
const config = { "min.insync.replicas": "2", "replica.lag.time.max.ms": "300000" };

export const threeBrokers = kafka({ nodes: 3, controllers: 1, config });
export const withOwnDisks = kafka({ nodes: 3, config, ownDisks: true });
