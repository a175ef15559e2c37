import { condition, defineCases, onLeader, reassign, type PulsarCluster, type Run } from "../../harness/index.js";
import { nodeFailure } from "../node-failure/common.js";
import { large, quorums } from "../pulsar-clusters.js";

/** Another bookie must then take that role before anything is copied. Any other would also take ten seconds to shut down. */
async function decommissionAuditor(run: Run<PulsarCluster>): Promise<void> {
  const { topic } = run;
  const auditor = await run.until(condition("a bookie is the auditor", () => topic.probe.auditor()));
  const takesWrites = async () => (await topic.leader()) === auditor || topic.reload();
  await run.until(condition(`a new ledger is on ${auditor}`, takesWrites));
  await (await run.startPublisher()).publish(3);
  await (await run.inject(onLeader(run, reassign(run, auditor)))).prove();
  await run.finish({ fromDisk: true });
}

const common = { handling: nodeFailure.handling, story: decommissionAuditor };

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
