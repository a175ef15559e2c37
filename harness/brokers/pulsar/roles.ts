import type { Roles, TopicOn } from "../../cluster/cluster.js";
import { follower, leader } from "../../cluster/roles.js";
import { Missed } from "../../faults/fault.js";
import type { PulsarCluster } from "./cluster.js";
import { decommissionBookie } from "./decommission.js";
import { PEERS } from "./topology.js";

export const owner = { find: ({ topic }: TopicOn<PulsarCluster>) => topic.owner() };

export const zooKeeperLeader = { find: ({ cluster }: TopicOn<PulsarCluster>) => cluster.probe.zooKeeper.leader() };

export const pulsarRoles: Roles<PulsarCluster> = {
  holders: {
    bookie: leader,
    "other-bookie": follower,
    owner,
    // A lone one has the role even while it is down.
    zookeeper: {
      find: async (on) => (await zooKeeperLeader.find(on)) ?? on.cluster.probe.zooKeeper.members[0].name,
    },
  },
  writer: "bookie",
  wipeable: ["bookie", "other-bookie"],
  logFile: () => "journal/*.txn",
  isFollowerLink: ({ from, to }, writer) => from === PEERS && to !== writer,
  // A node whose ZooKeeper session has expired may halt rather than register again.
  haltsAfter({ cluster: { probe } }, { kind, role }) {
    const silencesNode = role !== "followers" && (kind === "pause" || kind === "partition");
    const { bookies, brokers } = probe.region;
    return role === "zookeeper" || silencesNode ? [...bookies, ...brokers].map(({ name }) => name) : [];
  },
  async repairsDisks({ cluster: { probe } }) {
    const ids = await probe.ledgerIds();
    return probe.region.autoRecovery && probe.region.bookies.length > 2 && (await probe.repairable(ids)).length > 0;
  },
  keepsHoles: true,
  // Starting an empty bookie then waits for auto-recovery to copy its ledgers elsewhere.
  hasMovedOnFrom: async ({ topic }, bookie) => !(await topic.inSync()).includes(bookie),
  partitioning: {
    count: ({ topic }) => topic.partitionCount(),
    async growTo({ topic }, count) {
      if (topic.partitions.length === 1) throw new Missed("the topic is not a partitioned one");
      await topic.growTo(count);
    },
  },
  moveOff: decommissionBookie,
};
