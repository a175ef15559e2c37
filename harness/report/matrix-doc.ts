import type { CaseResult, RunResult } from "../runner/result.js";
import { areTwins } from "../runner/twins.js";
import { markdownTable, markdownText, versionsOf } from "./markdown.js";
import { matrixOf, partsOf } from "./matrix.js";
import { firstLine, totals } from "./wording.js";

const ROWS: Partial<Record<string, [string]>> = {
  "reply-lost": ["A request or its acknowledgement is lost or late between the producer and the broker."],
  "node-failure": ["A node is killed, cut off, wiped or loses power."],
  "worker-crash": ["A consumer dies or stalls between receiving an event, committing its effect and confirming it."],
  "dual-write": ["A service that writes a row and publishes an event dies between the two."],
  progress: ["A consumer's saved progress is missing, forgotten or ahead of its work."],
  "disk-full": ["A node's disk fills up under load, and the node is restarted with room again."],
  "damaged-file": ["A node comes back on a file that a crash or its disk has damaged."],
  "zone-loss": ["All the nodes of one zone are lost, with their disks."],
  reassign: ["An operator takes the copies off a node: by a reassignment, or by decommissioning a bookie."],
  "rolling-upgrade": ["One node after another is restarted on a later version, under load."],
  "key-order": ["What keeps one key's events in order, from the producer to their effects."],
  retention: ["The broker removes, compacts or offloads events that a consumer may still need."],
  "region-failover": ["Two regions copy a topic asynchronously, and the application moves between them."],
  transactions: ["What a broker's transactions cover, and what they don't."],
};

/** docs/matrix.md: each case, what it claims, and what one real run observed. */
export function matrixDoc(run: RunResult): string {
  const { brokers, rows } = matrixOf(run.cases);
  const sections = rows.flatMap((row) => [
    `## ${markdownText(row.name)}`,
    ...(ROWS[row.name] ?? []),
    ...brokers.flatMap((broker) => {
      const cases = row.cases.filter(({ id }) => partsOf(id).broker === broker);
      if (cases.length === 0) return [];
      const cells = cases.map((result) => cellsOf(result, cases));
      const table = markdownTable(["Case", "Claim", "Setting", "Expected", "Observed"], cells);
      return [`### ${markdownText(`${broker}/${row.name}`)}`, table];
    }),
  ]);
  const introduction = [
    "# The matrix",
    "Each case breaks a real cluster and holds what it sees against what it expects. A case that expects damage shows " +
      "what its setting costs: its passing is no reason to use that setting. [history.md](history.md) defines the " +
      "anomalies. Run one case with `npm start -- run BROKER/ROW/CASE`.",
    `The observations come from one run in the ${markdownText(run.runtime)} runtime, of ${totals(run)}. ` +
      `Versions: ${versionsOf(run)}. Event ids, positions and counts differ from run to run.`,
    "`npm run docs:run -- RUN_FOLDER` writes this page from a run's `result.json`.",
  ];
  return `${[...introduction, ...sections].join("\n\n")}\n`;
}

function cellsOf(result: CaseResult, row: readonly CaseResult[]): string[] {
  const { id, shows, setting, expected, tolerated, noTwin, outcome, reason = "", summary, claims } = result;
  const lines = (...texts: (string | false | undefined)[]) =>
    texts.flatMap((text) => (text ? markdownText(text) : [])).join("<br>");
  return [
    lines(partsOf(id).name),
    lines(shows),
    lines(setting),
    lines(
      expected.join(", ") || "no anomaly",
      ...Object.entries(tolerated).map(([name, why]) => `Tolerates ${name}: ${why}`),
      ...row.filter((other) => areTwins(result, other)).map((twin) => `Twin: ${partsOf(twin.id).name}`),
      noTwin && `No twin: ${noTwin}`,
    ),
    lines(
      outcome !== "pass" && `${outcome.toUpperCase()}: ${firstLine(reason)}`,
      summary,
      ...claims.map(({ name, holds }) => `${holds ? "True" : "FALSE"}: ${name}`),
    ),
  ];
}
