import { SUBSCRIPTION } from "../../clients/pulsar-client/connection.js";
import { needing, type TopicOn } from "../../cluster/cluster.js";
import { CLIENT } from "../../runtime/topology.js";
import type { VerifyTarget } from "../verify-target.js";
import type { PulsarCluster } from "./cluster.js";
import { pulsar } from "./plan.js";

/** A Pulsar session is a connection, and what a consumer has not acknowledged goes out again when it closes. */
async function closeConnections({ cluster }: TopicOn<PulsarCluster>): Promise<void> {
  for (const link of cluster.deployment.links({ from: CLIENT })) await (await link.cut()).lift();
}

export const pulsarTarget: VerifyTarget<PulsarCluster> = {
  plan: needing(pulsar(), "tap"),
  clustersPerCore: 1.5,
  isSlowToRead: true,
  confirms: /^ACK$/,
  isStep: (type) => /^(SEND|ACK|END_TXN)$/.test(type),
  addressOf: ({ topic: { address } }) => ({ url: address.serviceUrl, topic: address.topic, group: SUBSCRIPTION }),
  producerOf: ({ topic }) => ({ ...topic.producer(), options: { address: topic.directAddress } }),
  brokerNode: ({ topic }) => topic.owner(),
  endSessions: closeConnections,
  skipAll: ({ topic }) => topic.first.call("POST", `subscription/${SUBSCRIPTION}/skip_all`),
  redelivery: { hurry: closeConnections, afterMs: 1500 },
  membersInDebt: async ({ topic }) =>
    (await topic.subscriptions()).flatMap(({ consumers }) => consumers).filter((each) => each.unackedMessages > 0)
      .length,
  async whyOneAtATime({ topic }) {
    const type = (await topic.subscriptions())[0]?.type ?? "";
    return ["Exclusive", "Failover", "Key_Shared"].includes(type)
      ? `its ${type} subscription gives a key to one instance at a time`
      : undefined;
  },
};
