import type { Case } from "../runner/case.js";
import type { CaseResult } from "../runner/result.js";
import type { LoadedCluster } from "../config/load.js";
import { findSetting, type WrittenSetting, type Scope } from "../settings/model.js";
import type { Weakness } from "../settings/weakness.js";
import { brokenIn, explaining, type Attempt } from "./attempt.js";
import { caseFor } from "./cases.js";
import { Assessment } from "../config/assessment.js";

/** `version` is the broker's, where the config has one. */
export type RunCase = (definition: Case, version: string | undefined) => Promise<CaseResult>;

/** How a setting is known to be at fault: a fault showed it, or else it was computed, or inferred from a rule. */
type Basis = "shown" | "computed" | "inferred";

export interface Blame {
  key: string;
  value: string;
  source: string;
  reason: string;
  basis: Basis;
}

export interface Change {
  scope: Scope;
  key: string;
  from: string;
  to: string;
  /** Where the present value comes from. */
  source: string;
  reason: string;
  /** `follows` is for what only another change calls for. */
  basis: Basis | "follows";
}

export interface Fix {
  blamed: Blame[];
  changes: Change[];
  /** Promises that no setting keeps together, and what to choose between. */
  dilemmas: string[];
  /** The faults that failed, and for which no setting is known to be at fault. */
  unexplained: string[];
  /** Every fault that failed passed with the changes, and each change was shown by one. Undefined if none ran again. */
  proven?: boolean;
  /** The faults that ran again, and those of them that passed. */
  cases: string[];
  passed: string[];
}

const MAX_ROUNDS = 8;
const BASES = ["shown", "computed", "inferred", "follows"] as const;

/** The least change that leaves no weakness. One change can call for another: a third copy needs a third node. */
export function smallestChange(
  cluster: LoadedCluster,
  assessment: Assessment,
  basisOf: (weakness: Weakness) => Basis = () => "inferred",
): { changes: Change[]; changed: Assessment; dilemmas: Weakness[] } {
  const changes = new Map<string, Change>();
  const isDilemma = ({ costs }: Weakness) => costs !== undefined && assessment.demands.promises.includes(costs.promise);
  let changed = assessment;
  for (let round = 0; round < MAX_ROUNDS; round++) {
    // Half of such a change would mend some faults, and so look like the answer.
    const stuck = changed.weaknesses.filter(isDilemma).map(({ key }) => key);
    const weaknesses = changed.weaknesses.filter(({ key }) => !stuck.includes(key));
    if (weaknesses.length === 0) break;
    for (const weakness of weaknesses) {
      const { scope, key, to } = weakness;
      const { value: from = "", source = "default" } = findSetting(cluster.config.settings, scope, key) ?? {};
      const basis = round === 0 && weakness.promises.length > 0 ? basisOf(weakness) : "follows";
      const earlier = changes.get(`${scope} ${key}`);
      const isBetterKnown = earlier && BASES.indexOf(earlier.basis) <= BASES.indexOf(basis);
      const why = isBetterKnown ? earlier : ({ reason: weakness.reason, basis } as const);
      changes.set(`${scope} ${key}`, { scope, key, from, to, source, reason: why.reason, basis: why.basis });
    }
    const source = "the proposed change";
    const entries = Array.from(changes.values(), ({ scope, key, to }): WrittenSetting => ({
      scope,
      key,
      value: to,
      source,
    }));
    changed = new Assessment(cluster.changed(entries), assessment.demands);
  }
  const made = [...changes.values()].filter(({ from, to }) => from !== to);
  return { changes: made, changed, dilemmas: changed.weaknesses.filter(isDilemma) };
}

/** Names the settings at fault and the change, and runs the faults that it should mend again unless `proof` is absent. */
export async function findFix(
  cluster: LoadedCluster,
  assessment: Assessment,
  failed: readonly Attempt[],
  proof?: { runCase: RunCase; row: string },
): Promise<Fix> {
  const { config, weaknesses } = assessment;
  const shown = failed.flatMap((attempt) => explaining(attempt, weaknesses));
  const basisOf = (weakness: Weakness): Basis =>
    shown.includes(weakness) ? "shown" : weakness.isComputed ? "computed" : "inferred";
  const { changes, changed, dilemmas } = smallestChange(cluster, assessment, basisOf);
  const isComputed = (attempt: Attempt) =>
    attempt.scenario === "consumer-away" && weaknesses.some((weakness) => weakness.isComputed);
  const faults = failed.filter((attempt) => !isComputed(attempt));

  const results: CaseResult[] = [];
  for (const attempt of faults) {
    const causes = explaining(attempt, weaknesses);
    const scenario = changed.rig.scenarios.find(({ name }) => name === attempt.scenario);
    const isMended = causes.length > 0 && explaining(attempt, changed.weaknesses).length === 0;
    if (!proof || !scenario || !isMended) continue;
    const definition = caseFor(proof.row, changed, scenario, attempt.judged);
    results.push(await proof.runCase({ ...definition, twinIds: [attempt.result.id] }, changed.version));
  }
  const passed = results.filter(({ outcome }) => outcome === "pass").map(({ id }) => id);
  const isAllShown = changes.every(({ basis }) => basis === "shown" || basis === "follows");

  return {
    blamed: weaknesses
      .filter(({ promises }) => promises.length > 0)
      .map((weakness) => {
        const { scope, key, reason } = weakness;
        const { value = "", source = "default" } = findSetting(config.settings, scope, key) ?? {};
        return { key, value, source, reason, basis: basisOf(weakness) };
      }),
    changes,
    dilemmas: dilemmas.flatMap(({ promises, costs }) =>
      costs ? `No setting keeps ${[...promises, costs.promise].join(" and ")} together. ${costs.choices}` : [],
    ),
    unexplained: faults
      .filter((attempt) =>
        brokenIn(attempt).some((promise) => explaining({ ...attempt, judged: [promise] }, weaknesses).length === 0),
      )
      .map(({ scenario }) => scenario),
    proven: results.length === 0 ? undefined : passed.length === failed.length && isAllShown && dilemmas.length === 0,
    cases: results.map(({ id }) => id),
    passed,
  };
}
