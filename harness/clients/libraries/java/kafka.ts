import { UNREPLICATED } from "../known-damage.js";
import { SAFEST, type Library, type Usage } from "../library.js";
import { javaLibrary } from "./install.js";

// KafkaConsumer's docs: automatic commits are at least once too, if all that a poll gave is handled before the next
// poll or the close. Closing commits.
const consumer = (settings: Usage["settings"]): Usage => ({ settings, promises: ["survives-crash", "clean-stop"] });

const CAREFUL = { "enable.auto.commit": false, "auto.offset.reset": "earliest", "isolation.level": "read_committed" };
const NEW_PROTOCOL = { "group.protocol": "consumer" };

export const KAFKA_CLIENTS: Library = {
  broker: "kafka",
  ...javaLibrary({ group: "org.apache.kafka", artifact: "kafka-clients", version: "4.3.1", main: "KafkaDriver" }),
  profiles: [
    {
      name: "defaults",
      // ProducerConfig's docs: it is idempotent, with acks=all, which keeps the order with five requests in flight.
      producer: { promises: ["survives-failover", "no-duplicates", "ordered"] },
      consumer: consumer({}),
      transactions: { promises: [] },
    },
    { name: SAFEST, consumer: consumer(CAREFUL) },
    { name: "new-protocol", consumer: consumer(NEW_PROTOCOL) },
    { name: "new-protocol-safest", consumer: consumer({ ...NEW_PROTOCOL, ...CAREFUL }) },
    {
      // The defaults before 3.0, which many configs still spell out. The producer's docs warn of all three.
      name: "acks-1",
      producer: {
        settings: { acks: "1", "enable.idempotence": false },
        promises: [],
        only: ["reply-lost", "requests-lost", "leader-change"],
        damage: [
          {
            trials: ["reply-lost"],
            shows: ["duplicate-event"],
            why: "it sends an unanswered batch again, with no sequence number by which the broker could know it",
          },
          {
            trials: ["requests-lost"],
            shows: ["reordered-event"],
            why: "it puts each batch of a broken connection back at the head of its queue, which reverses them",
          },
          UNREPLICATED,
        ],
      },
    },
  ],
};
