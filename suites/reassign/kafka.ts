import { defineCases, reassign } from "../../harness/index.js";
import { threeBrokers } from "../kafka-clusters.js";
import { nodeFailure, POSITIONS_REUSED, RESENT } from "../node-failure/common.js";
import { handOver } from "../node-failure/kafka-isr.js";

export default defineCases("reassign", threeBrokers, [
  {
    ...nodeFailure,
    name: "early-ack",
    shows: "A reassignment hands over to a member of the ISR that may be behind, and deletes the old leader's copy.",
    setting: "acks=1",
    expect: ["lost-event"],
    tolerate: POSITIONS_REUSED,
    producer: { acks: 1 },
    story: handOver((publisher) => publisher.publish(2), reassign),
  },
  {
    ...nodeFailure,
    name: "replicated",
    shows: "What only the old leader had was not acknowledged, so the client sends it to the new one.",
    setting: "acks=all, min.insync.replicas=2",
    expect: [],
    tolerate: RESENT,
    twin: "early-ack",
    story: handOver((publisher) => publisher.send(), reassign),
  },
]);
