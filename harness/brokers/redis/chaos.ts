import { CHAOS_WORKERS, holdsFewerThan, upgradeFor, type ChaosProfile } from "../chaos-profile.js";
import type { RedisCluster } from "./cluster.js";
import { redis } from "./plan.js";
import { NEWEST_REDIS, OLDEST_REDIS, VALKEY_LINES } from "./program.js";
import type { RedisSettings } from "./topology.js";

export const redisProfile: ChaosProfile<RedisCluster> = {
  noticesWithinMs: 3500,
  recoversWithinMs: 5000,
  safe: (ownDisks) => ({
    setting: "two replicas, three Sentinels, appendfsync always and a checked WAIT 2",
    cluster: redis({ replicas: 2, config: { appendonly: "yes", appendfsync: "always" }, ownDisks }),
    // Sentinel may promote either replica, so an event is safe only on both.
    producer: { waitFor: 2 },
  }),
  configured: (setup, values, ownDisks) => ({
    ...setup,
    cluster: redis({ ...setup.cluster.settings, ownDisks }),
    producer: { ...setup.producer, deduplicate: values.text("producer", "deduplicate") === "true" },
  }),
  underLoad: (setup) => ({
    ...setup,
    producer: { ...setup.producer, batching: true },
    // Consumers of one stream compete, so each worker has its own, and first takes over what its forerunner held.
    topic: { shards: CHAOS_WORKERS },
    consumer: { claimAfterMs: 0, batching: true },
  }),
  upgradable(cluster, version) {
    const own: RedisSettings = cluster.settings;
    const [earlier, newest] = own.valkey ? VALKEY_LINES : [OLDEST_REDIS, NEWEST_REDIS];
    return redis({ ...own, upgrade: upgradeFor(version?.replace(/^\D+/, ""), earlier, newest) });
  },
  showsLoss: holdsFewerThan,
  implied: (nodes): Record<string, Record<string, string>> =>
    nodes > 1
      ? { layout: { sentinels: "3" }, producer: { wait: "1", deduplicate: "true" } }
      : { producer: { deduplicate: "true" } },
};
