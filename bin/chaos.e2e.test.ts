import { expect, test } from "@jest/globals";
import { startBrokerproof } from "../harness/cli/testing.js";

// This is the opening episode: cut the followers, write, wipe the leader, with faults on the workers or Postgres.
const SHORT_RUN = ["--seed", "2", "--duration", "10s", "--rate", "20"];

test.each(["redis", "kafka", "pulsar"])("a short seeded chaos run passes on %s", async (broker) => {
  const { failed, message, stdout } = await startBrokerproof(["chaos", "--broker", broker, ...SHORT_RUN]);
  if (failed) throw new Error(message);
  expect(stdout).toContain(`PASS ${broker}/chaos/seed-2`);
});
