import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { TERMS_OF } from "../../clients/libraries/promises.js";
import type { RunResult } from "../../runner/result.js";
import { abridge, counted, duration } from "../../support/words.js";
import { commandsOf, commandsOfRun, SOME_FOLDER } from "../commands.js";
import { faultInWords } from "../likely-fault.js";
import * as libraries from "../libraries.js";
import { matrixOf, partsOf } from "../matrix.js";
import { pagePath, templates } from "../templates.js";
import * as wording from "../wording.js";
import { caseView } from "./case-view.js";

/** For the paths of affected events, shared by the cases that have any. The rest of the page doesn't grow with load. */
const PATH_BUDGET_BYTES = 3_000_000;

const GLYPHS: Record<wording.Standing, string> = { safe: "✓", unsafe: "▲", fail: "✕", inconclusive: "?", skipped: "–" };
const LABELS: Record<wording.Standing, string> = {
  safe: "held",
  unsafe: "unsafe, as expected",
  fail: "failed",
  inconclusive: "inconclusive",
  skipped: "skipped",
};

/** Encoded part by part, so that no id can name a scheme or another host. */
const url = (path: string): string => Buffer.from(path).toString().split("/").map(encodeURIComponent).join("/");
const advice = { commandsOf, commandsOfRun, faultInWords, SOME_FOLDER };
const helpers = {
  ...wording,
  ...libraries,
  TERMS_OF,
  ...advice,
  abridge,
  counted,
  duration,
  partsOf,
  url,
  GLYPHS,
  LABELS,
};

/** One page that needs nothing else: no network, and no file beside it. */
export async function htmlReport(folder: string, run: RunResult): Promise<string> {
  const withAnomalies = run.cases.filter((result) => wording.anomalyNames(result).length > 0).length;
  // Such a run opens on its one case.
  const isSingle = run.cases.length === 1 && !wording.concludesFromCases(run);
  const casePages = [];
  for (const result of run.cases) {
    const view = await caseView(folder, run, result, PATH_BUDGET_BYTES / Math.max(1, withAnomalies));
    casePages.push(templates.render("case", { ...helpers, run, isSingle, ...view }));
  }

  const uplot = (name: string) => createRequire(import.meta.url).resolve(`uplot/dist/${name}`);
  const joined = async (...paths: string[]) =>
    (await Promise.all(paths.map((path) => readFile(path, "utf8")))).join("\n");
  const style = await joined(uplot("uPlot.min.css"), pagePath("report.css"), pagePath("case.css"));
  // A browser hashes the script after turning its line endings into LF.
  const script = (await joined(uplot("uPlot.iife.min.js"), pagePath("plots.js"), pagePath("client.js"))).replaceAll(
    "\r\n",
    "\n",
  );
  const scriptHash = createHash("sha256").update(script).digest("base64");
  return templates.render("report", {
    ...helpers,
    run,
    isSingle,
    matrix: matrixOf(run.cases),
    casePages,
    style,
    script,
    scriptHash,
  });
}
