import { join } from "node:path";
import colors from "picocolors";
import type { CaseResult, Outcome, RunResult } from "../runner/result.js";
import { abridge, duration, printable } from "../support/words.js";
import { coverage, faultTable } from "./chaos.js";
import { commandsOf, commandsOfRun, type NextCommand } from "./commands.js";
import { LIBRARY_LEGEND, LIBRARY_TITLE, libraryCells } from "./libraries.js";
import { faultInWords } from "./likely-fault.js";
import { loadLine, shortfall } from "./load.js";
import { NOT_RECORDED, stateTable } from "./state-table.js";
import {
  anomalyLines,
  concludesFromCases,
  conclusionsOf,
  countLines,
  doubtOf,
  firstLine,
  furtherLines,
  gravestFirst,
  headline,
  needsAttention,
  someOf,
  standingOf,
  timing,
  verdictOf,
  type Standing,
} from "./wording.js";

const WIDTH = 116;
const NOTICEABLE_MS = 500;
const SAME = "same";
const MOST_FAULTS = 50;
const MOST_TOLD = 5;
const MOST_FURTHER_LINES = 8;
const INDENT = "  ";
// picocolors also colours whatever runs in CI, where output is often read from a file.
const paint = colors.createColors(colors.isColorSupported && (process.stdout.isTTY || !!process.env.FORCE_COLOR));
const COLOURS: Record<Standing | Outcome, (text: string) => string> = {
  pass: paint.green,
  safe: paint.green,
  unsafe: paint.yellow,
  fail: paint.red,
  inconclusive: paint.magenta,
  skipped: paint.dim,
};

/** How much is said of a case: its outcome, also what happened, or also the counts and the broker's state. */
export type Detail = "outcome" | "story" | "evidence";

const labelled = (label: string, text: string) => (text ? [`${paint.dim(`${label}:`)} ${printable(text)}`] : []);
const indented = (lines: readonly string[]) => lines.map((line) => INDENT + line);
const quoted = (line: string) => `| ${printable(line)}`;

function titleOf(result: CaseResult, mostOfReason = Infinity): string {
  const colour = COLOURS[standingOf(result)];
  const gist = printable(abridge(firstLine(headline(result)), mostOfReason));
  return `${paint.bold(`${colour(result.outcome.toUpperCase())} ${printable(result.id)}`)}  ${colour(gist)}`;
}

const commandLines = (commands: readonly NextCommand[]) =>
  commands.flatMap(({ label, words }) => labelled(label, words.join("")));

/** Random faults that missed a known weakness have passed nothing. */
const titleInDoubt = ({ id }: CaseResult): string =>
  `${paint.bold(`${COLOURS.inconclusive("HELD")} ${printable(id)}`)}  this time, which doesn't clear the config`;

/** A case as it is printed among others. Whatever `ofPass` is, one that went wrong has its evidence. */
export function formatEntry(result: CaseResult, ofPass: Detail, isConfigInDoubt = false): string {
  const attention = needsAttention(result);
  const detail = attention ? "evidence" : ofPass;
  const gist = isConfigInDoubt && result.outcome === "pass" ? titleInDoubt(result) : titleOf(result);
  const title = gist + (result.durationMs > 0 ? paint.dim(` (${duration(result.durationMs)})`) : "");
  if (result.outcome === "skipped" || detail === "outcome") return title;

  const story = [
    ...furtherLines(result).map(quoted),
    ...labelled("Setting", result.setting),
    ...(detail === "evidence" ? labelled(...faultInWords(result)) : []),
    ...labelled("What happened", result.summary),
  ];
  const evidence = [
    ...(attention ? anomalyLines(result) : []).flatMap(({ name, status, ids }) =>
      labelled(`${name} (${status})`, someOf(ids)),
    ),
    ...result.claims.flatMap(({ name, holds }) => labelled(holds ? "Claim holds" : "Claim is FALSE", name)),
    ...(result.counts.sent > 0 ? countsBesideState(result) : []),
    ...labelled("Load", abridge(loadLine(result), 300)),
    ...labelled("Slow load", shortfall(result.load ? [result.load] : [])),
    ...faultLines(result),
    ...labelled("Timing", timing(result, NOTICEABLE_MS)),
  ];
  return [title, ...indented(detail === "story" ? story : [...story, ...evidence])].join("\n");
}

/** A case on its own, with all that is known of it, and no line break at its end. */
export const formatCase = (result: CaseResult): string =>
  [formatEntry(result, "evidence"), ...indented(labelled("Rerun", needsAttention(result) ? result.rerun : ""))].join(
    "\n",
  );

/** The closing lines, which stand on their own: the verdict, what went wrong, what to do, and where the report is. */
export function formatTotals(run: RunResult, folder: string): string {
  const outcome = paint.bold(COLOURS[run.outcome](run.outcome.toUpperCase()));
  const verdict = [
    `${outcome} ${printable(verdictOf(run))} ${paint.dim(`(${duration(run.durationMs)})`)}`,
    ...indented(doubtOf(run)?.split(/\r?\n/).map(printable) ?? []),
  ];
  const sections = conclusionsOf(run).map(({ title, lines }) => [
    paint.bold(printable(title)),
    ...indented(lines.map(printable)),
  ]);
  const ending = [
    ...coverage(run.cases).flatMap(([label, text]) => labelled(label, abridge(text, 600))),
    ...(run.outcome === "pass" ? aboutUnsafeCases(run) : commandLines(commandsOfRun(run, folder))),
    ...labelled("Report", join(folder, "report.html")),
  ];
  return [verdict, ...(concludesFromCases(run) ? [] : troubles(run, folder)), ...libraryLines(run), ...sections, ending]
    .map((lines) => lines.join("\n"))
    .join("\n\n");
}

