import type { Cluster } from "../cluster/cluster.js";
import { condition } from "../support/wait.js";
import { Missed, type Fault } from "./fault.js";
import type { FaultKind } from "./kind.js";
import { losingData } from "./losing-data.js";

/** Takes all of the free space on a node's own disk. Healing kills the node, frees the space and starts it again. */
export function fillDisk(cluster: Cluster, name: string): Fault {
  const node = cluster.deployment.node(name);
  return {
    name: "disk-full",
    target: name,
    async inject() {
      if (!node.isRunning) throw new Missed(`${name} was down before its disk filled`);
      await node.fillDisk();
    },
    landed: condition(`the disk of ${name} is full`, () => node.isDiskFull),
    struck: condition(`${name} has failed to write to its full disk`, () => node.hasRunOutOfSpace),
    async heal() {
      await node.freeDisk();
      await cluster.startNode(name);
    },
  };
}

export const diskFullKind: FaultKind = {
  name: "disk-full",
  group: "disk",
  needsOwnDisks: true,
  isOptIn: true,
  // A node may keep its role on a full disk, so healing waits for no failover.
  ...losingData("some writes", (node, { cluster }) => ({ ...fillDisk(cluster, node), healsWhen: undefined })),
};
