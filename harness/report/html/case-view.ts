import { existsSync } from "node:fs";
import type { AnomalyName } from "../../history/anomalies.js";
import { readHistory } from "../../history/reader.js";
import type { CaseResult, RunResult } from "../../runner/result.js";
import { historyPath } from "../../runner/run-folder.js";
import { areTwins } from "../../runner/twins.js";
import { UsageError } from "../../support/errors.js";
import { coverage, faultTable } from "../chaos.js";
import { loadInWords, trafficTable } from "../load.js";
import { partsOf } from "../matrix.js";
import { flatten, NOT_RECORDED, stateTable } from "../state-table.js";
import { anomalyLines, countLines, needsAttention } from "../wording.js";
import { EventPaths } from "./event-paths.js";
import { nodeLogs } from "./logs.js";
import { Plots } from "./plots.js";
import { Timeline } from "./timeline.js";

const MAX_CASES_WITH_LOG_TAILS = 20;
const MAX_STORY_FAULTS = 300;
/** Whatever logs besides these is a node of the cluster. */
const NOT_A_NODE = /^(toxiproxy|postgres|publisher|java-|reader|stage|worker|consumer|undisturbed|payments)/;

/** The count at which each anomaly first shows. */
const LAYERS: Record<AnomalyName, keyof CaseResult["counts"]> = {
  "lost-event": "stored",
  "vanished-event": "stored",
  "duplicate-event": "stored",
  "reordered-event": "stored",
  "phantom-event": "stored",
  "aborted-read": "stored",
  "torn-transaction": "stored",
  "changed-payload": "stored",
  "position-conflict": "stored",
  "position-mismatch": "stored",
  "skipped-event": "delivered",
  "premature-progress": "delivered",
  "progress-regressed": "delivered",
  "missing-effect": "effects",
  "duplicate-effect": "effects",
  "phantom-effect": "effects",
  "reordered-effect": "effects",
  "stale-state": "effects",
};

/** Everything that a case's page shows, from its result and one more pass over its history. */
export async function caseView(folder: string, run: RunResult, result: CaseResult, pathBudgetBytes: number) {
  const withTails = run.cases.filter(needsAttention).slice(0, MAX_CASES_WITH_LOG_TAILS).includes(result);
  const logs = await nodeLogs(folder, result.id, withTails);
  const nodes = logs.map(({ node }) => node).filter((node) => !NOT_A_NODE.test(node));
  const twins = run.cases.filter((other) => areTwins(result, other));
  const anomalies = anomalyLines(result);
  const most = Math.max(1, ...Object.values(result.counts));
  return {
    result,
    logs,
    anomalies,
    twins: twins.map((twin) => ({ twin, differences: differences(result, twin) })),
    funnel: countLines(result).map(({ name, count, text }) => ({
      name,
      text,
      percent: Math.round((100 * count) / most),
      anomalies: anomalies.filter((anomaly) => LAYERS[anomaly.name] === name),
    })),
    faultTable: result.chaos ? faultTable(result) : trafficTable(result).slice(0, MAX_STORY_FAULTS + 1),
    coverage: result.chaos || !result.load ? coverage([result]) : [["Load", loadInWords([result.load])]],
    state: stateTable(result.brokerState),
    settings: flatten(result.settings).filter(([, value]) => value !== "{}"),
    ...(await evidence(historyPath(folder, result.id), result, nodes, pathBudgetBytes)),
  };
}

async function evidence(path: string, result: CaseResult, nodes: string[], pathBudgetBytes: number) {
  if (!existsSync(path)) return {};
  const paths = new EventPaths(result, pathBudgetBytes);
  const timeline = new Timeline(paths.affected);
  const plots = new Plots();
  try {
    await readHistory(path, (record) => {
      paths.observe(record);
      timeline.observe(record);
      plots.observe(record);
    });
  } catch (error) {
    // One damaged history must not cost the other cases their report.
    if (error instanceof UsageError) return { hasHistory: true, unreadable: error.message };
    throw error;
  }
  const drawn = timeline.view(nodes, partsOf(result.id).broker);
  return { hasHistory: true, timeline: drawn, affected: paths.view(timeline.faults, drawn), plots: plots.view() };
}

function differences(result: CaseResult, twin: CaseResult): { name: string; here: string; there: string }[] {
  return stateTable({ here: result.settings, there: twin.settings })
    .rows.filter(({ changed, cells }) => changed && !cells.includes("{}"))
    .map(({ name, cells }) => {
      const [here = "", there = ""] = cells.map((cell) => (cell === NOT_RECORDED ? "not set" : cell));
      return { name, here, there };
    });
}
