import type { Case } from "../../runner/case.js";
import type { CaseResult } from "../../runner/result.js";
import { nodesOf } from "../../runtime/topology.js";
import { UsageError } from "../../support/errors.js";
import type { LoadedCluster } from "../load.js";
import type { ClusterConfig } from "../model.js";
import { BROKEN_BY, type PromiseName, type Required } from "../promises.js";
import { Values } from "../values.js";
import { smallestChange, weaknessesOf, type Change } from "../weaknesses/index.js";
import type { Weakness } from "../weaknesses/weakness.js";
import { caseFor } from "./cases.js";
import { kafkaRig } from "./kafka.js";
import { olderKafkaDoubt } from "./older-kafka.js";
import { pulsarRig } from "./pulsar.js";
import { redisRig } from "./redis.js";
import type { Rig } from "./rig.js";

export interface PromiseVerdict {
  promise: PromiseName;
  outcome: "pass" | "fail" | "inconclusive";
  reason: string;
  /** The ids of the cases that it rests on. */
  cases: string[];
}

export interface Fix {
  changes: Change[];
  /** Whether the faults that failed passed with the changes. Undefined if they weren't run again. */
  proven?: boolean;
  cases: string[];
}

export interface Verdicts {
  promises: PromiseVerdict[];
  fix?: Fix;
  resumesWithinMs: number;
  notes: string[];
}

type RunCase = (definition: Case) => Promise<CaseResult>;

interface Tried {
  trial: string;
  judged: PromiseName[];
  result: CaseResult;
}

const MOST_NODES = 16;
const RIGS = { kafka: kafkaRig, pulsar: pulsarRig, redis: redisRig };

export function rigFor(config: ClusterConfig, required: Required): Rig {
  const weaknesses = weaknessesOf(config, required);
  const rig = RIGS[config.broker](new Values(config), required, weaknesses) as unknown as Rig;
  if (nodesOf(rig.setup.cluster).length > MOST_NODES) {
    throw new UsageError(
      `With its replication settings kept, this cluster needs more than the limit of ${MOST_NODES} processes`,
    );
  }
  return { ...rig, foreseen: weaknesses.flatMap(({ promises }) => promises) };
}

/** What shows, in this result, that the promise is broken. */
function breaches(promise: PromiseName, { judged, result }: Tried): string[] {
  if (result.outcome !== "fail" || !judged.includes(promise)) return [];
  const anomalies = BROKEN_BY[promise].flatMap((name) => {
    const ids = result.anomalies[name];
    return ids ? [`${name} ${ids.slice(0, 5).join(", ")}${ids.length > 5 ? ` and ${ids.length - 5} more` : ""}`] : [];
  });
  const claims = result.claims.filter(({ name, holds }) => !holds && name.startsWith(`${promise}: `));
  return [...anomalies, ...claims.map(({ name }) => `it is false that ${name.slice(promise.length + 2)}`)];
}

/** `doubts` are reasons that rule out a pass. */
function judgePromise(promise: PromiseName, tried: readonly Tried[], doubts: readonly string[]): PromiseVerdict {
  const own = tried.filter(({ judged }) => judged.includes(promise));
  const cases = own.map(({ result }) => result.id);
  const broken = own.find((attempt) => breaches(promise, attempt).length > 0);
  if (broken)
    return { promise, outcome: "fail", reason: `in ${broken.trial}, ${breaches(promise, broken).join("; ")}`, cases };
  const unfinished = own
    .filter(({ result }) => result.outcome === "inconclusive" || result.outcome === "skipped")
    .map(({ trial, result }) => `${trial} was ${result.outcome}: ${result.reason?.split("\n")[0] ?? ""}`);
  const reasons = [...doubts, ...unfinished];
  if (reasons.length === 0 && own.length === 0) reasons.push("no fault tests it");
  if (reasons.length > 0) return { promise, outcome: "inconclusive", reason: reasons.join("; "), cases };
  const computed = promise === "retention" ? "; the full time is computed, not run" : "";
  return {
    promise,
    outcome: "pass",
    reason: `held through ${own.map(({ trial }) => trial).join(", ")}${computed}`,
    cases,
  };
}

const asDoubt = ({ key, reason, dependsOnTraffic }: Weakness): string =>
  `${dependsOnTraffic ? "it depends on the traffic" : "the faults did not show it"}, but with this ${key} ${reason}`;

/** Puts one cluster's config through the faults that test the required promises. */
export class Validation {
  private readonly rig: Rig;

  constructor(
    private readonly cluster: LoadedCluster,
    private readonly required: Required,
  ) {
    this.rig = rigFor(cluster.config, required);
  }

  /** Every case that it may run with the user's own settings. */
  get cases(): Case[] {
    return this.rig.trials.flatMap((trial) => {
      const judged = trial.promises.filter((promise) => this.required.promises.includes(promise));
      return judged.length > 0 ? [caseFor("validate", this.cluster.config, this.rig, trial, judged)] : [];
    });
  }

  /** A promise is tested until it breaks. */
  async run(runCase: RunCase, { prove = true, isVersionChosen = false } = {}): Promise<Verdicts> {
    const { rig, required } = this;
    const { config } = this.cluster;
    const tried: Tried[] = [];
    const stands = (promise: PromiseName) =>
      required.promises.includes(promise) && tried.every((attempt) => breaches(promise, attempt).length === 0);
    for (const trial of rig.trials) {
      const judged = trial.promises.filter(stands);
      if (judged.length > 0)
        tried.push({
          trial: trial.name,
          judged,
          result: await runCase(caseFor("validate", config, rig, trial, judged)),
        });
    }
    const weaknesses = weaknessesOf(config, required);
    const promises = required.promises.map((promise) =>
      judgePromise(promise, tried, [
        ...[rig.untestable?.[promise] ?? []].flat(),
        ...(promise === "no-loss" && !isVersionChosen ? olderKafkaDoubt(config) : []),
        ...config.unread.map(({ key, source, reason }) => `${key} at ${source} could change it, and ${reason}`),
        ...weaknesses.filter((weakness) => weakness.promises.includes(promise)).map(asDoubt),
      ]),
    );
    const failed = tried.filter(({ result }) => result.outcome === "fail");
    const fix = failed.length > 0 ? await this.fix(failed, prove ? runCase : undefined) : undefined;
    return { promises, fix, resumesWithinMs: rig.resumesWithinMs, notes: [...config.notes, ...rig.notes] };
  }

  private async fix(failed: readonly Tried[], runCase?: RunCase): Promise<Fix> {
    const { changes, config } = smallestChange(this.cluster, this.required);
    if (changes.length === 0 || !runCase) return { changes, cases: [] };
    const rig = rigFor(config, this.required);
    const results: CaseResult[] = [];
    for (const { trial: name, judged } of failed) {
      const trial = rig.trials.find((candidate) => candidate.name === name);
      if (trial)
        results.push(
          await runCase({
            ...caseFor("with-change", config, rig, trial, judged),
            twinId: `${config.broker}/validate/${name}`,
          }),
        );
    }
    const proven = results.length === failed.length && results.every(({ outcome }) => outcome === "pass");
    return { changes, proven, cases: results.map(({ id }) => id) };
  }
}
