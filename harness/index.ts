// Cases and stories
export { defineCases, type Case, type CaseDefinition, type Experiment } from "./runner/case.js";
export type { Run } from "./runner/run.js";
export type { Ending } from "./runner/run-options.js";
export type { ActiveFault } from "./runner/active-fault.js";
export { onLeader, onRole, requireRole } from "./runner/aim.js";
export { leaderMovedFrom, leftInSyncSet } from "./runner/conditions.js";
export { condition, type Condition } from "./support/wait.js";

// The application under test
export type { AckedEvent, Publisher } from "./app/publisher/publisher.js";
export type { Send } from "./app/publisher/send.js";
export type { Stage } from "./app/stage/stage.js";
export type { Hold } from "./app/worker/crew.js";
export type { Handling, Step } from "./app/worker/handling.js";
export type { Worker } from "./app/worker/worker.js";

// Faults
export type { Fault } from "./faults/fault.js";
export { wipeDisk } from "./faults/disk-wipe.js";
export { restartGracefully } from "./faults/graceful-restart.js";
export { kill } from "./faults/kill.js";
export { delayReplies } from "./faults/latency.js";
export { loseReplies } from "./faults/lost-reply.js";
export { loseRequests } from "./faults/lost-request.js";
export { operation } from "./faults/operation.js";
export { isolate, partition, partitionOneWay } from "./faults/partition.js";
export { pause } from "./faults/pause.js";
export { losePower } from "./faults/power-loss.js";
export { crashPublisher } from "./faults/publisher-crash.js";
export { resetConnections } from "./faults/reset.js";
export { stall } from "./faults/stall.js";
export { crashWorker } from "./faults/worker-crash.js";
export { holdWorker } from "./faults/worker-hold.js";
export { pauseWorker } from "./faults/worker-pause.js";

// Brokers
export type { Cluster, ClusterPlan, StoredEvent, Topic, TopicOf } from "./brokers/broker.js";
export type { AppEvent, Place } from "./brokers/client.js";
export { idRanges, once, type Readings } from "./brokers/readings.js";
export type { Mirrored, RegionalCluster } from "./brokers/regions.js";
export type { TransactorSpec } from "./brokers/transactions.js";

// Kafka
export { kafka, type KafkaCluster } from "./brokers/kafka/cluster.js";
export { VerifiableProducer } from "./brokers/kafka/verifiable-producer.js";
export { kafkaRegions } from "./brokers/kafka/regions.js";
export { kafkaTransactionReadings, kafkaTransactor } from "./brokers/kafka/transactions.js";

// Pulsar
export { pulsar, type PulsarCluster } from "./brokers/pulsar/cluster.js";
export { pulsarRegions, type PulsarRegions } from "./brokers/pulsar/regions.js";
export type { PulsarTopic } from "./brokers/pulsar/topic.js";
export { pulsarTransactionReadings, pulsarTransactor } from "./brokers/pulsar/transactions.js";
export { parsePosition } from "./brokers/pulsar/position.js";
export { ledgerReadings, retentionReadings, subscriptionReadings } from "./brokers/pulsar/readings.js";

// Redis
export { redis, type RedisCluster } from "./brokers/redis/cluster.js";
export { redisRegions } from "./brokers/redis/regions.js";
export { compareIds } from "./brokers/redis/stream.js";
