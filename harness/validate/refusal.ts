import type { Assessment } from "../config/assessment.js";
import { explanation, withSource } from "../config/explain.js";
import type { Group } from "../config/groups.js";
import type { Annotation } from "../runner/annotation.js";
import { beginHistory } from "../runner/record-case.js";
import { resultWithoutCase } from "../runner/rejudge.js";
import { RESULT_FORMAT, type RunResult } from "../runner/result.js";
import { historyPath } from "../runner/run-folder.js";
import { writeRunLog } from "../runner/run-log.js";
import { outcomeOfRun } from "../runner/twins.js";
import { describeHistory } from "../runner/verdict.js";
import type { ClusterConfig } from "../settings/model.js";
import { groupBy, type NonEmpty } from "../support/lists.js";
import { someOf } from "../support/words.js";
import { annotationsOfRefusal } from "./annotations.js";
import { asJson } from "./result.js";
import type { PromiseVerdict } from "./validation.js";

/** Why nothing is started. */
export interface Obstacle {
  title: string;
  lines: string[];
  /** Settings that can't work fail. Input that is unread only leaves the verdict open. */
  fails: boolean;
  config: ClusterConfig;
  annotations: Annotation[];
  /** Those that were demanded, if they are the obstacle. */
  promises?: PromiseVerdict[];
}

const REASONS: (Pick<Obstacle, "title" | "fails"> & { linesIn: (config: ClusterConfig) => string[] })[] = [
  {
    title: "Settings that can't work",
    fails: true,
    linesIn: ({ conflicts }) =>
      conflicts.map(({ reason, settings }) => `${reason}. See ${settings.map(withSource).join(", ")}`),
  },
  {
    title: "Unread, so nothing was tested",
    fails: false,
    linesIn: ({ unread }) => unread.map((remark) => `${withSource(remark)}: ${remark.reason}`),
  },
];

export function refusalOf(groups: readonly Group[]): Obstacle | undefined {
  for (const { linesIn, ...reason } of REASONS) {
    const found = groups.flatMap((group) => linesIn(group.config).map((line) => ({ line, group })));
    const lines = groupBy(found, ({ line }) => line).map((same) => {
      const topics = same.length < groups.length ? `for ${someOf(same.flatMap(({ group }) => group.topics))}: ` : "";
      return topics + same[0].line;
    });
    if (!found[0]) continue;
    const annotations = annotationsOfRefusal(groups, reason.fails);
    return { ...reason, lines, config: found[0].group.config, annotations };
  }
  return undefined;
}

/** The demanded promises that are inconclusive before any fault, for every group of topics. */
export const unjudgeableIn = (assessments: NonEmpty<Assessment>): PromiseVerdict[] =>
  assessments[0].demands.promises.flatMap((promise): PromiseVerdict[] => {
    const reasons = assessments.map((assessment) => assessment.whyUnjudgeable(promise));
    if (reasons.some(({ length }) => length === 0)) return [];
    return [{ promise, outcome: "inconclusive", reason: [...new Set(reasons.flat())].join("; "), cases: [] }];
  });

/** A cluster is not worth starting if none of the promises can be judged. */
export function refusalOfPromises(assessments: NonEmpty<Assessment>): Obstacle | undefined {
  const [{ config, demands }] = assessments;
  const promises = unjudgeableIn(assessments);
  if (promises.length < demands.promises.length) return undefined;
  const lines = promises.map(({ promise, reason }) => `INCONCLUSIVE ${promise}: ${reason}`);
  return { title: "Promises", lines, fails: false, config, annotations: [], promises };
}

/** Records and judges a refusal. */
export async function refusedRun(
  { title, lines, fails, config, annotations, promises = [] }: Obstacle,
  folder: string,
  rerun: string,
): Promise<RunResult> {
  const id = `${config.broker}/validate/settings`;
  const shows = fails ? "the settings can work together" : "all that could decide a promise is known";
  const history = beginHistory(folder, { id, expect: [] });
  if (fails) history.record({ type: "claim", name: shows, holds: false });
  history.close(fails ? { type: "end" } : { type: "abort", reason: lines.join("\n") });
  const described = await describeHistory(historyPath(folder, id));
  const cases = [{ ...resultWithoutCase(id, described), reason: lines.join("\n"), summary: "", shows, rerun }];
  writeRunLog(folder, { cases });
  return {
    format: RESULT_FORMAT,
    command: "validate",
    startedAt: new Date().toISOString(),
    durationMs: 0,
    outcome: outcomeOfRun(cases, undefined),
    runtime: "none",
    versions: {},
    cases,
    sections: [{ title, lines }],
    validation: asJson({
      verdict: `${fails ? "FAIL" : "INCONCLUSIVE"} before any cluster was started`,
      promises,
      cluster: explanation(config),
      annotations,
    }),
  };
}
