import { Assessment, canShow, refuseIdleAcceptance } from "../config/assessment.js";
import type { Group } from "../config/groups.js";
import type { Case } from "../runner/case.js";
import type { Scenario } from "../scenarios/scenario.js";
import type { ClusterConfig } from "../settings/model.js";
import type { Demands, PromiseName } from "../settings/promises.js";
import type { NonEmpty } from "../support/lists.js";
import { breaches, brokenIn, explaining, type Attempt } from "./attempt.js";
import { caseFor } from "./cases.js";
import { findFix, type Fix, type RunCase } from "./fix.js";

export interface PromiseVerdict {
  promise: PromiseName;
  outcome: "pass" | "fail" | "inconclusive";
  reason: string;
  /** The ids of the cases that it rests on. */
  cases: string[];
}

export interface Verdicts {
  config: ClusterConfig;
  /** Those that the config stands for, where the deployment has several. */
  topics: string[];
  promises: PromiseVerdict[];
  fix?: Fix;
  /** The producer that was tested, in words. */
  client: string;
  accepted: string[];
  /** The weak settings that the accepted faults would have shown. */
  waivedSettings: string[];
  resumesWithinMs: number;
  retentionMs?: number;
  upgradeTo?: string;
  notes: string[];
}

function judgePromise(promise: PromiseName, attempts: readonly Attempt[], assessment: Assessment): PromiseVerdict {
  const own = attempts.filter(({ judged }) => judged.includes(promise));
  const cases = own.map(({ result }) => result.id);
  const broken = own.flatMap((attempt) => {
    const found = breaches(promise, attempt);
    return found.length > 0 ? `in ${attempt.scenario}, ${found.join("; ")}` : [];
  });
  if (broken.length > 0) return { promise, outcome: "fail", reason: broken.join("; "), cases };
  // A case that failed with none of its promises broken has stopped for another reason, and shown nothing.
  const unfinished = own
    .filter((attempt) => attempt.result.outcome !== "pass" && brokenIn(attempt).length === 0)
    .map(({ scenario, result }) => `${scenario} was ${result.outcome}: ${result.reason?.split("\n")[0] ?? ""}`);
  const reasons = [...assessment.doubtsAbout(promise), ...unfinished];
  if (reasons.length === 0 && own.length === 0) reasons.push("no fault is left to test it");
  if (reasons.length > 0) return { promise, outcome: "inconclusive", reason: reasons.join("; "), cases };
  const waived = assessment.waivedFor(promise);
  const reason = [
    `held through ${own.map(({ scenario }) => scenario).join(", ")}`,
    ...(promise === "retention" ? ["the full time is computed, not run"] : []),
    ...(waived.length > 0 ? [`NOT tested, as accepted: ${waived.join(", ")}`] : []),
  ];
  return { promise, outcome: "pass", reason: reason.join("; "), cases };
}

/** Puts one cluster's config through the faults that test the promises demanded of it. */
export class Validation {
  readonly assessment: Assessment;

  private constructor(
    private readonly group: Group,
    demands: Demands,
    /** Tells the rows of one group's cases from another's. */
    private readonly rowSuffix: string,
  ) {
    this.assessment = new Assessment(group.config, demands);
  }

  static of(groups: NonEmpty<Group>, demands: Demands): NonEmpty<Validation> {
    const each = groups.map((group, at) => new Validation(group, demands, groups.length > 1 ? `-${at + 1}` : ""));
    refuseIdleAcceptance(
      demands,
      each.flatMap(({ assessment }) => [...assessment.riskyFaults, ...assessment.riskySettings]),
    );
    return each as NonEmpty<Validation>;
  }

  /** Every case that it may run with the user's own settings. */
  get cases(): Case[] {
    const { assessment } = this;
    return assessment.rig.scenarios.flatMap((scenario) => {
      const judged = assessment.judgedIn(scenario);
      return judged.length > 0 ? [caseFor(`validate${this.rowSuffix}`, assessment, scenario, judged)] : [];
    });
  }

  async run(runCase: RunCase, { prove = true } = {}): Promise<Verdicts> {
    const { assessment } = this;
    const { rig, config, demands } = assessment;
    const attempts: Attempt[] = [];
    for (const scenario of rig.scenarios) {
      const judged = assessment.judgedIn(scenario).filter((promise) => this.isWorthTrying(scenario, promise, attempts));
      if (judged.length === 0) continue;
      const result = await runCase(
        caseFor(`validate${this.rowSuffix}`, assessment, scenario, judged),
        assessment.version,
      );
      attempts.push({ scenario: scenario.name, judged, result });
    }
    const failed = attempts.filter((attempt) => brokenIn(attempt).length > 0);
    const proof = prove ? { runCase, row: `with-change${this.rowSuffix}` } : undefined;
    return {
      config,
      topics: this.group.topics,
      promises: demands.promises.map((promise) => judgePromise(promise, attempts, assessment)),
      fix: failed.length > 0 ? await findFix(this.group, assessment, failed, proof) : undefined,
      client: [rig.client, rig.consumer ?? []].flat().join(" and "),
      accepted: demands.accepted,
      waivedSettings: assessment.waivedSettings,
      resumesWithinMs: rig.resumesWithinMs,
      retentionMs: demands.retentionMs,
      upgradeTo: demands.upgradeTo,
      notes: [
        ...config.notes,
        ...rig.notes,
        ...(demands.promises.includes("zone-loss") ? assessment.zoning.notes : []),
      ],
    };
  }

  /** A promise is tested until it breaks, and after that only where a further weakness may show. */
  private isWorthTrying(scenario: Scenario, promise: PromiseName, attempts: readonly Attempt[]): boolean {
    if (!attempts.some((attempt) => brokenIn(attempt).includes(promise))) return true;
    const { weaknesses } = this.assessment;
    const shown = attempts.flatMap((attempt) => explaining(attempt, weaknesses));
    return weaknesses.some((weakness) => canShow(scenario, weakness, promise) && !shown.includes(weakness));
  }
}
