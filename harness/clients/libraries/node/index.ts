import type { Library } from "../library.js";
import { IOREDIS } from "./ioredis.js";
import { KAFKAJS } from "./kafkajs.js";
import { NODE_REDIS } from "./node-redis.js";
import { PLATFORMATIC } from "./platformatic.js";
import { PULSAR_NODE_CLIENT } from "./pulsar-client.js";

export const NODE_LIBRARIES: Library[] = [KAFKAJS, PLATFORMATIC, PULSAR_NODE_CLIENT, IOREDIS, NODE_REDIS];
