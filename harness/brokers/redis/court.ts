import type { Court } from "../court.js";
import type { RedisCluster } from "./cluster.js";
import { redis } from "./plan.js";

export const redisCourt: Court<RedisCluster> = {
  single: (shards) => ({ cluster: redis(), topic: { shards } }),
  failover: { cluster: redis({ replicas: 1, config: { appendonly: "yes", appendfsync: "always" } }) },
  leaderRole: "primary",
  leaderKeepsCopy: true,
  letsRequestBeOvertaken: true,
  hasTransactions: false,
  sharedPartitions: 1,
};
