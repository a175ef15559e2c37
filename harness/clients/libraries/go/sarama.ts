import { repeatedBecause, TORN_BY_LATE_ABORT, UNREPLICATED } from "../known-damage.js";
import type { Library } from "../library.js";
import { goDriver } from "./install.js";

/** It refuses the first without the others, and a transactional id without all three. */
const IDEMPOTENT = { "Producer.Idempotent": true, "Producer.RequiredAcks": -1, "Net.MaxOpenRequests": 1 };

export const SARAMA: Library = {
  broker: "kafka",
  name: "sarama",
  packageName: "sarama",
  version: "1.62.0",
  driver: goDriver({ name: "sarama", path: "github.com/IBM/sarama", minimumGo: "1.26" }),
  profiles: [
    {
      name: "defaults",
      // `Config`: it waits for the leader alone, retries, and guarantees no order unless it is idempotent.
      producer: {
        promises: [],
        damage: [repeatedBecause("it sends an unanswered batch again, and is not idempotent"), UNREPLICATED],
      },
      // `ConsumerGroup`: it commits only what the handler has marked, and does so when a session ends.
      consumer: { promises: ["survives-crash", "clean-stop"] },
      transactions: {
        settings: IDEMPOTENT,
        promises: [],
        damage: [TORN_BY_LATE_ABORT],
      },
    },
    {
      name: "safest",
      // `Producer.Idempotent`: exactly one copy of each message is written, in stricter order.
      producer: { settings: IDEMPOTENT, promises: ["survives-failover", "no-duplicates", "ordered"] },
    },
  ],
};
