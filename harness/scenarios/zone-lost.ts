import type { Cluster } from "../cluster/cluster.js";
import { loseZone } from "../faults/zone-loss.js";
import type { Run } from "../runner/run.js";
import { counted } from "../support/words.js";
import { losingDisks, type LeaveBehind } from "./disk-lost.js";
import type { Scenario } from "./scenario.js";

/** The zone is made of the nodes that hold the copies, since a test topic's own placement could be a lucky one. */
export interface WorstZone<C extends Cluster> {
  /** How many of the topic's copies it has, the writer's among them. */
  copies: number;
  /** The nodes that have a copy; by default those in sync. */
  holders?: (run: Run<C>) => Promise<string[]>;
  /** Its nodes that store no events. */
  others?: string[];
}

export const zoneLost = <C extends Cluster>(
  { copies, holders = ({ topic }) => topic.inSync(), others = [] }: WorstZone<C>,
  leaveBehind?: LeaveBehind<C>,
): Scenario<C> => ({
  name: "zone-loss",
  shows: `The zone that takes the writes is lost with ${counted(copies, "disk")}${leaveBehind ? ", after the other zones have fallen behind" : ""}.`,
  threatens: ["zone-loss"],
  control: "redis/one-zone",
  story: losingDisks(async (run, writer) => {
    const mates = (await holders(run)).filter((node) => node !== writer).slice(0, copies - 1);
    if (mates.length < copies - 1) throw new Error(`fewer than ${copies} nodes had a copy`);
    const doomed = [writer, ...mates, ...others] as const;
    return { doomed, loss: loseZone(run.cluster, `of ${writer}`, doomed) };
  }, leaveBehind),
});
