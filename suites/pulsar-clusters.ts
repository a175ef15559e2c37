import { pulsar } from "../harness/index.js";
import { HOUR_MS } from "./time.js";

export const quorums = (ensemble: number, write: number, ack: number) => ({ quorums: { ensemble, write, ack } });

/** One bookie and one broker, on Pulsar's own timers. */
export const small = pulsar();

/**
 * Four bookies and two brokers that give up on a silent peer sooner. A busy machine may trip these timers too, so only
 * cases that are indifferent to one more redelivery run here.
 */
export const large = pulsar({
  bookies: 4,
  brokers: 2,
  brokerConfig: { metadataStoreSessionTimeoutMillis: 10_000, keepAliveIntervalSeconds: 3 },
});

/**
 * `small` for three cases that each need one of these settings and are indifferent to the others. A cluster's start
 * takes far more of the processor than any of their stories.
 */
export const oddlySet = pulsar({
  brokerConfig: {
    zookeeperSessionExpiredPolicy: "shutdown",
    metadataStoreSessionTimeoutMillis: 10_000,
    managedLedgerMaxUnackedRangesToPersist: 1,
  },
  bookieConfig: { flushInterval: HOUR_MS },
});

/** The syncs that a bookie makes on a timer are put off, so that what is lost doesn't depend on the clock. */
export const onOwnDisks = (journalSyncData: boolean) =>
  pulsar({
    bookies: 2,
    ownDisks: true,
    brokerConfig: { metadataStoreSessionTimeoutMillis: 10_000 },
    bookieConfig: {
      journalSyncData,
      journalPageCacheFlushIntervalMSec: HOUR_MS,
      flushInterval: HOUR_MS,
      autoRecoveryDaemonEnabled: false,
    },
  });

/** For a ledger that has lost only some of its entries. */
export const SKIPS_WHOLE_READ = {
  "missing-effect": "the broker skips the whole of a read that fails, with the sound entries in it",
};
