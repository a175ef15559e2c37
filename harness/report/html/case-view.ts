import { existsSync } from "node:fs";
import type { AnomalyName } from "../../history/anomalies.js";
import { readHistory } from "../../history/reader.js";
import type { CaseResult, RunResult } from "../../runner/result.js";
import { historyPath } from "../../runner/run-folder.js";
import { areTwins } from "../../runner/twins.js";
import { UsageError } from "../../support/errors.js";
import { counted } from "../../support/words.js";
import { coverage, faultTable } from "../chaos.js";
import { damageByEpisode } from "../likely-fault.js";
import { loadInWords } from "../load.js";
import { partsOf } from "../matrix.js";
import { flatten, stateTable } from "../state-table.js";
import { anomalyLines, countLines, isOfService, needsAttention } from "../wording.js";
import { EventPaths } from "./event-paths.js";
import { nodeLogs } from "./logs.js";
import { Plots } from "./plots.js";
import { Timeline, type TimelineView } from "./timeline.js";

const MAX_CASES_WITH_LOG_TAILS = 20;
/** Whatever logs besides these is a node of the cluster. */
const NOT_A_NODE = /^(toxiproxy|tap|postgres|publisher|java-|reader|stage|worker|consumer|undisturbed|payments)/;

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
  const processes = logs.map(({ node }) => node);
  const shown = await evidence(historyPath(folder, result.id), result, processes, pathBudgetBytes);
  const twins = run.cases.filter((other) => areTwins(result, other));
  const anomalies = anomalyLines(result);
  const most = Math.max(1, ...Object.values(result.counts));
  return {
    result,
    logs,
    anomalies,
    twins: twins.map((twin) => ({ twin, ...differences(result, twin) })),
    funnel: countLines(result).map(({ name, count, text }) => ({
      name,
      text,
      percent: Math.round((100 * count) / most),
      anomalies: anomalies.filter((anomaly) => LAYERS[anomaly.name] === name),
    })),
    faultTable: result.chaos ? faultTable(result) : storyFaults(result, shown.timeline),
    episodes: damageByEpisode(result),
    coverage: result.chaos || !result.load ? coverage([result]) : [["Load", loadInWords([result.load])]],
    state: stateTable(result.brokerState),
    settings: flatten(result.settings).filter(([, value]) => value !== "{}"),
    ...shown,
  };
}

async function evidence(path: string, result: CaseResult, processes: string[], pathBudgetBytes: number) {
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
  const nodes = processes.filter((name) => !NOT_A_NODE.test(name));
  // A service's faults are aimed at its statements, requests and events as well as at processes.
  const laneOf = (target: string) =>
    isOfService(result) ? (processes.find((name) => name === target.split(" ")[0]) ?? "its steps") : target;
  const drawn = timeline.view(nodes, partsOf(result.id).broker, laneOf);
  return { hasHistory: true, timeline: drawn, affected: paths.view(timeline.faults, drawn), plots: plots.view() };
}

/** A story's faults under a header row, numbered as on the timeline. */
function storyFaults({ load }: CaseResult, timeline: TimelineView | undefined): string[][] {
  const traffic = [...(load?.faults ?? [])];
  const rows = (timeline?.windows ?? []).map(({ number, when, name, target, wasInjected, proof }) => {
    const met = wasInjected ? traffic.shift() : undefined;
    const figures = met ? [counted(met.eventsMet), counted(met.mostInFlight)] : ["", ""];
    return [String(number), when, name, target, ...figures, proof];
  });
  return rows.length > 0
    ? [["#", "At", "Fault", "Target", "Events", "In flight", "Proof that it landed"], ...rows]
    : [];
}

/** What each of two twins sets that the other doesn't, as `name=value`. Neither records the defaults that it leaves. */
function differences(result: CaseResult, twin: CaseResult): { here: string[]; there: string[] } {
  const pairs = ({ settings }: CaseResult) =>
    flatten(settings).flatMap(([name, value]) => (value === "{}" ? [] : `${name}=${value}`));
  const [here, there] = [pairs(result), pairs(twin)];
  return { here: here.filter((pair) => !there.includes(pair)), there: there.filter((pair) => !here.includes(pair)) };
}
