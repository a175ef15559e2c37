import { z } from "zod";
import { upgradePath } from "../../runtime/topology.js";
import { amount, brokersOwn, flag, names, onlyFields } from "../../support/fields.js";
import type { KafkaConsumerSettings } from "../../clients/kafkajs/consumer.js";
import type { KafkaProducerSettings } from "../../clients/kafkajs/producer.js";
import type { KafkaTopicSettings } from "./topic.js";
import type { KafkaSettings } from "./topology.js";

/** What a case may set. */
export const kafkaSchemas = {
  cluster: onlyFields<KafkaSettings>({
    nodes: amount,
    controllers: amount,
    voters: amount,
    zooKeepers: amount,
    config: brokersOwn(),
    features: z.record(z.string(), z.int().min(0)).optional(),
    zones: names,
    rackAware: flag,
    upgrade: upgradePath,
    ownDisks: flag,
  }),
  topic: onlyFields<KafkaTopicSettings>({
    partitions: amount,
    replicas: amount,
    config: brokersOwn(),
    readUncommitted: flag,
    ledByController: flag,
    group: z.string().min(1).optional(),
  }),
  producer: onlyFields<KafkaProducerSettings>({
    acks: z.literal(["all", 1, 0]).optional(),
    idempotent: flag,
    retries: amount,
    guarded: flag,
    batching: flag,
    batchBytes: amount,
    compression: z.literal("gzip").optional(),
    keyless: flag,
    backdate: onlyFields({ events: z.number(), byMs: z.number() }).optional(),
  }),
  consumer: onlyFields<KafkaConsumerSettings>({
    sessionTimeoutMs: amount,
    rebalanceTimeoutMs: amount,
    concurrent: flag,
    commitsAsFinished: flag,
    batching: flag,
    partitionsAtOnce: amount,
    offsetReset: z.literal(["earliest", "latest"]).optional(),
    readUncommitted: flag,
  }),
};
