import { isolate, leaderMovedFrom, onLeader, requireRole, type Experiment } from "../../harness/index.js";
import { nodeFailure, POSITIONS_REUSED } from "./common.js";

export const earlyAck: Experiment = {
  ...nodeFailure,
  name: "early-ack",
  shows: "A leader that is cut off from its peers goes on acknowledging events that the next leader never gets.",
  expect: ["lost-event"],
  tolerate: POSITIONS_REUSED,
  async story(run) {
    const publisher = await run.startPublisher();
    await publisher.publish(1);

    const leader = await run.topic.leader();
    const fault = await run.inject(onLeader(run, isolate(run.cluster, leader)));
    await publisher.publish(2);
    // Or they may have gone to its successor.
    await requireRole(leader, run.topic.leader());
    await fault.prove(leaderMovedFrom(run, leader));
    await run.finish();
  },
};
