import type { CaseResult, RunResult } from "../runner/result.js";
import { commandsOf } from "./commands.js";
import { matrixOf, partsOf } from "./matrix.js";
import { templates } from "./templates.js";
import { anomalyLines, countLines, headline, someOf } from "./wording.js";

const ELEMENTS = { pass: undefined, fail: "failure", inconclusive: "error", skipped: "skipped" } as const;

/** A suite for each broker and row. An inconclusive case is an error, and so is a run that is inconclusive as a whole. */
export function junitReport(run: RunResult): string {
  const { brokers, rows } = matrixOf(run.cases);
  const suites = brokers
    .flatMap((broker) =>
      rows.map((row) => ({
        name: `${broker}/${row.name}`,
        tests: row.cases.filter(({ id }) => partsOf(id).broker === broker).map(testOf),
      })),
    )
    .filter(({ tests }) => tests.length > 0);

  const explained = run.outcome === "pass" || run.cases.some(({ outcome }) => outcome === run.outcome);
  if (run.reason !== undefined || !explained) {
    const message = run.reason ?? "no case ran";
    suites.push({
      name: "run",
      tests: [{ name: "the whole run", ms: 0, element: "error", message, lines: [message] }],
    });
  }
  return templates.render("junit", {
    run,
    suites: suites.map((suite) => ({ ...suite, ...totalsOf(suite.tests) })),
    totals: totalsOf(suites.flatMap(({ tests }) => tests)),
  });
}

function testOf(result: CaseResult) {
  const lines = [
    ...headline(result).split(/\r?\n/),
    result.summary,
    result.setting && `Setting: ${result.setting}`,
    ...anomalyLines(result).map(({ name, status, ids }) => `${name} (${status}): ${someOf(ids, 20)}`),
    countLines(result)
      .map(({ name, text }) => `${name} ${text}`)
      .join(", "),
    ...commandsOf(result).map(({ label, words }) => `${label}: ${words.join("")}`),
  ].filter(Boolean);
  return { name: result.id, ms: result.durationMs, element: ELEMENTS[result.outcome], message: lines[0] ?? "", lines };
}

function totalsOf(tests: ReturnType<typeof testOf>[]) {
  const count = (name: string) => tests.filter(({ element }) => element === name).length;
  const ms = tests.reduce((sum, test) => sum + test.ms, 0);
  return { count: tests.length, failures: count("failure"), errors: count("error"), skipped: count("skipped"), ms };
}
