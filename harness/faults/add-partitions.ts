import { condition } from "../support/wait.js";
import { Missed, type Fault } from "./fault.js";
import type { FaultKind, Operated } from "./kind.js";
import { operation } from "./operation.js";

/** Gives the topic one more partition. No broker can undo that. */
export function addPartition(on: Operated): Fault {
  const { partitioning } = on.roles;
  if (!partitioning) throw new Missed("this broker has no partitions");
  let wanted: number | undefined;
  const grow = async () => partitioning.growTo(on, (wanted = (await partitioning.count(on)) + 1));
  const hasGrown = condition(
    "the broker counts one more partition",
    async () => (await partitioning.count(on)) === wanted,
  );
  return operation("add-partitions", "topic", grow, hasGrown);
}

export const addPartitionsKind: FaultKind = {
  name: "add-partitions",
  group: "cluster",
  movesKeys: true,
  isOptIn: true,
  appliesTo: ({ partitioning }) => partitioning !== undefined,
  aim: addPartition,
};
