import type { Roles } from "../../cluster/cluster.js";
import { follower, leader } from "../../cluster/roles.js";
import type { KafkaCluster } from "./cluster.js";
import { moveReplicasOff } from "./reassignment.js";
import { findCoordinator } from "./requests.js";
import { kafkaUpgrading } from "./upgrade.js";

export const kafkaRoles: Roles<KafkaCluster> = {
  holders: {
    leader,
    follower,
    controller: { find: ({ cluster: { probe } }) => probe.quorumLeader() },
    coordinator: {
      find: async ({ cluster: { probe }, topic }) =>
        probe.nameOf(await probe.askAnyBroker(findCoordinator(topic.group))),
    },
  },
  writer: "leader",
  wipeable: ["leader", "follower", "coordinator"],
  logFile: ({ topic }) => `${topic.name}-0/*.log`,
  isFollowerLink: ({ from, to, purpose }, writer) => purpose === "peer" && from !== writer && to === writer,
  async hasMovedOnFrom({ cluster: { layout, probe }, topic }, node) {
    const others = layout.controllers.filter(({ name }) => name !== node);
    // Without a quorum, nothing moves until it is back.
    if (!layout.zooKeeper && others.length <= layout.controllers.length / 2) return true;
    return (await topic.partitions()).every((partition) => probe.nameOf(partition.leader) !== node);
  },
  upgrading: kafkaUpgrading,
  partitioning: {
    count: async ({ topic }) => (await topic.partitions()).length,
    growTo: ({ topic }, count) => topic.growTo(count),
  },
  moveOff: moveReplicasOff,
};
