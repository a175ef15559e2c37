import { BUSY_LOAD, condition, fillDisk, onLeader, type Experiment, type Run } from "../../harness/index.js";
import { inBatches, POSITIONS_REUSED, RESENT } from "../node-failure/common.js";

/**
 * With `halts`, the node is left to shut itself down before it is started again. With `refuses`, the publisher is left
 * to hear of a refusal, and so of each acknowledgement before it.
 */
export const fillUnderLoad =
  ({ halts = false, refuses = false } = {}) =>
  async (run: Run) => {
    const load = run.startLoad(await run.startPublisher(), BUSY_LOAD);
    await load.untilMoreAcked(100);
    const node = run.cluster.deployment.node(await run.topic.leader());
    const fault = await run.inject(onLeader(run, fillDisk(run.cluster, node.name)));
    await fault.prove(halts ? condition("it has shut itself down", () => !node.isRunning) : undefined);
    if (refuses) await run.until(condition("a write is refused", () => load.currentError));
    await run.finish({ fromDisk: true });
  };

const common = { ...inBatches, handling: { inbox: "same-transaction" }, story: fillUnderLoad() } as const;

export const unwritten: Experiment = {
  ...common,
  name: "unwritten",
  shows: "An acknowledgement that doesn't wait for the write is given on a full disk too, and the event is lost.",
  expect: ["lost-event"],
  tolerate: { ...RESENT, ...POSITIONS_REUSED },
};

export const writtenFirst: Experiment = {
  ...common,
  name: "written-first",
  shows: "A node that writes before it acknowledges stops on a full disk, and keeps all that it acknowledged.",
  expect: [],
  tolerate: RESENT,
  twin: unwritten.name,
};
