import { kill, leftInSyncSet, type Experiment } from "../../harness/index.js";
import { followersOf, nodeFailure, RESENT } from "./common.js";

const NOT_ACKNOWLEDGED = "below its quorum, the broker refused or stalled the write";
const SEND_DEADLINE_MS = 2000;

export const belowQuorum: Experiment = {
  ...nodeFailure,
  name: "below-quorum",
  shows: "With too few copies the broker stops acknowledging rather than risk an event, and resumes when they return.",
  expect: [],
  tolerate: RESENT,
  bite: NOT_ACKNOWLEDGED,
  async story(run) {
    const publisher = await run.startPublisher();
    await publisher.publish(1);
    const [first, second] = await followersOf(run);

    await (await run.inject(kill(run.cluster, first))).prove(leftInSyncSet(run, first));
    const atQuorum = publisher.send();
    await atQuorum.ended();
    run.claim("with one node down, a write succeeded", atQuorum.isAcked);

    await (await run.inject(kill(run.cluster, second))).prove(leftInSyncSet(run, second));
    const send = publisher.send();
    await send.giveUpAfter(SEND_DEADLINE_MS);
    // A broker that was merely slow answers the send before it answers this.
    await run.probe("during");
    run.claim(NOT_ACKNOWLEDGED, !send.isAcked);

    await run.recover();
    await send.ended();
    if (!send.isAcked) await publisher.persist(send.event);
    await run.finish();
  },
};
