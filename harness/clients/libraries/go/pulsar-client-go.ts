import type { Library } from "../library.js";
import { goDriver } from "./install.js";

/** What Pulsar's page on deduplication asks of a producer: a name, and no time-out. */
const DEDUPLICATED = { Name: "publisher", SendTimeout: -1 };
const OWN_IDS = { ...DEDUPLICATED, sequenceIdFromEvent: true };

export const PULSAR_CLIENT_GO: Library = {
  broker: "pulsar",
  name: "go",
  packageName: "pulsar-client-go",
  version: "0.21.0",
  driver: goDriver({ name: "pulsar-client-go", path: "github.com/apache/pulsar-client-go", minimumGo: "1.25" }),
  profiles: [
    {
      name: "defaults",
      // Pulsar acknowledges what its bookies have, and keeps the order of each producer's key.
      producer: { promises: ["survives-failover", "ordered"] },
      // `ConsumerOptions`: acknowledgements are grouped and unconfirmed, and part of a batch counts for nothing.
      consumer: { promises: ["survives-crash"] },
      transactions: {
        promises: [],
        damage: [
          {
            trials: ["abort", "late-abort"],
            shows: ["aborted-read", "phantom-event", "phantom-effect"],
            why: "it leaves the transaction's id out of a message's metadata, where the broker looks to tell that it was aborted",
          },
        ],
      },
    },
    {
      name: "safest",
      producer: {
        settings: DEDUPLICATED,
        promises: ["survives-failover", "no-duplicates", "ordered"],
        neverTimesOut: true,
      },
      consumer: {
        settings: { AckWithResponse: true, EnableBatchIndexAcknowledgment: true },
        promises: ["survives-crash", "clean-stop"],
      },
    },
    {
      name: "own-ids",
      producer: {
        // The longer delay keeps a busy machine from splitting the batch.
        settings: { ...OWN_IDS, BatchingMaxPublishDelay: "500ms" },
        promises: ["no-duplicates", "ordered"],
        only: ["repeated-id"],
        damage: [
          {
            trials: ["repeated-id"],
            shows: ["lost-event"],
            why: "a batch carries only its first sequence id, so the broker drops new events with the repeat that leads them",
          },
        ],
      },
    },
    {
      name: "own-ids-unbatched",
      producer: {
        settings: { ...OWN_IDS, DisableBatching: true },
        promises: ["no-duplicates", "ordered"],
        only: ["repeated-id"],
      },
    },
  ],
};
