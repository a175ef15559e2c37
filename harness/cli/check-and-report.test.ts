import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, describe, expect, jest, test } from "@jest/globals";
import { jsonLines } from "../checks/testing.js";
import { formatTotals } from "../report/terminal.js";
import { HOLDS, literalRun, LOSES, UNPROVEN } from "../report/testing.js";
import { historyPath, resultPath } from "../runner/run-folder.js";
import { UsageError } from "../support/errors.js";
import { checkCommand } from "./check.js";
import { reportCommand } from "./report.js";

let root;
const at = (name) => join(root, name);
beforeEach(() => void (root = mkdtempSync(join(tmpdir(), "check-"))));
afterEach(() => rmSync(root, { recursive: true }));

async function call(command, ...args) {
  const log = jest.spyOn(process.stdout, "write").mockImplementation(() => true);
  try {
    await command.parseAsync([...args, "--json"], { from: "user" });
    return { exitCode: process.exitCode, ...JSON.parse(log.mock.calls[0][0]) };
  } finally {
    process.exitCode = 0;
    log.mockRestore();
  }
}
const check = (name) => call(checkCommand(), at(name));
const report = (...names) => call(reportCommand(), ...names.map(at), "--out", at("merged"));
const refusal = (promise) =>
  promise.then(
    () => "accepted",
    (error) => error instanceof UsageError && error.message,
  );

test.each([
  [jsonLines(UNPROVEN), { exitCode: 0, outcome: "pass", anomalies: {} }],
  [jsonLines(LOSES), { exitCode: 1, outcome: "fail", anomalies: { "lost-event": ["E3"] } }],
  [jsonLines(LOSES).slice(0, -8), { exitCode: 3, outcome: "inconclusive", anomalies: {} }],
  ["", { exitCode: 3, outcome: "inconclusive", anomalies: {} }],
])("check judges one history (%#)", async (text, expected) => {
  writeFileSync(at("history.jsonl"), text);
  expect(await check("history.jsonl")).toEqual(expected);
});

describe("check on a run folder", () => {
  const id = "kafka/row/safe";
  let run;
  beforeEach(async () => {
    run = await literalRun(at("run"), [
      { id, records: HOLDS },
      { id: "kafka/row/unsafe", records: LOSES, expected: ["lost-event"] },
    ]);
  });
  const rewrite = (fields) => writeFileSync(resultPath(at("run")), JSON.stringify({ ...run, ...fields }));

  test("agrees with an honest result", async () => expect(await check("run")).toEqual({ exitCode: 0, ...run }));

  test.each(["pass", "skipped"])("goes by the history where result.json says %s", async (outcome) => {
    rewrite({ cases: [{ ...run.cases[0], outcome }, run.cases[1]] });
    writeFileSync(historyPath(at("run"), id), jsonLines(LOSES));
    expect(await check("run")).toMatchObject({ exitCode: 1, cases: [{ outcome: "fail" }, { outcome: "pass" }] });
  });

  test.each([
    ["no result.json", () => rmSync(resultPath(at("run")))],
    ["a case that result.json lacks", () => rewrite({ cases: run.cases.slice(0, 1) })],
    ["a missing history", () => rmSync(historyPath(at("run"), id))],
    ["a run that says it was interrupted", () => rewrite({ reason: "interrupted" })],
  ])("is inconclusive with %s", async (_, damage) => {
    damage();
    expect(await check("run")).toMatchObject({ exitCode: 3, outcome: "inconclusive" });
  });

  test("refuses what isn't a run", async () => {
    expect(await refusal(check("run/kafka"))).toContain("is not a run folder");
    rewrite({ cases: [{ ...run.cases[0], id: "../outside" }] });
    expect(await refusal(check("run"))).toContain("is not a folder inside the run");
    rewrite({ format: 2 });
    expect(await refusal(check("run"))).toContain("use a newer brokerproof");
  });
});

describe("report", () => {
  const shard = (name, index, { of = "job", id = `kafka/row/${name}`, records = HOLDS } = {}) =>
    literalRun(at(name), [{ id, records }], {
      shard: { index, count: 2, of },
      versions: { kafka: "4.3.1", [name]: "1" },
    });

  test("merges shards into a run folder that can be judged again, and leaves them as they were", async () => {
    await shard("a", 1);
    await shard("b", 2);
    const before = readFileSync(resultPath(at("a")), "utf8");
    const merged = await report("b", "a");
    expect(merged).toMatchObject({ exitCode: 0, cases: [{ id: "kafka/row/a" }, { id: "kafka/row/b" }] });
    expect(merged.versions).toEqual({ kafka: "4.3.1", a: "1", b: "1" });
    expect(await check("merged")).toEqual(merged);
    expect(readFileSync(resultPath(at("a")), "utf8")).toBe(before);
  });

  test("a missing shard makes the whole inconclusive, and it stays so", async () => {
    await shard("a", 1);
    expect(await report("a")).toMatchObject({ exitCode: 3, reason: "shard 2 of 2 is missing" });
    expect(await check("merged")).toMatchObject({ exitCode: 3 });
  });

  test("a missing shard doesn't hide a failure", async () => {
    await shard("a", 1, { records: LOSES });
    expect(await report("a")).toMatchObject({ exitCode: 1, reason: "shard 2 of 2 is missing" });
  });

  test("a shard that was killed counts as missing, and its histories are shown", async () => {
    await shard("a", 1);
    await shard("b", 2);
    rmSync(resultPath(at("b")));
    expect(await report("a", "b")).toMatchObject({
      exitCode: 3,
      cases: [{ outcome: "pass" }, { outcome: "inconclusive" }],
    });
  });

  test.each([
    ["both hold shard 1/2", () => shard("b", 1)],
    ["both hold kafka/row/a", () => shard("b", 2, { id: "kafka/row/a" })],
    ["different jobs", () => shard("b", 2, { of: "another" })],
    ["is a whole run", () => literalRun(at("b"), [{ id: "kafka/row/b", records: HOLDS }])],
    ["doesn't exist", () => {}],
  ])("refuses, writing nothing: %s", async (message, makeOther) => {
    await shard("a", 1);
    await makeOther();
    expect(await refusal(report("a", "b"))).toContain(message);
    expect(existsSync(at("merged"))).toBe(false);
  });
});

test("a pass keeps its limits when it is merged, and every format leads with them", async () => {
  const limits = ["risks accepted: paused"];
  const narrowed = await literalRun(at("a"), [{ id: "redis/verify/deadlock", records: HOLDS }], { limits });
  await literalRun(at("b"), [{ id: "redis/verify/hot-key", records: HOLDS }]);
  expect(await report("b", "a")).toMatchObject({ exitCode: 0, limits });
  const read = (path) => readFileSync(at(path), "utf8");
  expect(formatTotals(narrowed, at("a")).split("\n")[0]).toContain("1 held; risks accepted: paused");
  expect(read("a/report.html")).toContain("This pass has limits:</b> risks accepted: paused");
  expect(read("merged/report.html")).toContain("2 held; risks accepted: paused</h1>");
  expect(read("merged/summary.md")).toContain("2 held; risks accepted: paused");
});
