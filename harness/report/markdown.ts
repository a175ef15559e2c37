import type { CaseResult, RunResult } from "../runner/result.js";
import { abridge, counted, duration, printable } from "../support/words.js";
import { coverage, faultTable } from "./chaos.js";
import { commandsOf, SOME_FOLDER } from "./commands.js";
import { faultInWords } from "./likely-fault.js";
import { LIBRARY_LEGEND, libraryCells } from "./libraries.js";
import { loadLine } from "./load.js";
import { matrixOf, partsOf } from "./matrix.js";
import {
  anomalyLines,
  conclusionsOf,
  firstLine,
  gravestFirst,
  headline,
  someOf,
  standingCounts,
  verdictOf,
} from "./wording.js";

/** GitHub drops a step summary of over 1 MiB. */
const MAX_CASES_IN_DETAIL = 25;
const MAX_CASES_LISTED = 300;
const MAX_FAULTS_LISTED = 50;

/** Users' text as it must be written to stay text within a line of GitHub's Markdown: no markup, link or mention. */
export const markdownText = (text: string): string =>
  printable(abridge(text, 600))
    .replace(/[\\`*_[\]<>|~&#$!]|:(?=\S)|(?<=www)\./gi, "\\$&")
    .replaceAll("@", "@<!-- -->");

export const markdownTable = (header: string[], rows: string[][]): string =>
  [header, header.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");

export const versionsOf = ({ versions }: RunResult): string =>
  Object.entries(versions)
    .map((entry) => markdownText(entry.join(" ")))
    .join(", ");

export function libraryMarkdown(cases: readonly CaseResult[]): string[] {
  const [header = [], ...rows] = libraryCells(cases).map((row) => row.map(markdownText));
  const legend = LIBRARY_LEGEND.map((line) => `- ${markdownText(line)}`).join("\n");
  return rows.length > 0 ? [markdownTable(header, rows), legend] : [];
}

/** The run for GitHub's step summary: the outcome, what needs attention, then the matrix. */
export function markdownSummary(run: RunResult): string {
  const attention = gravestFirst(run);
  const omitted = attention.length - MAX_CASES_IN_DETAIL;
  const { brokers, rows } = matrixOf(run.cases);
  const matrix = rows.map(({ name, cases }) => [
    markdownText(name),
    ...brokers.map((broker) =>
      standingCounts(
        cases.filter(({ id }) => partsOf(id).broker === broker),
        true,
      ),
    ),
  ]);
  const listed = run.cases
    .slice(0, MAX_CASES_LISTED)
    .map((result) =>
      [result.id, result.outcome, firstLine(headline(result)), result.summary, loadLine(result)].map(markdownText),
    );
  const blocks = [
    `## brokerproof ${markdownText(run.command)}: ${run.outcome}`,
    `${run.outcome.toUpperCase()} ${markdownText(verdictOf(run))}.`,
    run.reason !== undefined && `This run can't pass: ${markdownText(run.reason)}`,
    ...conclusionsOf(run).flatMap(({ title, lines }) => [`### ${markdownText(title)}`, lines.map(listItem).join("\n")]),
    ...libraryMarkdown(run.cases),
    ...attention.slice(0, MAX_CASES_IN_DETAIL).flatMap(inDetail),
    omitted > 0 && `The report has ${counted(omitted)} more that need attention.`,
    ...(run.cases.length > 0
      ? [
          markdownTable(["", ...brokers.map(markdownText)], matrix),
          "<details><summary>Each case</summary>",
          markdownTable(["Case", "Outcome", "Meaning", "What happened", "Load"], listed),
          "</details>",
        ]
      : []),
    ...run.cases
      .filter(({ chaos }) => chaos)
      .slice(0, MAX_CASES_IN_DETAIL)
      .flatMap(scheduledFaults),
    coverage(run.cases)
      .map(([label, text]) => `- ${label}: ${markdownText(text)}`)
      .join("\n"),
    `Took ${duration(run.durationMs)} in the ${markdownText(run.runtime)} runtime. ${versionsOf(run)}`.trim(),
  ];
  return `${blocks.filter(Boolean).join("\n\n")}\n`;
}

/** An indented line belongs to the one before it, and its leading sign is no bullet. */
const listItem = (line: string): string =>
  `${line.startsWith(" ") ? "  " : ""}- ${markdownText(line.trimStart()).replace(/^[-+]/, "\\$&")}`;

function scheduledFaults(result: CaseResult): string[] {
  const table = faultTable(result);
  // The evidence is left to the report, for its length.
  const [header, ...rows] = table
    .slice(0, MAX_FAULTS_LISTED + 1)
    .map((row) => row.slice(0, -1).map((cell) => markdownText(abridge(cell, 20))));
  if (!header) return [];
  const omitted = table.length - 1 - rows.length;
  return [
    "<details><summary>Each fault</summary>",
    markdownText(result.id),
    markdownTable(header, rows),
    ...(omitted > 0 ? [`The report has the other ${counted(omitted)}.`] : []),
    "</details>",
  ];
}

function inDetail(result: CaseResult): string[] {
  const facts = [
    ["Why", firstLine(headline(result))],
    ["What happened", result.summary],
    faultInWords(result),
    ["Setting", result.setting],
    ["Load", loadLine(result)],
    ...anomalyLines(result).map(({ name, status, ids }) => [`${name} (${status})`, someOf(ids)]),
  ];
  return [
    `### ${result.outcome.toUpperCase()} ${markdownText(result.id)}`,
    facts.flatMap(([label = "", text]) => (text ? `- ${label}: ${markdownText(text)}` : [])).join("\n"),
    // An indented block has no closing mark for its text to imitate.
    ...commandsOf(result).flatMap(({ label, words }) => [
      `${label} it${words.length > 1 ? `, with the run folder's path in place of \`${SOME_FOLDER}\`` : ""}:`,
      `    ${printable(words.join(""))}`,
    ]),
  ];
}
