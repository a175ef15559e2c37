import type { Cluster } from "../cluster/cluster.js";
import { wipeDisk } from "../faults/disk-wipe.js";
import type { Run } from "../runner/run.js";
import type { Scenario } from "./scenario.js";
import type { Trial } from "./trial.js";

/** Leaves the node's followers behind, offering events as it goes. Returns what follows the loss of the disk. */
export type LeaveBehind<C extends Cluster> = (run: Run<C>, trial: Trial, node: string) => Promise<() => Promise<void>>;

export const diskLost = <C extends Cluster>(leaveBehind?: LeaveBehind<C>): Scenario<C> => ({
  name: "disk-lost",
  shows: `The node that takes the writes loses its disk${leaveBehind ? " after its followers have fallen behind" : ""}, and is replaced after any failover.`,
  threatens: ["no-loss"],
  control: "kafka/node-failure/min-isr-one",
  async story(run, trial) {
    await trial.begin();
    const node = await run.topic.leader();
    const afterwards = await leaveBehind?.(run, trial, node);
    await (await run.inject(wipeDisk(run.cluster, node))).prove();
    await afterwards?.();
    await run.finish({ fromDisk: true });
  },
});
