// The commands, from a test
export { chaos, UnexpectedOutcome, validate, verify } from "./project/calls.js";
export type { CallOptions, CallOutcome, CallResult, ValidateResult } from "./project/calls.js";
export type { CallKeys, ChaosKeys, ProjectConfig, ValidateKeys, VerifyKeys } from "./project/options.js";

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
export type { Stage } from "./app/stage.js";
export type { Hold } from "./app/worker/crew.js";
export type { Handling, Step } from "./app/worker/handling.js";
export type { Worker } from "./app/worker/worker.js";

// Drivers
export { SendRefused, type Client } from "./clients/client.js";
export type {
  CommandClientSpec,
  Delivery,
  DriverCalls,
  DriverOptions,
  DriverProgram,
  Endpoint,
  Message,
  SendResult,
} from "./clients/protocol.js";

// Faults
export type { Fault } from "./faults/fault.js";
export { addPartition } from "./faults/add-partitions.js";
export { damageFile, type FileDamage } from "./faults/damaged-file.js";
export { fillDisk } from "./faults/disk-full.js";
export { wipeDisk } from "./faults/disk-wipe.js";
export { restartGracefully } from "./faults/graceful-restart.js";
export { dropWrites } from "./faults/dropped-writes.js";
export { holdRequest } from "./faults/hold-request.js";
export { intercept, type InterceptionFault } from "./faults/intercept.js";
export { kill } from "./faults/kill.js";
export { delayReplies } from "./faults/latency.js";
export { loseReplies } from "./faults/lost-reply.js";
export { loseRequests } from "./faults/lost-request.js";
export { operation } from "./faults/operation.js";
export { isolate, partition, partitionOneWay } from "./faults/partition.js";
export { pause } from "./faults/pause.js";
export { losePower } from "./faults/power-loss.js";
export { crashPublisher } from "./faults/publisher-crash.js";
export { reassign } from "./faults/reassign.js";
export { resetConnections } from "./faults/reset.js";
export { rollingUpgrade } from "./faults/rolling-upgrade.js";
export { stall } from "./faults/stall.js";
export { crashWorker } from "./faults/worker-crash.js";
export { holdWorker } from "./faults/worker-hold.js";
export { pauseWorker } from "./faults/worker-pause.js";
export { loseZone } from "./faults/zone-loss.js";
export type { Interception } from "./runtime/tap/calls.js";
export type { Tap } from "./runtime/tap/tap.js";

// Scenarios, which validate tells too
export { tell, type Scenario } from "./scenarios/scenario.js";
export { BUSY_LOAD } from "./scenarios/trial.js";
export { crashAtHold } from "./scenarios/consumer-killed.js";
export { cutOff } from "./scenarios/cut-off.js";
export { diskLost } from "./scenarios/disk-lost.js";
export { powerCut } from "./scenarios/power-cut.js";
export { replyLost, storeWithoutReply } from "./scenarios/reply-lost.js";
export { upgraded } from "./scenarios/upgraded.js";
export { requestsLost } from "./scenarios/requests-lost.js";

// Brokers
export type { Cluster, ClusterPlan, StoredEvent, Topic, TopicOf } from "./cluster/cluster.js";
export { needing } from "./cluster/cluster.js";
export type { AppEvent } from "./clients/event.js";
export type { ClientSpec, Place } from "./clients/protocol.js";
export { idRanges, once, type Readings } from "./cluster/readings.js";
export type { Mirrored, RegionalCluster } from "./cluster/regions.js";

// Kafka
export { kafka } from "./brokers/kafka/plan.js";
export type { KafkaCluster } from "./brokers/kafka/cluster.js";
export { kafkaJavaProducer } from "./brokers/kafka/java-client.js";
export { followersDropOut } from "./brokers/kafka/scenarios.js";
export { kafkaRegions } from "./brokers/kafka/regions.js";
export { kafkaTransactionReadings, kafkaTransactor } from "./brokers/kafka/transactions.js";

// Pulsar
export { pulsar } from "./brokers/pulsar/plan.js";
export type { PulsarCluster } from "./brokers/pulsar/cluster.js";
export { pulsarRegions, type PulsarRegions } from "./brokers/pulsar/regions.js";
export type { PulsarTopic } from "./brokers/pulsar/topic.js";
export { pulsarTransactionReadings, pulsarTransactor } from "./brokers/pulsar/transactions.js";
export { parsePosition } from "./clients/pulsar-client/position.js";
export { ledgerReadings, retentionReadings, subscriptionReadings } from "./brokers/pulsar/readings.js";

// Redis
export { redis } from "./brokers/redis/plan.js";
export type { RedisCluster } from "./brokers/redis/cluster.js";
export { redisRegions } from "./brokers/redis/regions.js";
export { compareIds } from "./clients/ioredis/stream.js";
export { restartedAtOnce, stalePrimary } from "./brokers/redis/scenarios.js";
