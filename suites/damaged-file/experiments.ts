import {
  damageFile,
  leftInSyncSet,
  onLeader,
  type Experiment,
  type FileDamage,
  type Run,
} from "../../harness/index.js";
import { POSITIONS_REUSED } from "../node-failure/common.js";

/** Damages the log of the node that takes the writes. Where there are others, it returns once they have moved on. */
export const damageLog = (damage: Omit<FileDamage, "file">) => async (run: Run) => {
  await (await run.startPublisher()).publish(3);
  const [node, inSync] = [await run.topic.leader(), await run.topic.inSync()];
  const fault = await run.inject(
    onLeader(run, damageFile(run.cluster, node, { file: run.roles.logFile(run), ...damage })),
  );
  await fault.prove(inSync.length > 1 ? leftInSyncSet(run, node) : undefined);
  await run.finish({ fromDisk: true });
};

const story = damageLog({ how: "cut-tail", bytes: 40 });

export const cutTail: Experiment = {
  name: "cut-tail",
  shows: "A node starts on a log whose last write is cut short, and drops that write though it was acknowledged.",
  expect: ["lost-event"],
  tolerate: POSITIONS_REUSED,
  story,
};

export const cutTailReplicated: Experiment = {
  name: "cut-tail-replicated",
  shows: "With a second copy, a cut log loses nothing.",
  expect: [],
  twin: cutTail.name,
  story,
};
