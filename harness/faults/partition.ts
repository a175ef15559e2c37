import type { Cluster } from "../cluster/cluster.js";
import type { Link } from "../runtime/link.js";
import { CLIENT } from "../runtime/topology.js";
import type { Fault } from "./fault.js";
import { onLinks, onLinksOfNode, type FaultKind } from "./kind.js";
import { linkFault, linksToHit } from "./on-links.js";

const cutAs = (name: string, links: readonly Link[]): Fault =>
  linkFault(name, links, "has closed the links and refuses connections", (link) => [link.cut()]);

/** Closes these links, which should cover both ways between the two sides. */
export const partition = (links: readonly Link[]): Fault => cutAs("partition", links);

/** The node and its peers can't dial each other; clients still reach it. */
export const isolate = (cluster: Cluster, node: string): Fault => ({
  ...partition(linksToHit(cluster, ({ from, to }) => from !== CLIENT && from !== to && [from, to].includes(node))),
  target: node,
});

/** Its peers can't dial the node, though it can dial them. */
export const partitionOneWay = (cluster: Cluster, node: string): Fault =>
  cutAs(
    "one-way-partition",
    linksToHit(cluster, ({ from, to }) => from !== CLIENT && from !== node && to === node),
  );

export const partitionKind: FaultKind = {
  name: "partition",
  group: "node",
  moreRoles: ["followers"],
  drawnFor: ["first-of-two"],
  aim: (scene, role) =>
    (role === "followers" ? onLinks("partition", partition) : onLinksOfNode("partition", isolate)).aim(scene, role),
};

export const oneWayPartitionKind = onLinksOfNode("one-way-partition", partitionOneWay);
