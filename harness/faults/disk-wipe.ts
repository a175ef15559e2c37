import type { Cluster } from "../cluster/cluster.js";
import { condition } from "../support/wait.js";
import type { Fault } from "./fault.js";
import { onProcess, type FaultKind } from "./kind.js";
import { losingData } from "./losing-data.js";

/** Kills the node and empties its disk. Healing starts it with nothing. */
export function wipeDisk(cluster: Cluster, name: string): Fault {
  const node = cluster.deployment.node(name);
  let wasEmptied = false;
  return {
    name: "disk-wipe",
    target: name,
    async inject() {
      await node.wipe();
      wasEmptied = node.isBlank;
    },
    landed: condition(`${name} was killed and its disk emptied`, () => wasEmptied),
    heal: () => cluster.startNode(name),
  };
}

export const diskWipeKind: FaultKind = {
  name: "disk-wipe",
  group: "node",
  drawnFor: ["stranded-leader"],
  ...losingData("whole disk", (node, { cluster }) => wipeDisk(cluster, node)),
};

/** For a fault that restarts a node, which on ephemeral storage takes its disk too. */
export const restarting = (name: string, make: typeof wipeDisk): FaultKind => ({
  name,
  group: "node",
  aim: (scene, role) =>
    onProcess(name, scene.isEphemeral && scene.roles.wipeable.includes(role) ? wipeDisk : make).aim(scene, role),
});
