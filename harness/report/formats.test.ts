import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { afterAll, beforeAll, describe, expect, test } from "@jest/globals";
import Ajv from "ajv/dist/2020.js";
import { SaxesParser } from "saxes";
import { ack, history, provenFault, send } from "../checks/testing.js";
import { historyPath } from "../runner/run-folder.js";
import { packagePath } from "../support/package.js";
import { printable } from "../support/words.js";
import { junitReport } from "./junit.js";
import { markdownText } from "./markdown.js";
import { matrixDoc } from "./matrix-doc.js";
import { matrixOf } from "./matrix.js";
import { publishedSchemas } from "./schemas.js";
import { formatCase, formatEntry, formatTotals } from "./terminal.js";
import { AWKWARD, awkwardCase, HOLDS, literalRun, LOSES, UNPROVEN } from "./testing.js";
import { writeReports } from "./write.js";

const root = mkdtempSync(join(tmpdir(), "formats-"));
const folder = join(root, "run");
const file = (name, from = folder) => readFileSync(join(from, name), "utf8");
afterAll(() => rmSync(root, { recursive: true }));

let run, safe, unsafe, failed, awkward;
beforeAll(async () => {
  const brokerState = {
    before: { leader: 1, isr: [1, 2], lag: 0 },
    during: { leader: 2, isr: [1, 2], lag: { unknown: "timed out" } },
  };
  run = await literalRun(folder, [
    { id: "kafka/row/safe", records: HOLDS, twin: "kafka/row/unsafe", shows: "Three copies survive", brokerState },
    { id: "kafka/row/unsafe", records: LOSES, expected: ["lost-event"], setting: "acks=1" },
    { id: "redis/row/safe", records: LOSES, twin: "redis/row/unsafe" },
    { id: "redis/other/unproven", records: UNPROVEN },
    { id: "redis/other/power", records: [], outcome: "skipped", reason: "needs root" },
    awkwardCase(),
  ]);
  [safe, unsafe, failed, , , awkward] = run.cases;
});

describe("the terminal", () => {
  const plain = (result) => stripVTControlCharacters(formatCase(result));

  test("shows the counts beside the broker's state, and an unread value as unknown", () => {
    expect(plain(safe)).toMatch(
      /sent +2 │ broker +before +during\n +acknowledged 2 │ leader +1 +2\n.*│ lag +0 +unknown \(timed out\)\n.*unchanged: +isr=\[1, 2\]/,
    );
  });

  test("doesn't count what a history never got to read as 0", () => {
    const stopped = { ...safe, ended: false, counts: { ...safe.counts, stored: 0, effects: 0 } };
    expect(plain(stopped)).toMatch(/stored +not read[^]*effects +not read/);
    expect(plain({ ...stopped, ended: true })).toMatch(/stored +0[^]*effects +0/);
  });

  test("never cuts a long value short of where it changed", () => {
    const progress = (id) => ({ progress: `the group has been delivered everything up to ${id}` });
    const text = plain({
      ...safe,
      brokerState: { before: progress("7-0"), during: progress("7-0"), after: progress("9-0") },
    });
    expect(text).toMatch(/progress before: .* 7-0\n.*progress after: .* 9-0\n/);
  });

  test("blames no setting for a tolerated change in the order of effects, and hides no tolerated loss", () => {
    const tolerating = (name) => plain({ ...safe, anomalies: { [name]: ["E2"] }, tolerated: { [name]: "" } });
    expect(tolerating("reordered-effect")).toMatch(/^PASS \S+ +held; seen but not judged here: reordered-effect\n/);
    expect(tolerating("lost-event")).toMatch(/^PASS \S+ +UNSAFE, though not judged here: lost-event\n/);
  });

  test("calls an unsafe setting unsafe on the line that says its case passed", () => {
    expect(plain(unsafe)).toMatch(/^PASS kafka\/row\/unsafe +UNSAFE, as expected: lost-event\n/);
    expect(plain(unsafe)).toContain("E3 was acknowledged at orders/0 offset 1 but is not in the log");
    expect(plain(safe)).not.toMatch(/unsafe/i);
  });

  test("gives the command that reruns anything unexpected, and lists every skipped case", () => {
    expect(plain(failed)).toMatch(/Rerun: brokerproof run redis\/row\/safe$/);
    expect(plain(safe)).not.toContain("Rerun");
    const totals = stripVTControlCharacters(formatTotals(run, folder));
    expect(totals).toContain("SKIPPED redis/other/power  needs root");
    expect(totals).toContain(
      "FAIL 6 cases: 2 failed, 1 inconclusive, 1 held, 1 showed the damage of an unsafe setting, 1 skipped",
    );
  });

  test("keeps the broker's state for what went wrong, or for a request", () => {
    const entry = (result, detail) => stripVTControlCharacters(formatEntry(result, detail));
    expect(entry(safe, "outcome")).toBe("PASS kafka/row/safe  held");
    expect(entry(unsafe, "story")).toMatch(/^PASS .*\n {2}Setting: acks=1\n {2}What happened: E3 .*$/);
    expect(entry(safe, "evidence")).toContain("│ leader");
    expect(entry({ ...failed, brokerState: safe.brokerState }, "outcome")).toContain("│ leader");
  });

  test("closes with the verdict, then each failure with its fault and command", () => {
    expect(stripVTControlCharacters(formatTotals(run, folder))).toMatch(
      /^FAIL 6 cases.*\n\nFAIL redis\/row\/safe .*\n.*E3 was .*\n {2}Fault: kill on kafka-1\n {2}Rerun: brokerproof run /,
    );
  });

  test("closes a validate with its own verdict, its change and one command", () => {
    const verdict = "FAIL no-loss on Redis";
    const sections = [
      { title: "Verdict", lines: [verdict] },
      { title: "Smallest change", lines: ["In redis.conf"] },
    ];
    expect(stripVTControlCharacters(formatTotals({ ...run, sections, validation: { verdict } }, "out"))).toBe(
      `${verdict} (1.5 s)\n\nSmallest change\n  In redis.conf\n\nRerun: ${failed.rerun}\nReport: out/report.html`,
    );
  });

  test("doesn't count a service's deliveries, which nobody saw, as 0", () => {
    const unseen = { ...safe, counts: { ...safe.counts, delivered: 0 } };
    expect(plain({ ...unseen, id: "kafka/verify/paused" })).toMatch(/delivered +not observed/);
    expect(plain(unseen)).toMatch(/delivered +0/);
  });

  test("lets no control character of users' through", () => {
    const text = formatCase(awkward) + formatTotals({ ...run, reason: AWKWARD }, AWKWARD);
    for (const raw of ["\u001b[2J", "\u0000", "\u202e", "\n#"]) expect(text).not.toContain(raw);
    expect(text).toContain(printable(AWKWARD));
  });
});

