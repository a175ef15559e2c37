import type { Cluster } from "../cluster/cluster.js";
import { condition } from "../support/wait.js";
import { wipeDisk } from "./disk-wipe.js";
import { Missed, type Fault } from "./fault.js";
import type { FaultKind } from "./kind.js";
import { losingData } from "./losing-data.js";

/** Every node of the zone dies at once, with its disk. Healing starts them with nothing. `members` replaces the plan's. */
export function loseZone(cluster: Cluster, zone: string, members?: readonly string[]): Fault {
  const nodes = cluster.deployment.nodes.filter(({ name, spec }) => members?.includes(name) ?? spec.zone === zone);
  const wipes = nodes.map(({ name }) => wipeDisk(cluster, name));
  const target = nodes.map(({ name }) => name).join(", ");
  return {
    name: "zone-loss",
    target,
    async inject() {
      if (nodes.length === 0) {
        const zones = new Set(cluster.deployment.nodes.flatMap(({ spec }) => spec.zone ?? []));
        throw new Missed(`no node is in zone ${JSON.stringify(zone)}; the zones are ${JSON.stringify([...zones])}`);
      }
      await Promise.all(wipes.map((wipe) => wipe.inject()));
    },
    landed: condition(`zone ${zone} is gone, with the disks of ${target}`, async () =>
      (await Promise.all(wipes.map(({ landed }) => Promise.resolve(landed.holds())))).every(Boolean),
    ),
    async heal() {
      await Promise.all(wipes.map((wipe) => wipe.heal()));
    },
  };
}

/** The zone of the node that has the role. */
export const zoneLossKind: FaultKind = {
  name: "zone-loss",
  group: "disk",
  isOptIn: true,
  ...losingData("whole disk", (node, { cluster }) => loseZone(cluster, cluster.deployment.node(node).spec.zone ?? "")),
};
