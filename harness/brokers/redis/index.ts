import type { Broker } from "../broker.js";
import { redisProfile } from "./chaos.js";
import type { RedisCluster } from "./cluster.js";
import { redisCourt } from "./court.js";
import { liveRedis } from "./live/index.js";
import { REDIS, VALKEY, VALKEY_LINES } from "./program.js";
import { redisRig } from "./rig.js";
import { redisRoles } from "./roles.js";
import { redisRules } from "./rules.js";
import { redisTarget } from "./verify.js";

export const redisBroker: Broker<RedisCluster> = {
  name: "redis",
  title: "Redis",
  program: REDIS,
  fork: { program: VALKEY, lines: VALKEY_LINES },
  roles: redisRoles,
  rules: redisRules,
  live: liveRedis,
  rig: redisRig,
  chaos: redisProfile,
  verify: redisTarget,
  court: redisCourt,
};
