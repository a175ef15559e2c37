import { existsSync } from "node:fs";
import { cp } from "node:fs/promises";
import { join } from "node:path";
import { rejudgeRun } from "../runner/rejudge.js";
import { RESULT_FORMAT, type RunResult } from "../runner/result.js";
import { resultPath } from "../runner/run-folder.js";
import { outcomeOfRun } from "../runner/twins.js";
import { UsageError } from "../support/errors.js";
import { abridge, printable } from "../support/words.js";
import { SHRUNK_SCHEDULE } from "./commands.js";

export interface RunPart {
  folder: string;
  run: RunResult;
  /** A run that was killed may not say which job it was part of. */
  finished: boolean;
}

export async function readParts(folders: readonly string[]): Promise<RunPart[]> {
  const parts = [];
  for (const folder of folders) {
    const run = await rejudgeRun(folder);
    parts.push({ folder, run, finished: run.shard !== undefined || existsSync(resultPath(folder)) });
  }
  return parts;
}

/** One result from the shards of one job, or from separate runs of different cases. */
export function mergeRuns(parts: readonly RunPart[]): RunResult {
  const finished = parts.filter((part) => part.finished);
  refuseMixedJobs(finished);
  refuseRepeats(parts, ({ shard }) => (shard ? [`shard ${shard.index}/${shard.count}`] : []));
  refuseRepeats(parts, ({ cases }) => cases.map(({ id }) => id));

  const reasons = [
    ...missingShards(finished.map(({ run }) => run)),
    ...parts.flatMap(({ folder, run }) =>
      run.reason === undefined ? [] : parts.length > 1 ? `${printable(folder)}: ${run.reason}` : run.reason,
    ),
  ];
  const reason = reasons.length > 0 ? reasons.join("; ") : undefined;
  const runs = parts
    .map(({ run }) => run)
    .sort((a, b) => (a.shard?.index ?? parts.length) - (b.shard?.index ?? parts.length));
  const known = finished.length > 0 ? finished.map(({ run }) => run) : runs;
  const distinct = (of: (run: RunResult) => string | undefined) =>
    [...new Set(known.flatMap((run) => of(run) ?? []))].join(", ");
  const components = new Set(known.flatMap(({ versions }) => Object.keys(versions)));
  const cases = runs.flatMap((run) => run.cases);
  return {
    // What a command added to its own result describes that run alone.
    ...(runs.length === 1 && { ...runs[0], shard: undefined }),
    format: RESULT_FORMAT,
    command: distinct((run) => run.command),
    startedAt: runs.map((run) => run.startedAt).sort()[0] ?? "",
    durationMs: runs.reduce((sum, run) => sum + run.durationMs, 0),
    outcome: outcomeOfRun(cases, reason),
    reason,
    runtime: distinct((run) => run.runtime),
    versions: Object.fromEntries([...components].map((name) => [name, distinct((run) => run.versions[name])])),
    cases,
    ...(runs.some(({ limits }) => limits) && { limits: [...new Set(runs.flatMap(({ limits = [] }) => limits))] }),
    ...(runs.some(({ sections }) => sections) && { sections: runs.flatMap(({ sections = [] }) => sections) }),
  };
}

/** The merged folder gets the histories and logs too, so that it can be judged again like any other. */
export async function copyCases(parts: readonly RunPart[], destination: string): Promise<void> {
  for (const { folder, run } of parts) {
    for (const id of [...run.cases.map((result) => result.id), ...(run.shrink ? [SHRUNK_SCHEDULE] : [])]) {
      if (existsSync(join(folder, id))) await cp(join(folder, id), join(destination, id), { recursive: true });
    }
  }
}

function refuseMixedJobs([first, ...others]: readonly RunPart[]): void {
  const job = ({ run: { shard } }: RunPart) =>
    shard ? `one of ${shard.count} shards of the job "${shard.of}"` : "a whole run";
  const stranger = first && others.find((part) => job(part) !== job(first));
  if (!stranger) return;
  throw new UsageError(
    `Can't merge different jobs: ${first.folder} is ${job(first)}, and ${stranger.folder} is ${job(stranger)}`,
  );
}

function refuseRepeats(parts: readonly RunPart[], contents: (run: RunResult) => string[]): void {
  const foundIn = new Map<string, string>();
  for (const { folder, run } of parts) {
    for (const item of contents(run)) {
      const earlier = foundIn.get(item);
      if (earlier !== undefined) throw new UsageError(`Can't merge ${earlier} and ${folder}: both hold ${item}`);
      foundIn.set(item, folder);
    }
  }
}

function missingShards(runs: readonly RunResult[]): string[] {
  const count = runs[0]?.shard?.count ?? 0;
  const present = new Set(runs.map(({ shard }) => shard?.index));
  const missing = Array.from({ length: count }, (_, index) => index + 1).filter((index) => !present.has(index));
  if (missing.length === 0) return [];
  return [
    missing.length === 1
      ? `shard ${missing.join()} of ${count} is missing`
      : `shards ${abridge(missing.join(", "), 200)} of ${count} are missing`,
  ];
}
