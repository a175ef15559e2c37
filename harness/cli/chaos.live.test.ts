import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "@jest/globals";
import { chooseRuntime } from "../runtime/choose.js";
import { condition, until } from "../support/wait.js";
import { descendants, startBrokerproof, survivorsOf } from "./testing.js";

const { runtime } = await chooseRuntime();
const scratch = mkdtempSync(join(tmpdir(), "brokerproof-chaos "));
afterAll(() => rmSync(scratch, { recursive: true }));

const start = (out, ...args) => startBrokerproof([...args, "--json", "--out", join(scratch, out)]);
const ended = async (process) => {
  const { exitCode, stdout } = await process;
  return { exitCode, ...JSON.parse(stdout) };
};

const NO_FAILOVER = { layout: { nodes: "2", sentinels: "3" }, broker: { "replica-priority": "0" } };

function scheduleFile(name, faults, more) {
  const path = join(scratch, `${name}.json`);
  writeFileSync(
    path,
    JSON.stringify({ format: 1, broker: "redis", durationMs: 0, eventsPerSecond: 20, faults, ...more }),
  );
  return path;
}

test("Ctrl-C in mid-fault heals, drains and judges, but can't pass", async () => {
  const chaos = start("interrupted", "chaos", "--broker=redis", "--seed=1", "--faults=postgres-kill", "--duration=1h");
  const folder = join(scratch, "interrupted/redis/chaos/seed-1");
  const isProven = () => readFileSync(join(folder, "history.jsonl"), "utf8").includes('"phase":"proven"');
  await until(condition("a fault has landed", isProven), { withinMs: 300_000 });
  chaos.kill("SIGINT");
  const result = await ended(chaos);
  const cutShort = { outcome: "inconclusive", reason: expect.stringContaining("cut short") };
  expect(result).toMatchObject({ exitCode: 3, ...cutShort, cases: [{ ...cutShort, ended: true, anomalies: {} }] });
  expect(await startBrokerproof(["check", folder])).toMatchObject({ exitCode: 3 });
  const [{ counts, chaos: played }] = result.cases;
  expect(counts.effects).toBe(counts.acknowledged);
  expect(played.faults.length).toBeLessThan(played.scheduled);
  expect(JSON.parse(readFileSync(join(folder, "schedule.json"), "utf8")).faults).toHaveLength(played.faults.length);
});

test("a second Ctrl-C only cleans up", async () => {
  const stuck = scheduleFile("slow", [{ kind: "disk-wipe", role: "primary", atMs: 0, forMs: 100 }], {
    config: NO_FAILOVER,
  });
  const replay = start("left", "replay", stuck);
  const history = () => readFileSync(join(scratch, "left/redis/replay/run-1/history.jsonl"), "utf8");
  await until(
    condition("the fault has landed", () => history().includes('"phase":"proven"')),
    { withinMs: 300_000 },
  );
  const family = descendants(replay.pid);
  // Signals that come close together count as one, since npm passes on the terminal's.
  await until(condition("it has left", () => !replay.kill("SIGINT")));
  expect(await replay).toMatchObject({ exitCode: 3, stdout: "" });
  expect(family.length).toBeGreaterThan(runtime.name === "local" ? 5 : 1);
  await until(condition("every process has ended", () => survivorsOf(family).length === 0));
});

test("a cluster that can't fail over is a no-recovery, and a fault on a node that is down is a miss", async () => {
  const wipe = { kind: "disk-wipe", role: "primary", atMs: 0, forMs: 100 };
  const path = scheduleFile("stuck", [wipe, { ...wipe, kind: "pause" }], { config: NO_FAILOVER, recoveryMs: 3000 });
  expect(await ended(start("stuck", "replay", path))).toMatchObject({
    exitCode: 1,
    cases: [
      {
        reason: "no-recovery: after healing, waited in vain until the broker has moved on from redis-1",
        chaos: { faults: [{ landed: true }, { landed: false, evidence: "another fault already has redis-1" }] },
      },
    ],
  });
});

// Servers in containers are not among the processes of the harness.
(runtime.name === "local" ? test : test.skip).each(["toxiproxy-serve", "redis-server"])(
  "%s killed from outside during a recovery is no failure",
  async (victim) => {
    const stuck = scheduleFile(victim, [{ kind: "disk-wipe", role: "primary", atMs: 0, forMs: 100 }], {
      config: NO_FAILOVER,
    });
    const replay = start(victim, "replay", stuck);
    const history = () => readFileSync(join(scratch, victim, "redis/replay/run-1/history.jsonl"), "utf8");
    await until(
      condition("it waits for a failover", () => /"phase":"proven"[^]*"during"/.test(history())),
      { withinMs: 300_000 },
    );
    for (const { pid, name } of descendants(replay.pid)) if (name === victim) process.kill(Number(pid), "SIGKILL");
    expect(await ended(replay)).toMatchObject({
      exitCode: 3,
      cases: [{ reason: expect.stringContaining("exited by SIGKILL") }],
    });
  },
);

test("a loss shrinks to the fault that caused it, and the file that results replays it", async () => {
  const faults = [
    { kind: "disk-wipe", role: "primary", atMs: 0, forMs: 500 },
    { kind: "postgres-pause", role: "postgres", atMs: 100, forMs: 500 },
  ];
  const path = scheduleFile("loses", faults, { config: { layout: { nodes: "1" } } });
  const { shrink } = await ended(start("shrunk", "shrink", path, "--runs=1", "--tries=1"));
  expect(shrink).toMatchObject({ finding: "lost-event", from: 2, to: 1, reproduced: 1, runs: 1, isMinimal: true });
  expect(await ended(start("replayed", "replay", shrink.path))).toMatchObject({
    exitCode: 1,
    cases: [{ reason: expect.stringMatching(/^unexpected lost-event;/), chaos: { faults: [{ kind: "disk-wipe" }] } }],
  });
});

test("a config in doubt never reads as a pass, and a pass names its limits", async () => {
  const config = join(scratch, "redis.conf");
  writeFileSync(config, "appendonly yes\nappendfsync always\n");
  const run = (out, ...args) => startBrokerproof([...args, "--out", join(scratch, out)]);
  const chaos = ["chaos", "--config", config, "--nodes=1", "--seed=1", "--faults=worker-crash", "--duration=6s"];

  const doubted = await run("doubted", ...chaos);
  expect(doubted.stderr).toMatch(/^This run can fail but can't pass.*\n.*--accept nodes/);
  for (const { exitCode, stdout } of [doubted, await startBrokerproof(["check", join(scratch, "doubted")])]) {
    expect({ exitCode, stdout }).toEqual({
      exitCode: 3,
      stdout: expect.stringMatching(/^HELD redis.*clear the config/),
    });
    expect(stdout).not.toContain("PASS");
  }
  expect((await run("accepted", ...chaos, "--accept=nodes")).stdout).toMatch(
    /^PASS 1 case: 1 held; --faults left out \d+ of the \d+ usual kinds; risks accepted: nodes \(/m,
  );
  expect((await run("own", "replay", join(scratch, "doubted"))).stdout).toContain(
    "PASS 1 case: 1 held; on the schedule's own settings, since no --config was given (",
  );
});
