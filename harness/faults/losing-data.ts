import type { Cluster } from "../cluster/cluster.js";
import { condition } from "../support/wait.js";
import { Missed, type Fault } from "./fault.js";
import type { FaultKind, FaultScene } from "./kind.js";

type Loss = "whole disk" | "some writes";

const losses = new WeakMap<Cluster, Set<Loss>>();

async function refuseSecondLoss(scene: FaultScene, earlier: ReadonlySet<Loss>): Promise<void> {
  const { cluster, roles } = scene;
  if (earlier.has("some writes") && roles.keepsHoles) {
    throw new Missed("a node lost some writes before, and this broker doesn't copy those again");
  }
  const answers = condition("the cluster says whether it repairs disks", async () => ({
    repairs: await roles.repairsDisks?.(scene),
  }));
  if (earlier.has("whole disk") && (await cluster.deployment.until(answers)).repairs === false) {
    throw new Missed("a disk was wiped before, and this cluster has no way to make its copies again");
  }
}

/** Keeps a fault within what a replicated broker promises: one lost copy at a time, and back only after the failover. */
export const losingData = (
  loss: Loss,
  make: (node: string, scene: FaultScene) => Fault,
): Pick<FaultKind, "aim" | "losesData"> => ({
  losesData: true,
  async aim(scene, role) {
    const { cluster, roles } = scene;
    const node = await scene.nodeIn(role);
    const earlier = losses.get(cluster) ?? new Set();
    await refuseSecondLoss(scene, earlier);
    losses.set(cluster, earlier.add(loss));
    const healsWhen = condition(`the broker has moved on from ${node}`, () => roles.hasMovedOnFrom(scene, node));
    return { occupies: node, healsWhen, ...make(node, scene) };
  },
});
