import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, describe, expect, test } from "@jest/globals";
import { claim, healthy, history, jsonLines, provenFault, unended } from "../checks/testing.js";
import { mergeRuns, readParts } from "../report/merge.js";
import { formatTotals } from "../report/terminal.js";
import { HOLDS, literalRun, LOSES, UNPROVEN } from "../report/testing.js";
import { rejudgeRun } from "./rejudge.js";
import { historyPath, resultPath, runLogPath } from "./run-folder.js";
import { writeRunLog } from "./run-log.js";

let root;
beforeEach(() => void (root = mkdtempSync(join(tmpdir(), "rejudge-"))));
afterEach(() => rmSync(root, { recursive: true }));

const id = "redis/row/safe";
const merged = async (...folders) => mergeRuns(await readParts(folders));

describe("a case that held", () => {
  const safe = { id, records: HOLDS, twin: "redis/row/twin" };
  const twin = (fields) => ({ id: safe.twin, expected: ["lost-event"], ...fields });
  const staysDown = unended(healthy("E1", "0"), provenFault, { type: "no-recovery", reason: "no leader" });

  test.each([
    ["pass", "showed its damage", { records: LOSES }],
    ["pass", "showed other damage", { records: LOSES, expected: ["duplicate-effect"] }],
    ["pass", "stayed down, as expected", { records: staysDown, expected: ["no-recovery"] }],
    ["pass", "is a config that lost events", { records: LOSES, expected: [] }],
    ["pass", "is a config that broke a claim", { records: history(provenFault, claim("c", false)), expected: [] }],
    ["inconclusive", "showed no damage", { records: HOLDS }],
    ["inconclusive", "is a config that held", { records: HOLDS, expected: [] }],
    ["inconclusive", "was inconclusive", { records: UNPROVEN }],
    ["inconclusive", "was skipped", { records: UNPROVEN, outcome: "skipped" }],
  ])("is %s if its twin %s", async (outcome, _, fields) => {
    await literalRun(root, [safe, twin(fields)]);
    expect((await rejudgeRun(root)).cases[0].outcome).toBe(outcome);
  });

  const pausing = (records) => records.map((own) => (own.type === "fault" ? { ...own, name: "pause" } : own));

  test("is inconclusive if its twin met only another fault", async () => {
    const stored = await literalRun(root, [{ ...safe, records: pausing(HOLDS) }, twin({ records: LOSES })]);
    expect(stored.outcome).toBe("inconclusive");
    expect((await rejudgeRun(root)).cases[0]).toMatchObject({
      outcome: "inconclusive",
      reason: expect.stringContaining("met other faults (kill) than it did (pause)"),
    });
  });

  test.each([
    [
      "shares one of its faults",
      { records: history(healthy("E1", "0"), provenFault, pausing(provenFault), healthy("E2", "1")) },
      {},
    ],
    ["is the config that it changes", { records: pausing(HOLDS) }, { expected: [] }],
  ])("passes if its twin %s", async (_, own, fields) => {
    await literalRun(root, [{ ...safe, ...own }, twin({ records: LOSES, ...fields })]);
    expect((await rejudgeRun(root)).cases[0].outcome).toBe("pass");
  });

  test.each([
    ["pass", LOSES],
    ["inconclusive", HOLDS],
  ])("with two twins is %s by what the second showed", async (outcome, records) => {
    const second = twin({ id: "redis/row/second", records });
    await literalRun(root, [{ ...safe, moreTwins: [second.id] }, twin({ records: LOSES }), second]);
    expect((await rejudgeRun(root)).cases[0].outcome).toBe(outcome);
  });

  test("doesn't pass a merged run in which its twin, from another part, was skipped", async () => {
    await literalRun(join(root, "a"), [safe]);
    await literalRun(join(root, "b"), [
      { id: "redis/row/other", records: HOLDS },
      twin({ records: UNPROVEN, outcome: "skipped" }),
    ]);
    expect((await merged(join(root, "a"), join(root, "b"))).outcome).toBe("inconclusive");
  });
});

describe.each(["validate", "verify", "chaos", "replay", "shrink"])("what %s stored", (command) => {
  test.each(["fail", "inconclusive"])("as a case's %s stands, though the history holds", async (outcome) => {
    await literalRun(root, [{ id, records: HOLDS, outcome, reason: "it knew more" }], { command });
    const stands = { outcome, cases: [{ outcome, reason: "it knew more" }] };
    expect(await rejudgeRun(root)).toMatchObject(stands);
    expect(await merged(root)).toMatchObject(stands);
  });

  test.each(["fail", "inconclusive"])("as the run's %s stands, though every case passed", async (outcome) => {
    await literalRun(root, [{ id, records: HOLDS }], { command, outcome });
    expect((await rejudgeRun(root)).outcome).toBe(outcome);
    expect((await merged(root)).outcome).not.toBe("pass");
  });
});

