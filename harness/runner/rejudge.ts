import { existsSync } from "node:fs";
import { stat } from "node:fs/promises";
import { isDeepStrictEqual } from "node:util";
import { judge } from "../checks/index.js";
import { UsageError } from "../support/errors.js";
import { counted } from "../support/words.js";
import { RESULT_FORMAT, type CaseResult, type Outcome, type RunResult } from "./result.js";
import { historyPath, resultPath, wasCreatedForRun } from "./run-folder.js";
import { readRunLog } from "./run-log.js";
import { readRunResult, recordedCaseIds } from "./stored-run.js";
import { heldAgainstTwins, outcomeOfRun, twinsOf } from "./twins.js";
import { describeJudgement, judgeFile, verdict, type HistoryDescription, type Verdict } from "./verdict.js";

/** In a folder that doesn't record what was expected, other commands knew more than their histories show. */
const JUDGED_BY_HISTORY_ALONE = ["run", "test"];

/**
 * Judges a run folder again, from run.jsonl and the cases' histories. result.json only describes them, unless the folder
 * is from before those recorded what was expected: then it gives that, and a graver outcome of its own may stand.
 */
export async function rejudgeRun(folder: string): Promise<RunResult> {
  const found = await stat(folder).catch(() => undefined);
  if (!found?.isDirectory()) throw new UsageError(`${folder} ${found ? "is not a run folder" : "doesn't exist"}`);
  const [recorded, log] = [await recordedCaseIds(folder), await readRunLog(folder)];
  const hasResult = existsSync(resultPath(folder));
  if (!hasResult && !log && recorded.length === 0 && !wasCreatedForRun(folder)) {
    throw new UsageError(`${folder} is not a run folder: it has no result.json and no broker/row/case/history.jsonl`);
  }
  const run = hasResult ? await readRunResult(folder) : undescribedRun(found.mtime);
  if (log) run.shard = log.shard;
  const described = new Map(run.cases.map((result) => [result.id, result]));
  const listed = new Set(log?.ids ?? described.keys());
  const unlisted = recorded.filter((id) => !listed.has(id));
  const knewMore = !JUDGED_BY_HISTORY_ALONE.includes(run.command);

  const rejudged: CaseResult[] = [];
  for (const id of [...listed, ...unlisted]) {
    const stored = described.get(id);
    const skipped = log ? log.skipped.get(id) : stored?.outcome === "skipped" ? (stored.reason ?? "") : undefined;
    rejudged.push(await rejudgeCase(historyPath(folder, id), id, { stored, skipped, knewMore, listed }));
  }
  const cases = heldAgainstTwins(rejudged);
  const lacking = `${log ? "run.jsonl" : "result.json"} lacks ${counted(unlisted.length, "case")} that ran`;
  const reason =
    (log ? log.doubts.join("; ") || undefined : run.reason) ??
    (unlisted.length > 0 ? lacking : cases.length === 0 ? "no case ran" : undefined);
  const outcome = outcomeOfRun(cases, reason);
  if (!log && knewMore && isGraver(run.outcome, outcome)) {
    // The reason keeps a merged report, which goes by cases and reasons, from passing.
    return { ...run, cases, reason: reason ?? `the outcome of ${run.command} itself was ${run.outcome}` };
  }
  const isAsStored = outcome === run.outcome && cases.every((own) => own.outcome === described.get(own.id)?.outcome);
  // What the command concluded, such as a proven change, rested on the outcomes that it saw.
  const withdrawn = isAsStored ? {} : { sections: undefined, validation: undefined, shrink: undefined };
  return { ...run, ...withdrawn, cases, reason, outcome };
}

const GRAVITY: Record<Outcome, number> = { pass: 0, skipped: 1, inconclusive: 1, fail: 2 };
const isGraver = (outcome: Outcome, than: Outcome): boolean => GRAVITY[outcome] > GRAVITY[than];

interface FolderFacts {
  stored: CaseResult | undefined;
  /** Why it was skipped, if it was. */
  skipped: string | undefined;
  knewMore: boolean;
  listed: ReadonlySet<string>;
}

async function rejudgeCase(
  path: string,
  id: string,
  { stored, skipped, knewMore, listed }: FolderFacts,
): Promise<CaseResult> {
  const isRecorded = existsSync(path);
  const judgement = isRecorded ? await judgeFile(path) : judge([]);
  const resultOf = (own: Pick<CaseResult, "outcome" | "reason">): CaseResult => {
    const description = describeJudgement(judgement, { outcome: "inconclusive" });
    return { ...resultWithoutCase(id, description), ...stored, ...description, reason: undefined, ...own };
  };
  if (judgement.expectation) {
    const { id: recordedAs = id, expected, tolerated = {}, loadIsFault, twin, moreTwins } = judgement.expectation;
    if (recordedAs !== id) return resultOf({ outcome: "inconclusive", reason: `its history is that of ${recordedAs}` });
    const alone = verdict(judgement, judgement.expectation);
    const absent =
      alone.outcome === "pass" ? twinsOf({ twin, moreTwins }).find((other) => !listed.has(other)) : undefined;
    const own: Verdict =
      absent === undefined ? alone : { outcome: "inconclusive", reason: `its twin ${absent} is not in the run` };
    // Only the command could word a failure with its step and usual fix, and that holds while the damage is the same.
    const isSameFailure = stored?.outcome === "fail" && isDeepStrictEqual(stored.anomalies, judgement.anomalies);
    if (knewMore && isSameFailure && own.outcome === "fail") own.reason = stored.reason ?? own.reason;
    return { ...resultOf(own), expected, tolerated, loadIsFault, twin, moreTwins };
  }
  const own = isRecorded && stored ? verdict(judgement, stored) : undefined;
  // A case may have skipped itself part way, having found nothing to test; that excuses no damage.
  if (skipped !== undefined && own?.outcome !== "fail") return resultOf({ outcome: "skipped", reason: skipped });
  if (own && stored)
    return resultOf(
      knewMore && isGraver(stored.outcome, own.outcome) ? { outcome: stored.outcome, reason: stored.reason } : own,
    );
  if (isRecorded) return resultOf({ outcome: "inconclusive", reason: "nothing says what this case expected" });
  // A case that never started has a better reason to give than its lack of a history.
  const neverStarted = stored && ["fail", "inconclusive"].includes(stored.outcome) && stored.counts.sent === 0;
  return neverStarted ? stored : resultOf({ outcome: "inconclusive", reason: `${path} is missing` });
}

/** A result for a history of which nothing else is known. */
export function resultWithoutCase(id: string, description: HistoryDescription): CaseResult {
  const blank = { expected: [], tolerated: {}, durationMs: 0, shows: "", setting: "", settings: {}, rerun: "" };
  return { id, ...blank, ...description };
}

const undescribedRun = (at: Date): RunResult => ({
  format: RESULT_FORMAT,
  command: "run",
  startedAt: at.toISOString(),
  durationMs: 0,
  outcome: "inconclusive",
  reason: "the run never finished: it wrote no result.json",
  runtime: "unknown",
  versions: {},
  cases: [],
});