describe("junit.xml", () => {
  function elementsOf(xml) {
    const elements = [];
    const parser = new SaxesParser();
    parser.on("opentag", ({ name, attributes }) => elements.push({ tag: name, ...attributes, text: "" }));
    parser.on("text", (text) => elements.length > 0 && (elements.at(-1).text += text));
    parser.write(xml).close();
    return elements;
  }

  test("has failures, errors for inconclusive cases, and skips, with users' text as text", () => {
    const elements = elementsOf(file("junit.xml"));
    const inside = (id) => elements[elements.findIndex(({ name }) => name === id) + 1];
    expect(elements[0]).toMatchObject({ tag: "testsuites", tests: "6", failures: "2", errors: "1", time: "1.500" });
    expect(run.cases.map(({ id }) => inside(id).tag)).toEqual([
      "system-out",
      "system-out",
      "failure",
      "error",
      "skipped",
      "failure",
    ]);
    expect(inside(awkward.id).text).toContain(`Setting: ${printable(AWKWARD)}`);
  });

  test.each([
    ["a shard is missing", () => ({ cases: [safe], reason: "shard 2 of 2 is missing" })],
    ["every case was skipped", () => ({ cases: [run.cases[4]] })],
    ["there are no cases", () => ({ cases: [] })],
  ])("is not green when %s", (_, fields) => {
    expect(elementsOf(junitReport({ ...run, outcome: "inconclusive", ...fields() }))[0].errors).toBe("1");
  });
});

