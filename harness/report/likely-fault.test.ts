import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "@jest/globals";
import { evidenceIn } from "../chaos/evidence.js";
import { historyPath } from "../runner/run-folder.js";
import { commandsOf, commandsOfRun } from "./commands.js";
import { damageByEpisode, faultInWords } from "./likely-fault.js";
import { literalRun, lostInChaos } from "./testing.js";

const folder = mkdtempSync(join(tmpdir(), "likely fault-"));
afterAll(() => rmSync(folder, { recursive: true }));

let run, lost;
beforeAll(async () => {
  run = await literalRun(folder, [lostInChaos(folder)], { command: "chaos" });
  [lost] = run.cases;
});
const likely = (fields) => faultInWords({ ...lost, ...fields })[1];

test("damage is grouped by the episode in which its events were sent, for the reader and for shrink", async () => {
  expect(damageByEpisode(lost)).toEqual([
    { episode: 1, damage: "2 lost-event", faults: "#1 pause of replica (redis-2)" },
    { episode: 2, damage: "1 lost-event", faults: expect.stringMatching(/^#3 postgres-kill, #4 .*, #5 /) },
  ]);
  expect((await evidenceIn(historyPath(folder, lost.id))).suspects("lost-event")).toEqual([0, 1]);
});

test("a loss is put down to the last episode that lost events, and to no fault of Postgres", () => {
  expect(likely()).toBe(
    "#4 partition of followers (peers->redis-1) with #5 disk-wipe of primary (redis-1), in episode 2, from 17.0 s",
  );
});

test("other damage is put down to the episode with the most, and what is tolerated to none", () => {
  const damage = [
    { episode: 1, anomaly: "duplicate-effect", events: 2 },
    { episode: 2, anomaly: "duplicate-effect", events: 1 },
    { episode: 2, anomaly: "duplicate-event", events: 9 },
  ];
  const anomalies = { "duplicate-event": ["E3"], "duplicate-effect": ["E1"] };
  expect(likely({ anomalies, tolerated: { "duplicate-event": "" }, chaos: { ...lost.chaos, damage } })).toMatch(
    /^#1 pause of replica \(redis-2\), in episode 1,/,
  );
});

test("a cluster that never came back is put down to the last episode, and a false claim or a pass to none", () => {
  expect(likely({ anomalies: {}, reason: "no-recovery: no leader" })).toMatch(/^#3 postgres-kill with #4 .* #5 /);
  expect(likely({ anomalies: {}, reason: 'the claim "a" is false' })).toBe("");
  expect(likely({ outcome: "pass" })).toBe("");
});

test("a schedule's commands name the folder where the run is now", () => {
  const lines = (commands) => commands.map(({ label, words }) => `${label}: ${words.join("")}`);
  expect(lines(commandsOf(lost, "my runs"))).toEqual([
    "Replay: npx brokerproof replay 'my runs'/redis/chaos/seed-1/schedule.json --runtime local",
    "Shrink: npx brokerproof shrink 'my runs'/redis/chaos/seed-1/schedule.json --runtime local",
  ]);
  expect(lines(commandsOfRun({ ...run, shrink: {} }, "out"))).toEqual([
    "Replay: npx brokerproof replay out/schedule.json --runtime local",
  ]);
});

test.each(["summary.md", "junit.xml", "report.html"])("%s holds no path of the machine that wrote it", (name) => {
  const text = readFileSync(join(folder, name), "utf8");
  expect(text).not.toContain(folder);
  expect(text).toMatch(/replay (<span.*?>)?RUN_FOLDER/);
});
