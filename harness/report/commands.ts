import type { CaseResult, RunResult } from "../runner/result.js";
import { shellWord } from "../support/words.js";
import { partsOf } from "./matrix.js";
import { gravestFirst } from "./wording.js";

/** Stands for the run folder in a file that will be read wherever the folder has been copied to. */
export const SOME_FOLDER = "RUN_FOLDER";
export const SHRUNK_SCHEDULE = "schedule.json";

export interface NextCommand {
  label: string;
  /** The whole command, or else what comes before the run folder, the folder, and what follows it. */
  words: [whole: string] | [before: string, folder: string, after: string];
}

/** A schedule's `rerun` names the folder where it first ran, so only what stands around that path is kept. */
function onSchedule(
  { rerun }: CaseResult,
  verb: string,
  folder: string,
  path: string,
): NextCommand["words"] | undefined {
  const [, program, flags = ""] = /^([\w -]+?) replay .*schedule\.json['"]?((?: --\S+ \S+)*)$/s.exec(rerun) ?? [];
  if (program === undefined) return undefined;
  return [`${program} ${verb} `, shellWord(folder), shellWord(`/${path}`) + flags];
}

/** How to run a case again, from a run folder that is now at `folder`. */
export function commandsOf(result: CaseResult, folder = SOME_FOLDER): NextCommand[] {
  const { row } = partsOf(result.id);
  const [replay, shrink] = ["chaos", "replay", "shrink"].includes(row)
    ? ["replay", "shrink"].map((verb) => onSchedule(result, verb, folder, `${result.id}/schedule.json`))
    : [];
  if (!replay || !shrink) return result.rerun ? [{ label: "Rerun", words: [result.rerun] }] : [];
  const isWorthShrinking = result.outcome === "fail" && row !== "shrink" && (result.chaos?.faults.length ?? 0) > 1;
  return [{ label: "Replay", words: replay }, ...(isWorthShrinking ? [{ label: "Shrink", words: shrink }] : [])];
}

/** The one command that stands for all the cases of a `validate` or a `shrink` that didn't pass. */
export function commandsOfRun(run: RunResult, folder = SOME_FOLDER): NextCommand[] {
  const [first = run.cases[0]] = gravestFirst(run);
  if (!first || run.outcome === "pass") return [];
  if (run.validation) return commandsOf(first, folder);
  const words = run.shrink && onSchedule(first, "replay", folder, SHRUNK_SCHEDULE);
  return words ? [{ label: "Replay", words }] : [];
}
