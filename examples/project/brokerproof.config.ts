import type { ProjectConfig } from "brokerproof";

const deployment = { nodes: 1, accept: ["nodes"] };

export default {
  validate: { files: ["redis.conf"], require: ["no-loss"], ...deployment },
  verify: { broker: "redis", schema: "schema.sql", command: ["node", "consumer.mjs"] },
  chaos: { config: ["redis.conf"], duration: "30m", ...deployment },
} satisfies ProjectConfig;