function libraryLines({ cases }: RunResult): string[][] {
  const cells = libraryCells(cases).map((row) => row.map(printable));
  if (cells.length === 1) return [];
  return [[paint.bold(LIBRARY_TITLE), ...indented([...aligned(cells), ...LIBRARY_LEGEND.map(paint.dim)])]];
}

/** The gravest few are told in full, without saying anything twice. */
function troubles(run: RunResult, folder: string): string[][] {
  const told = new Set<string>();
  const blocks = gravestFirst(run).map((result, at) => {
    const commands = commandLines(commandsOf(result, folder));
    if (at >= MOST_TOLD) return [titleOf(result, 200), ...indented(commands.slice(0, 1))];
    const further = furtherLines(result).slice(0, MOST_FURTHER_LINES);
    const fresh = further.filter((line) => !told.has(line));
    for (const line of fresh) told.add(line);
    const facts = [...labelled("What happened", result.summary), ...labelled(...faultInWords(result))];
    const story = [...(result.outcome === "fail" ? facts : []), ...fresh.map(quoted)];
    return [titleOf(result, 300), ...indented([...story, ...commands])];
  });
  const skipped = run.cases.filter(({ outcome }) => outcome === "skipped").map((result) => titleOf(result, 200));
  return [...blocks.slice(0, MOST_TOLD), blocks.slice(MOST_TOLD).flat(), skipped].filter(({ length }) => length > 0);
}

function aboutUnsafeCases({ cases }: RunResult): string[] {
  const unsafe = cases.filter((result) => standingOf(result) === "unsafe");
  if (unsafe.every(({ library }) => library)) return [];
  return [
    "An UNSAFE case passes by showing the damage that its setting does. Avoid that setting.",
    ...labelled("To see one in detail", unsafe.length > 1 ? (unsafe[0]?.rerun ?? "") : ""),
  ];
}

function countsBesideState(result: CaseResult): string[] {
  const counts = countLines(result);
  const width = Math.max(...counts.map(({ text }) => text.length));
  const left = counts.map(({ name, text }) => `${name.padEnd(12)} ${text.padStart(width)}`);
  const right = stateLines(result.brokerState, WIDTH - 18 - width);
  if (right.length === 0) return left;
  return Array.from({ length: Math.max(left.length, right.length) }, (_, row) =>
    `${(left[row] ?? "").padEnd(13 + width)} ${paint.dim("│")} ${right[row] ?? ""}`.trimEnd(),
  );
}

/** Values that changed get a row each, or a line for each change if they are too long for that. The rest share lines. */
function stateLines(brokerState: CaseResult["brokerState"], width: number): string[] {
  const { moments, rows } = stateTable(brokerState);
  const header = ["broker", ...moments].map((text) => abridge(printable(text), 24));
  const cellWidth = Math.floor((width - 20) / moments.length) - 2;
  const changed = rows
    .filter((row) => row.changed)
    .map(({ name, cells }) => [
      abridge(printable(name), 40),
      ...cells.map((cell, index) => {
        if (cell.length > SAME.length && cell === cells[index - 1]) return SAME;
        return cell.startsWith("unknown (") && cell.length > cellWidth ? "unknown" : printable(cell);
      }),
    ]);
  const fits = ([, ...cells]: string[]) => cells.every((cell) => cell.length <= cellWidth);
  const long = changed
    .filter((row) => !fits(row))
    .flatMap(([name = "", ...cells]) =>
      cells.flatMap((cell, index) =>
        cell === SAME || cell === NOT_RECORDED ? [] : abridge(`${name} ${header[index + 1] ?? ""}: ${cell}`, width),
      ),
    );
  const steady = rows
    .filter((row) => !row.changed)
    .map(({ name, cells }) => abridge(printable(`${name}=${cells[0] ?? ""}`), width - 2));
  const steadyLabel = moments.length > 1 ? "unchanged:" : `${header.join(" ")}:`;
  return [
    ...(changed.some(fits) ? aligned([header, ...changed.filter(fits)]) : []),
    ...long,
    ...(steady.length > 0 ? wrapped([steadyLabel, ...steady], width).map(paint.dim) : []),
  ];
}

function faultLines(result: CaseResult): string[] {
  const table = faultTable(result);
  const shown = table
    .slice(0, MOST_FAULTS + 1)
    .map((row) => row.slice(0, -1).map((cell) => abridge(printable(cell), 20)));
  const omitted = table.length - shown.length;
  return [...aligned(shown), ...(omitted > 0 ? [`The report has the other ${omitted}.`] : [])];
}

function aligned(table: string[][]): string[] {
  const widths = (table[0] ?? []).map((_, column) => Math.max(...table.map((row) => row[column]?.length ?? 0)));
  return table.map((row) => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join("  "));
}

function wrapped([first = "", ...items]: string[], width: number): string[] {
  const lines = [];
  let line = first;
  for (const item of items) {
    if (line.length + item.length + 2 > width) {
      lines.push(line);
      line = "";
    }
    line += `  ${item}`;
  }
  return [...lines, line];
}
