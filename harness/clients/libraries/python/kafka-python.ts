import { TORN_BY_LATE_ABORT } from "../known-damage.js";
import { SAFEST, type Library } from "../library.js";
import { fromPyPi } from "./install.js";

// From the docs of KafkaProducer and KafkaConsumer. Since 3.0 the producer is idempotent, with `acks=all`. The consumer
// commits on closing, and nothing is said of what its automatic commits leave after a crash.
export const KAFKA_PYTHON: Library = {
  broker: "kafka",
  name: "kafka-python",
  version: "3.0.13",
  ...fromPyPi("kafka-python", "kafka_python_driver.py"),
  profiles: [
    {
      name: "defaults",
      producer: { promises: ["survives-failover", "no-duplicates", "ordered"] },
      consumer: { promises: ["clean-stop"] },
      transactions: { promises: [], damage: [TORN_BY_LATE_ABORT] },
    },
    {
      name: SAFEST,
      consumer: { settings: { enable_auto_commit: false }, promises: ["survives-crash", "clean-stop"] },
    },
  ],
};
