import type { Court } from "../court.js";
import type { PulsarCluster } from "./cluster.js";
import { pulsar } from "./plan.js";

export const pulsarCourt: Court<PulsarCluster> = {
  single: (partitions) => ({
    cluster: pulsar({ brokerConfig: { transactionCoordinatorEnabled: true } }),
    topic: { partitions, deduplication: true },
  }),
  failover: {
    cluster: pulsar({ brokers: 2, brokerConfig: { metadataStoreSessionTimeoutMillis: 8000 } }),
    topic: { deduplication: true },
  },
  leaderRole: "owner",
  leaderKeepsCopy: false,
  letsRequestBeOvertaken: false,
  hasTransactions: true,
  sharedPartitions: 1,
  sending: ({ profiles: [defaults] }, _, role) => ({ usage: defaults[role] }),
};
