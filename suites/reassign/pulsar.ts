import { defineCases, onLeader, reassign, type Run } from "../../harness/index.js";
import { nodeFailure } from "../node-failure/common.js";
import { large, quorums } from "../pulsar-clusters.js";

async function decommissionWriter(run: Run): Promise<void> {
  await (await run.startPublisher()).publish(3);
  await (await run.inject(onLeader(run, reassign(run, await run.topic.leader())))).prove();
  await run.stopApplication();
  await run.recover();
  // A broker that still caches what the disk held would keep the next reader waiting for the rest.
  await run.topic.read({ uncached: true });
  await run.finish();
}

const common = { handling: nodeFailure.handling, story: decommissionWriter };

export default defineCases("reassign", large, [
  {
    ...common,
    name: "single-copy",
    shows: "A bookie is stopped before it is decommissioned, so a ledger that has no other copy can't be moved off it.",
    setting: "quorums 1/1/1 on four bookies",
    expect: ["lost-event"],
    topic: quorums(1, 1, 1),
  },
  {
    ...common,
    name: "replicated",
    shows: "Auto-recovery copies a decommissioned bookie's ledgers from their other copies.",
    setting: "quorums 2/2/2 on four bookies",
    expect: [],
    twin: "single-copy",
    topic: quorums(2, 2, 2),
  },
]);
