import { z } from "zod";
import { upgradePath } from "../../runtime/topology.js";
import { amount, brokersOwn, flag, names, onlyFields, text } from "../../support/fields.js";
import type { RedisConsumerSettings } from "../../clients/ioredis/consumer.js";
import type { RedisProducerSettings } from "../../clients/ioredis/producer.js";
import type { RedisTopicSettings } from "./topic.js";
import type { RedisSettings } from "./topology.js";

/** What a case may set. */
export const redisSchemas = {
  cluster: onlyFields<RedisSettings>({
    valkey: flag,
    replicas: amount,
    sentinels: amount,
    quorum: amount,
    failoverTimeoutMs: amount,
    config: brokersOwn(),
    downAfterMs: amount,
    zones: names,
    upgrade: upgradePath,
    ownDisks: flag,
  }),
  topic: onlyFields<RedisTopicSettings>({ shards: amount }),
  producer: onlyFields<RedisProducerSettings>({
    deduplicate: flag,
    waitFor: amount,
    followFailover: flag,
    batching: flag,
  }),
  consumer: onlyFields<RedisConsumerSettings>({
    claimAfterMs: amount.or(z.literal(false)),
    readAfter: text,
    batching: flag,
  }),
};
