// The commands besides `run` that bring clients of their own. `npm run test:docker` gives them an engine.
import { afterAll, expect, test } from "@jest/globals";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startBrokerproof } from "../../harness/cli/testing.js";
import { packagePath } from "../../harness/support/package.js";

const scratch = mkdtempSync(join(tmpdir(), "brokerproof-commands-"));
afterAll(() => rmSync(scratch, { recursive: true }));

async function expectToFind(anomaly, command, args) {
  const flags = ["--runtime", "docker", "--json", "--out", join(scratch, command)];
  const { stdout, stderr } = await startBrokerproof([command, ...flags, ...args], { cwd: packagePath("fixtures") });
  if (!stdout) throw new Error(stderr);
  const { cases } = JSON.parse(stdout);
  const withOutcome = (wanted) => cases.filter(({ outcome }) => outcome === wanted);
  expect(withOutcome("inconclusive").map(({ id, reason }) => `${id}: ${reason}`)).toEqual([]);
  expect(withOutcome("fail").flatMap(({ anomalies }) => Object.keys(anomalies))).toContain(anomaly);
}

test("validate finds the loss under acks=1, on Kafka's Java client", async () => {
  const files = ["configs/kafka/server.properties", "configs/kafka/leader-ack.properties"];
  await expectToFind("lost-event", "validate", [...files, "--require", "no-loss", "--kafka-version", "4.3.1"]);
});

test("verify finds the duplicate of a consumer with no inbox", async () => {
  const database = ["--schema", "consumers/schema.sql", "--effects", "select event_id from payments"];
  const consumer = [process.execPath, "consumers/redis.js", "no-inbox"];
  await expectToFind("duplicate-effect", "verify", [
    "--broker",
    "redis",
    "--window",
    "after-commit",
    ...database,
    "--",
    ...consumer,
  ]);
});
