import type { Roles, TopicOn } from "../../cluster/cluster.js";
import { follower, leader } from "../../cluster/roles.js";
import { CLIENT } from "../../runtime/topology.js";
import type { RedisCluster } from "./cluster.js";

/** The one that clients ask first. Sentinels have no standing leader. */
export const firstSentinel = {
  find: ({ cluster }: TopicOn<RedisCluster>) => Promise.resolve(cluster.deployment.layout.sentinels[0]?.name),
};

export const redisRoles: Roles<RedisCluster> = {
  holders: {
    primary: leader,
    replica: follower,
    sentinel: firstSentinel,
  },
  writer: "primary",
  wipeable: ["primary", "replica"],
  logFile: () => "*.incr.aof",
  isFollowerLink: ({ from, to }, writer) => from !== CLIENT && to === writer,
  hasMovedOnFrom: async ({ cluster, topic }, node) =>
    cluster.deployment.layout.sentinels.length === 0 || (await topic.leader()) !== node,
  upgrading: {
    async versionOf({ cluster }, node) {
      const { valkey, redis = "unknown" } = await cluster.probe.versions(node);
      return valkey ?? redis;
    },
  },
};
