import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "@jest/globals";
import { chooseRuntime } from "../runtime/choose.js";
import { condition, until } from "../support/wait.js";
import { descendants, startBrokerproof, survivorsOf } from "./testing.js";

const { runtime } = await chooseRuntime();
const scratch = mkdtempSync(join(tmpdir(), "brokerproof-cli é "));
afterAll(() => rmSync(scratch, { recursive: true }));

const brokerproof = (...args) => startBrokerproof(args);

/** Starts a case, and returns once its worker is frozen: the moment with the most to clean up. */
async function startAndCatchMidFault(name) {
  const out = join(scratch, name);
  const harness = brokerproof("run", "redis/worker-crash/slow-worker-inbox", "--jobs=1", "--out", out, "--json");
  const family = await until(
    condition("a worker is frozen", () => {
      const found = descendants(harness.pid);
      return found.some(({ state }) => state === "T") && found;
    }),
    { withinMs: 300_000 },
  );
  // The reaper and the worker, and the servers unless an engine runs them.
  expect(family.length).toBeGreaterThanOrEqual(runtime.name === "local" ? 6 : 2);
  const untilAllGone = () => until(condition("every process has ended", () => survivorsOf(family).length === 0));
  return { harness, out, untilAllGone };
}

test("a run that passes prints its result alone, leaves no process, and can be judged again", async () => {
  const { harness, out, untilAllGone } = await startAndCatchMidFault("pass");
  const { exitCode, stdout } = await harness;
  await untilAllGone();
  expect(exitCode).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({
    format: 1,
    outcome: "pass",
    runtime: runtime.name,
    versions: { redis: expect.stringMatching(/^\d+\./), postgres: expect.stringMatching(/^\d+\./) },
    cases: [
      { expected: [], anomalies: {}, counts: { sent: 2, delivered: 3, effects: 2 } },
      { id: "redis/worker-crash/slow-worker", outcome: "pass" },
    ],
  });
  expect(existsSync(join(out, "redis/worker-crash/slow-worker-inbox/logs/redis-1.log"))).toBe(true);
  expect((await brokerproof("check", out)).exitCode).toBe(0);
});

test("Ctrl-C gives an inconclusive result and leaves no process", async () => {
  const { harness, untilAllGone } = await startAndCatchMidFault("interrupted");
  harness.kill("SIGINT");
  const { exitCode, stdout } = await harness;
  await untilAllGone();
  expect(exitCode).toBe(3);
  const interrupted = { outcome: "inconclusive", reason: "the run was interrupted" };
  expect(JSON.parse(stdout)).toMatchObject({
    reason: expect.stringContaining("cut short"),
    cases: [interrupted, interrupted],
  });
});

test.each([
  [["run", "redis/reply-lots"], "redis/reply-lost"],
  [["run", "worker-crash/inbox"], "/worker-crash/inbox"],
  [["run", "--shard", "3/2"], "I from 1 to N"],
  [["run", "--runtime", "vm"], "local, docker"],
  [["rnu"], "run"],
])("%j is refused with exit code 2", async (args, hint) => {
  const { exitCode, stdout, stderr } = await brokerproof(...args);
  expect({ exitCode, stdout }).toEqual({ exitCode: 2, stdout: "" });
  expect(stderr).toContain(hint);
});
