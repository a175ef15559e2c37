import { repeatedBecause, TORN_BY_LATE_ABORT } from "../known-damage.js";
import { SAFEST, type Library } from "../library.js";
import { fromPyPi } from "./install.js";

// From librdkafka's INTRODUCTION.md and CONFIGURATION.md. `acks` is `all` by default, but only the idempotent producer
// promises one copy and order. A consumer commits on closing, and at least once needs offsets stored by the application.
export const LIBRDKAFKA: Library = {
  broker: "kafka",
  name: "librdkafka",
  version: "2.16.2",
  ...fromPyPi("confluent-kafka", "librdkafka_driver.py"),
  profiles: [
    {
      name: "defaults",
      producer: {
        promises: ["survives-failover"],
        damage: [repeatedBecause("it retries a write that got no answer, and idempotence is off")],
      },
      consumer: {
        promises: ["clean-stop"],
        damage: [
          {
            trials: ["crash"],
            shows: ["missing-effect"],
            why: "it stores an offset when it hands the event over, and a background thread commits it",
          },
        ],
      },
      transactions: { promises: [], damage: [TORN_BY_LATE_ABORT] },
    },
    {
      name: SAFEST,
      producer: {
        settings: { "enable.idempotence": true },
        promises: ["survives-failover", "no-duplicates", "ordered"],
      },
      consumer: { settings: { "enable.auto.offset.store": false }, promises: ["survives-crash", "clean-stop"] },
    },
  ],
};
