import type { Broker } from "../broker.js";
import { kafkaProfile } from "./chaos.js";
import type { KafkaCluster } from "./cluster.js";
import { kafkaCourt } from "./court.js";
import { liveKafka } from "./live/index.js";
import { withConsumer } from "./consumer.js";
import { KAFKA } from "./program.js";
import { kafkaRig } from "./rig.js";
import { kafkaRoles } from "./roles.js";
import { kafkaRules } from "./rules.js";
import { kafkaTarget } from "./verify.js";

export const kafkaBroker: Broker<KafkaCluster> = {
  name: "kafka",
  title: "Kafka",
  program: KAFKA,
  roles: kafkaRoles,
  rules: kafkaRules,
  live: liveKafka,
  rig: (values, demands, weaknesses) => withConsumer(kafkaRig(values, demands, weaknesses), values),
  chaos: kafkaProfile,
  verify: kafkaTarget,
  court: kafkaCourt,
};