test("every report says that a run was cut short, and its history alone is enough for that", async () => {
  const records = history(healthy("E1", "0"), provenFault, { type: "interrupted" }, healthy("E2", "1"));
  const run = await literalRun(root, [{ id, records }], { command: "chaos" });
  const files = ["result.json", "report.html", "junit.xml", "summary.md"].map((name) => join(root, name));
  for (const text of [formatTotals(run, root), ...files.map((path) => readFileSync(path, "utf8"))]) {
    expect(text).toContain("the run was cut short");
  }
  const cases = [{ ...run.cases[0], outcome: "pass", reason: undefined }];
  writeFileSync(resultPath(root), JSON.stringify({ ...run, outcome: "pass", cases }));
  expect(await rejudgeRun(root)).toMatchObject({ outcome: "inconclusive", cases: [{ reason: run.cases[0].reason }] });
});

describe("a folder whose histories say what was expected", () => {
  const expecting = (fields, [start, ...rest]) => [
    start,
    { type: "expectation", t: 0, expected: [], ...fields },
    ...rest,
  ];

  /** `stored` is what result.json claims of the case. */
  async function rejudged(records, stored, { reason, ids = [id] } = {}) {
    await literalRun(root, [{ id, records, ...stored }], { command: "validate", outcome: stored.outcome });
    writeRunLog(root, { cases: ids.map((each) => ({ id: each })), reason });
    const withResult = (await rejudgeRun(root)).outcome;
    rmSync(resultPath(root));
    expect((await rejudgeRun(root)).outcome).toBe(withResult);
    return withResult;
  }

  test.each([
    ["fail", expecting({}, LOSES), { outcome: "pass", expected: ["lost-event"] }],
    ["fail", expecting({}, LOSES), { outcome: "skipped", tolerated: { "lost-event": "why" } }],
    ["inconclusive", expecting({}, UNPROVEN), { outcome: "pass", loadIsFault: true }],
    ["inconclusive", expecting({ twin: "redis/row/absent" }, HOLDS), { outcome: "pass" }],
    ["inconclusive", expecting({ moreTwins: ["redis/row/absent"] }, HOLDS), { outcome: "pass" }],
    ["inconclusive", expecting({ id: "redis/row/other" }, HOLDS), { outcome: "pass" }],
    ["pass", expecting({ expected: ["lost-event"] }, LOSES), { outcome: "fail" }],
    ["pass", expecting({}, HOLDS), { outcome: "inconclusive" }],
  ])("is %s whatever result.json says, and without it (%#)", async (outcome, records, stored) => {
    expect(await rejudged(records, stored)).toBe(outcome);
  });

  test.each([[{ reason: "the config is in doubt" }], [{ ids: [id, "redis/row/missing"] }], [{ ids: [] }]])(
    "can't pass if run.jsonl has %j",
    async (log) => expect(await rejudged(expecting({}, HOLDS), { outcome: "pass" }, log)).toBe("inconclusive"),
  );

  test("loses the command's conclusions once an outcome differs", async () => {
    await literalRun(root, [{ id, records: expecting({}, HOLDS) }], {
      sections: [{ title: "Verdict", lines: ["PASS"] }],
    });
    expect((await rejudgeRun(root)).sections).toHaveLength(1);
    rmSync(historyPath(root, id));
    expect((await rejudgeRun(root)).sections).toBeUndefined();
  });

  test("is still one shard of its job without result.json", async () => {
    await literalRun(root, [{ id, records: expecting({}, HOLDS) }]);
    writeFileSync(
      runLogPath(root),
      jsonLines(history({ type: "shard", index: 1, count: 2, of: "job" }, { type: "case", id })),
    );
    rmSync(resultPath(root));
    expect(await merged(root)).toMatchObject({ outcome: "inconclusive", reason: "shard 2 of 2 is missing" });
  });

  test("is refused if a doubt has lost its reason", async () => {
    writeFileSync(runLogPath(root), jsonLines(history({ type: "doubt", reason: "" })));
    await expect(rejudgeRun(root)).rejects.toThrow('line 2 is not a valid "doubt"');
  });

  test("can't pass if run.jsonl stops before its end", async () => {
    await literalRun(root, [{ id, records: expecting({}, HOLDS) }]);
    writeFileSync(runLogPath(root), jsonLines(unended({ type: "case", id })));
    expect(await rejudgeRun(root)).toMatchObject({ outcome: "inconclusive", reason: "the run never finished" });
  });
});

test("a failure keeps its command's own words only while its history shows the same damage", async () => {
  const records = history(healthy("E1", "0"), provenFault, healthy("E2", "1"), { type: "effect", event: "E2" });
  const expectation = { type: "expectation", t: 0, expected: [] };
  const reason = "duplicate-effect (E2) after a crash\nUsual fix: an inbox";
  const literal = { id, records: records.toSpliced(1, 0, expectation), reason };
  await literalRun(root, [literal], { command: "verify" });
  expect((await rejudgeRun(root)).cases[0].reason).toBe(reason);
  await literalRun(root, [{ ...literal, anomalies: { "missing-effect": ["E1"] } }], { command: "verify" });
  expect((await rejudgeRun(root)).cases[0].reason).toBe("unexpected duplicate-effect");
});
