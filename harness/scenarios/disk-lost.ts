import type { Cluster } from "../cluster/cluster.js";
import { wipeDisk } from "../faults/disk-wipe.js";
import type { Fault } from "../faults/fault.js";
import type { Run } from "../runner/run.js";
import type { Scenario } from "./scenario.js";
import type { Trial } from "./trial.js";

/** The node that takes the writes, and any that are lost with it. */
type Doomed = readonly [writer: string, ...others: string[]];

/** Leaves the other followers behind, offering events as it goes. Returns what follows the loss of the disks. */
export type LeaveBehind<C extends Cluster> = (
  run: Run<C>,
  trial: Trial,
  doomed: Doomed,
) => Promise<() => Promise<void>>;

/** The story of disks that are lost while their nodes may hold the only copies. */
export const losingDisks =
  <C extends Cluster>(
    aim: (run: Run<C>, writer: string) => Promise<{ doomed: Doomed; loss: Fault }>,
    leaveBehind?: LeaveBehind<C>,
  ): Scenario<C>["story"] =>
  async (run, trial) => {
    await trial.begin();
    const { doomed, loss } = await aim(run, await run.topic.leader());
    const afterwards = await leaveBehind?.(run, trial, doomed);
    await (await run.inject(loss)).prove();
    await afterwards?.();
    await run.finish({ fromDisk: true });
  };

export const diskLost = <C extends Cluster>(leaveBehind?: LeaveBehind<C>): Scenario<C> => ({
  name: "disk-lost",
  shows: `The node that takes the writes loses its disk${leaveBehind ? " after its followers have fallen behind" : ""}, and is replaced after any failover.`,
  threatens: ["no-loss"],
  control: "kafka/node-failure/min-isr-one",
  story: losingDisks(
    ({ cluster }, node) => Promise.resolve({ doomed: [node], loss: wipeDisk(cluster, node) }),
    leaveBehind,
  ),
});
