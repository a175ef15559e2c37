import type { ProjectConfig } from "brokerproof";

const files = ["server.properties", "producer.properties"];
const deployment = { kafkaVersion: "4.3.1" };

export default {
  validate: { files, ...deployment },
  verify: { broker: "kafka", schema: "schema.sql", command: ["node", "consumer-with-inbox.mjs"] },
  chaos: { config: files, ...deployment, duration: "30m" },
} satisfies ProjectConfig;
