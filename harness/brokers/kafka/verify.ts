import { needing } from "../../cluster/cluster.js";
import { LOOPBACK } from "../../runtime/topology.js";
import type { VerifyTarget } from "../verify-target.js";
import type { KafkaCluster } from "./cluster.js";
import { consumerGroupMembers } from "./consumer-group.js";
import { kafka } from "./plan.js";
import { commitOffset, describeGroup, leaveGroup } from "./requests.js";

/** Under the newer group protocol a member learns of a change at its next heartbeat, whose pace the broker sets. */
const QUICK_HEARTBEATS = {
  "group.consumer.heartbeat.interval.ms": "500",
  "group.consumer.min.heartbeat.interval.ms": "500",
};

export const kafkaTarget: VerifyTarget<KafkaCluster> = {
  plan: needing(kafka({ config: QUICK_HEARTBEATS }), "tap"),
  clustersPerCore: 2,
  twoPartitions: { partitions: 2 },
  redeliversInOrder: true,
  confirms: /^(Txn)?OffsetCommit$/,
  isStep: (type) => /^(Produce|(Txn)?OffsetCommit|EndTxn)$/.test(type),
  beside: ({ group, settings }) => ({ ...settings, group }),
  addressOf: ({ topic }) => ({ url: topic.address.brokers.join(), topic: topic.name, group: topic.group }),
  producerOf({ topic }) {
    const spec = topic.producer({ batching: true });
    const brokers = topic.probe.layout.brokers.map(({ broker }) => `${LOOPBACK}:${broker.probePort}`);
    return { ...spec, options: { ...(spec.options as object), address: { ...topic.address, brokers } } };
  },
  // With an offset committed, a consumer starts at the beginning whatever its auto.offset.reset.
  prepare: (_, topics) => Promise.all(topics.map((topic) => topic.rewind())),
  brokerNode: ({ topic }) => topic.leader(),
  async endSessions({ topic: { probe, group } }) {
    const { state, members } = await probe.askCoordinator(group, describeGroup(group));
    const ids =
      state === "Dead"
        ? await probe.askCoordinator(group, consumerGroupMembers(group))
        : members.map(({ memberId }) => memberId);
    for (const id of ids) await probe.askCoordinator(group, leaveGroup(group, id));
  },
  async skipAll({ topic }) {
    const { probe, group } = topic;
    for (const partition of await topic.partitions()) {
      await probe.askCoordinator(group, commitOffset(group, partition, await probe.offset(partition, "logEnd")));
    }
  },
};