describe("Markdown", () => {
  test("keeps users' text as text", () => {
    expect(markdownText("a|b <i> [c](d) `e` *f* http://g www.h @i\n#1")).toBe(
      "a\\|b \\<i\\> \\[c\\](d) \\`e\\` \\*f\\* http\\://g www\\.h @<!-- -->i\\\\u000a\\#1",
    );
    const outsideCode = file("summary.md").replace(/^ {4}.*$/gm, "");
    for (const text of [outsideCode, matrixDoc(run)]) expect(text).not.toMatch(/(?<!\\)<(img|b>|\/script)/);
  });

  test("the summary leads with what failed, and is added to GitHub's", async () => {
    expect(file("summary.md")).toMatch(
      /^## brokerproof run: fail\n[^#]*### FAIL redis\/row\/safe\n[^#]*E3 was acknowledged/,
    );
    writeFileSync((process.env.GITHUB_STEP_SUMMARY = join(root, "step.md")), "earlier");
    await writeReports(folder, run).finally(() => delete process.env.GITHUB_STEP_SUMMARY);
    expect(file("step.md", root)).toBe(`earlier\n${file("summary.md")}`);
  });

  test("the matrix page has each case's claim and what was observed", () => {
    expect(matrixDoc(run)).toContain(
      `| safe | Three copies survive |  | no anomaly<br>Twin: unsafe | ${safe.summary} |`,
    );
  });
});

test("the matrix pairs twins, and lines up the same experiment across brokers", () => {
  expect(matrixOf([safe, unsafe, failed])).toMatchObject({
    brokers: ["kafka", "redis"],
    rows: [
      {
        name: "row",
        lines: [
          [
            { safe: [safe], unsafe: [unsafe] },
            { safe: [failed], unsafe: [] },
          ],
        ],
      },
    ],
  });
});

test("an unsafe case is shown with its twin, also as a second one, or with the reason that it has none", async () => {
  const loses = (name, more) => ({ id: `kafka/row/${name}`, records: LOSES, expected: ["lost-event"], ...more });
  const twinned = await literalRun(join(root, "twinned"), [
    { id: "kafka/row/safe", records: HOLDS, twin: "kafka/row/first", moreTwins: ["kafka/row/second"] },
    loses("first"),
    loses("second"),
    loses("alone", { noTwin: "Nothing helps" }),
  ]);
  const [held, first, second, alone] = twinned.cases;
  expect(matrixOf(twinned.cases).rows[0].lines).toEqual([
    [{ safe: [held], unsafe: [first, second] }],
    [{ safe: [], unsafe: [alone] }],
  ]);
  expect(matrixDoc(twinned)).toMatch(
    /\| safe .*Twin: first<br>Twin: second[^]*\| second .*Twin: safe[^]*\| alone .*No twin: Nothing helps/,
  );
  const page = file("report.html", join(root, "twinned"));
  expect(page.match(/<dt>Twin<\/dt>/g)).toHaveLength(4);
  expect(page).toContain("<dt>No twin</dt><dd>Nothing helps</dd>");
});

describe("the schemas", () => {
  const published = (name) => JSON.parse(file(name, packagePath("schemas")));

  test.each(Object.entries(publishedSchemas()))("%s is up to date (npm run schemas)", (name, schema) => {
    expect(published(name)).toEqual(schema);
  });

  test("accept what brokerproof writes and what users may add, and nothing malformed", () => {
    const isResult = new Ajv().compile(published("result.schema.json"));
    const isRecord = new Ajv().compile(published("history.schema.json"));
    expect([JSON.parse(file("result.json")), { ...run, outcome: "fine" }].map((result) => isResult(result))).toEqual([
      true,
      false,
    ]);
    const allowed = [...awkwardCase().records, ...HOLDS, { type: "mine" }, { type: "end", t: 1, host: "a" }];
    expect(allowed.filter((record) => !isRecord(record))).toEqual([]);
    expect(isRecord({ type: "ack", t: 1 })).toBe(false);
  });
});

describe("report.html", () => {
  test("stays small however many events are affected, and says how many it left out", async () => {
    const many = Array.from({ length: 10_000 }, (_, n) => `${n}${"&".repeat(200)}`).flatMap((id) => [
      send(id, id),
      ack(id, id),
    ]);
    const large = join(root, "large");
    await literalRun(large, [{ id: "kafka/row/lossy", records: history(provenFault, many) }]);
    expect(statSync(join(large, "report.html")).size).toBeLessThan(4_000_000);
    expect(file("report.html", large)).toMatch(/\d of 10,000; result.json names them all/);
  });

  test("is still written when one history is damaged", async () => {
    const damaged = join(root, "damaged");
    const result = await literalRun(damaged, [{ id: "kafka/row/safe", records: HOLDS }]);
    writeFileSync(historyPath(damaged, "kafka/row/safe"), "nonsense\n");
    await writeReports(damaged, result);
    expect(file("report.html", damaged)).toContain("line 1 is not JSON");
  });
});
