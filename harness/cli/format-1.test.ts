import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "@jest/globals";
import { packagePath } from "../support/package.js";
import { startBrokerproof } from "./testing.js";

const scratch = mkdtempSync(join(tmpdir(), "format-1-"));
afterAll(() => rmSync(scratch, { recursive: true }));

const released = (...parts) => packagePath("fixtures/format-1", ...parts);
const read = (...parts) => readFileSync(join(...parts), "utf8");
const brokerproof = (...args) => startBrokerproof(args, { cwd: scratch, env: { GITHUB_STEP_SUMMARY: "" } });

describe.each([
  ["run", 0, 3],
  ["validate", 1, 2],
  ["verify", 1, 2],
  ["chaos", 0, 1],
])("the folder of a released %s", (name, exitCode, caseCount) => {
  const stored = JSON.parse(read(released(name, "result.json")));

  /** A summary and a reason are worded afresh, and a later version may add fields. */
  function expectWhole(run) {
    const cases = stored.cases.map(({ summary, reason, ...facts }) => ({
      ...facts,
      ...(summary && { summary: expect.any(String) }),
      ...(reason && { reason: expect.any(String) }),
    }));
    expect(run).toMatchObject({ ...stored, cases });
    expect(run.cases).toHaveLength(caseCount);
    expect(run.cases.map(({ anomalies }) => anomalies)).toEqual(stored.cases.map(({ anomalies }) => anomalies));
  }

  test("opens whole in check", async () => {
    const checked = await brokerproof("check", released(name), "--json");
    expect(checked).toMatchObject({ exitCode, stderr: "" });
    expectWhole(JSON.parse(checked.stdout));
  });

  test("opens whole in report", async () => {
    const reported = await brokerproof("report", released(name), "--out", name);
    expect(reported).toMatchObject({ exitCode, stderr: "" });
    expectWhole(JSON.parse(read(scratch, name, "result.json")));
    const page = read(scratch, name, "report.html");
    for (const { id, anomalies } of stored.cases) {
      expect(read(scratch, name, id, "history.jsonl")).toBe(read(released(name, id, "history.jsonl")));
      for (const text of [id, ...Object.entries(anomalies).flat(2)]) expect(page).toContain(text);
    }
    for (const { title, lines } of stored.sections ?? []) {
      // A verdict is the heading, and has no title above it.
      if (title !== "Verdict") expect(page).toContain(title);
      for (const line of lines) expect(reported.stdout).toContain(line);
    }
  });
});

test.each([
  ["schedule.json", "schedule.json"],
  ["chaos", "chaos/redis/chaos/seed-3/schedule.json"],
])("replay plans all of the released %s", async (path, file) => {
  const { stdout } = await brokerproof("replay", released(path), "--plan", "--json");
  expect(JSON.parse(stdout)).toEqual(JSON.parse(read(released(file))));
});
