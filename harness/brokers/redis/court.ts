import { safestUsage } from "../../clients/libraries/library.js";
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
  sending(library, values) {
    const replicas = values.number("producer", "wait");
    const usage = replicas > 0 ? safestUsage(library, "producer") : library.profiles[0].producer;
    const script = values.find("producer", "deduplicate");
    return { usage, settings: usage?.settings, replicas, lacking: script?.value === "true" ? [script] : [] };
  },
};
