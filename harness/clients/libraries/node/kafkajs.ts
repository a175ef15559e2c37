import { repeatedBecause } from "../known-damage.js";
import { SAFEST, type KnownDamage, type Library } from "../library.js";
import { nodeLibraryDriver, npmPackage } from "./install.js";

/** Its page on transactions says that these two give exactly-once, and that they bring unlimited retries. */
const EXACTLY_ONCE = { idempotent: true, maxInFlightRequests: 1 };

const WINDS_BACK: Omit<KnownDamage, "trials"> = {
  shows: ["lost-event", "duplicate-event"],
  why: "it winds its sequence number back after any error, so the next send takes that of one that was stored",
};

export const KAFKAJS: Library = {
  broker: "kafka",
  name: "kafkajs",
  packageName: "kafkajs",
  version: "2.2.4",
  driver: (version) => nodeLibraryDriver("kafkajs", npmPackage("kafkajs", version)),
  profiles: [
    {
      name: "defaults",
      // A send waits for all in-sync replicas. The docs say nothing of the order of sends that overlap.
      producer: {
        promises: ["survives-failover"],
        damage: [
          repeatedBecause("it sends an unanswered request again, with no sequence number"),
          {
            trials: ["concurrent"],
            shows: ["reordered-event"],
            why: "the last send to leave one of its locks overtakes the one before, which stays to wake it",
          },
        ],
      },
      // Offsets are committed once the handler has returned, and `disconnect` waits for it.
      consumer: { promises: ["survives-crash", "clean-stop"] },
      transactions: { settings: EXACTLY_ONCE, promises: [] },
    },
    {
      name: SAFEST,
      // An idempotent producer is said to write each message exactly once.
      producer: {
        settings: EXACTLY_ONCE,
        promises: ["survives-failover", "no-duplicates"],
        damage: [
          { ...WINDS_BACK, trials: ["reply-lost", "reply-timeout"] },
          { ...WINDS_BACK, trials: ["retry-overtaken"], isRacy: true },
        ],
      },
    },
  ],
};
