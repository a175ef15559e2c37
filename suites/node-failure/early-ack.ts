import { cutOff, tell, type Experiment } from "../../harness/index.js";
import { nodeFailure, POSITIONS_REUSED, RESENT } from "./common.js";

export const earlyAck: Experiment = {
  ...nodeFailure,
  name: "early-ack",
  shows: "A leader that is cut off from its peers goes on acknowledging events that the next leader never gets.",
  expect: ["lost-event"],
  tolerate: POSITIONS_REUSED,
  ...tell(cutOff(), { acknowledges: true }),
};

export const quorumAck: Experiment = {
  ...nodeFailure,
  name: "quorum-ack",
  shows: "A leader that must hear from a follower acknowledges nothing that the next leader lacks.",
  expect: [],
  tolerate: RESENT,
  twin: earlyAck.name,
  ...tell(cutOff()),
};
