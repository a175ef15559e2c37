import { defineCases, kafka, needing } from "../../harness/index.js";
import { appResend, producerRestart, withInbox } from "./app-resend.js";
import { deduplicated, inbox, plainRetry } from "./experiments.js";
import { afterRejection, afterRejectionReplaced, concurrentIdempotent } from "./kafka-defect.js";
import { deliveryTimeout, javaIdempotent } from "./kafka-java.js";
import { fireAndForget, inFlightReorder, oneInFlight } from "./kafka-lost-requests.js";

const withJava = needing(kafka(), "java-sources", "tap");

export default defineCases("reply-lost", needing(kafka(), "tap"), [
  {
    ...plainRetry,
    setting: "a producer that isn't idempotent, which kafkajs retries",
    producer: { idempotent: false },
  },
  { ...deduplicated, setting: "an idempotent producer" },
  { ...appResend, setting: "an idempotent producer, and a deadline of the application's own" },
  { ...withInbox(appResend), setting: "a deadline of the application's own; inbox" },
  { ...producerRestart, setting: "an idempotent producer, killed and restarted" },
  { ...withInbox(producerRestart), setting: "a producer that is killed and restarted; inbox" },
  { ...inbox, setting: "not idempotent; inbox and change in one transaction", producer: { idempotent: false } },
  {
    ...inFlightReorder,
    setting: "not idempotent, many sends at once",
    producer: { idempotent: false, guarded: false },
  },
  { ...oneInFlight, setting: "acks=all, not idempotent, one send at a time", producer: { idempotent: false } },
  { ...concurrentIdempotent, setting: "kafkajs, idempotent, three sends at once", producer: { guarded: false } },
  {
    ...afterRejection,
    setting: "kafkajs, idempotent, used again after its retries ran out",
    producer: { guarded: false, retries: 3 },
  },
  {
    ...afterRejectionReplaced,
    setting: "kafkajs, idempotent, replaced after its retries ran out",
    producer: { retries: 3 },
  },
  { ...javaIdempotent, cluster: withJava, setting: "Kafka's Java client, idempotent, five requests in flight" },
  { ...deliveryTimeout, cluster: withJava, setting: "Kafka's Java client with delivery.timeout.ms=2000" },
  { ...fireAndForget, setting: "acks=0", producer: { acks: 0 } },
]);
