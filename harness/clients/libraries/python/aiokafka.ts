import { TORN_BY_LATE_ABORT, UNREPLICATED } from "../known-damage.js";
import { SAFEST, type Library } from "../library.js";
import { fromPyPi } from "./install.js";

// From its docs/producer.rst and docs/consumer.rst. It has one batch of a partition in flight, so order is promised
// always. `acks` is 1 unless it is idempotent. One page says that automatic commits can give at least once, but
// docs/examples/manual_commit.rst warns that they lose events, so it isn't held to that.
export const AIOKAFKA: Library = {
  broker: "kafka",
  name: "aiokafka",
  version: "0.15.0",
  ...fromPyPi("aiokafka", "aiokafka_driver.py"),
  profiles: [
    {
      name: "defaults",
      producer: {
        promises: ["ordered"],
        damage: [
          {
            trials: ["reply-lost", "request-held"],
            shows: ["duplicate-event"],
            why: "it retries a write whose connection broke, and idempotence is off",
          },
          UNREPLICATED,
        ],
      },
      consumer: {
        promises: ["clean-stop"],
        damage: [
          {
            trials: ["crash"],
            shows: ["missing-effect"],
            why: "its position passes an event when it hands it over, and a background task commits that while the handler awaits",
          },
        ],
      },
      transactions: { promises: [], damage: [TORN_BY_LATE_ABORT] },
    },
    {
      name: SAFEST,
      producer: { settings: { enable_idempotence: true }, promises: ["survives-failover", "no-duplicates", "ordered"] },
      consumer: { settings: { enable_auto_commit: false }, promises: ["survives-crash", "clean-stop"] },
    },
  ],
};
