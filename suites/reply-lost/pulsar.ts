import { defineCases, needing } from "../../harness/index.js";
import { small } from "../pulsar-clusters.js";
import { appResend, producerRestart, stableSequence, withInbox } from "./app-resend.js";
import { deduplicated, inbox, plainRetry } from "./experiments.js";
import { lateRequest, lateRequestDeduplicated } from "./late-request.js";
import { clientSequence, lowerSequence } from "./pulsar-sequence.js";

const [off, on] = [{ deduplication: false }, { deduplication: true }];

export default defineCases("reply-lost", needing(small, "tap"), [
  { ...plainRetry, setting: "no deduplication; the client resends when it reconnects", topic: off },
  { ...deduplicated, setting: "deduplication on the namespace", topic: on },
  { ...appResend, setting: "deduplication on; the application sends again at its own deadline", topic: on },
  { ...withInbox(appResend), setting: "deduplication on; the application sends again; inbox", topic: on },
  { ...producerRestart, setting: "deduplication on; the broker names each new producer", topic: on },
  {
    ...stableSequence,
    setting: "deduplication on; a fixed producer name, and sequence ids from the events",
    topic: on,
    producer: { stableSequence: true },
  },
  {
    ...lowerSequence,
    setting: "deduplication on; sequence ids from the events, which are sent out of order",
    topic: on,
    producer: { stableSequence: true },
  },
  { ...clientSequence, setting: "deduplication on; the client numbers what it sends", topic: on },
  { ...inbox, setting: "no deduplication; inbox and change in one transaction", topic: off },
  { ...lateRequest(), setting: "no deduplication; the client resends when it reconnects", topic: off },
  { ...lateRequestDeduplicated(), setting: "deduplication on the namespace", topic: on },
]);
