import { ANOMALY_NAMES, NO_RECOVERY, REFINES, type DamageName } from "../history/anomalies.js";
import { Judge, type Judgement } from "../checks/index.js";
import { mostLanded } from "../checks/schedule-log.js";
import { readHistory } from "../history/reader.js";
import { counted, duration } from "../support/words.js";
import type { CaseResult } from "./result.js";

export interface Expectation {
  expected: readonly DamageName[];
  /** What may appear too, and why. */
  tolerated?: CaseResult["tolerated"];
  /** The case needs no injected fault. */
  loadIsFault?: boolean;
}

export interface Verdict {
  outcome: "pass" | "fail" | "inconclusive";
  /** Why it isn't `pass`. */
  reason?: string;
}

/** The fields of a case's result that come from its history. */
export type HistoryDescription = Verdict &
  Pick<
    CaseResult,
    | "ended"
    | "provenFaults"
    | "anomalies"
    | "counts"
    | "summary"
    | "claims"
    | "brokerState"
    | "unavailableMs"
    | "recoveryMs"
    | "load"
    | "chaos"
  >;

export const CUT_SHORT = "the run was cut short by an interruption";

const NO_DAMAGE: Expectation = { expected: [] };

const inconclusive = (reason: string): Verdict => ({ outcome: "inconclusive", reason });
const failed = (reasons: string[]): Verdict => ({ outcome: "fail", reason: reasons.join("; ") });

/** Holds a judgement against what a case expects. */
export const verdict = (judgement: Judgement, expectation: Expectation): Verdict =>
  unlessCutShort(judgement, verdictOnCase(judgement, expectation));

/** For a history on its own: no fault is needed, and any anomaly or false claim fails it. */
export const verdictWithoutCase = (judgement: Judgement): Verdict =>
  unlessCutShort(judgement, verdictOnHistory(judgement));

function verdictOnCase(judgement: Judgement, expectation: Expectation): Verdict {
  const unfinished = whyUnfinished(judgement);
  if (unfinished !== undefined) return inconclusive(unfinished);

  const surprises = surprisesIn(judgement, expectation);
  const unproven = missingProof(judgement, expectation);
  // Damage that was seen convicts by itself. Damage that wasn't seen means something only if the test was a real one.
  if (unproven) return surprises.length > 0 ? failed(withoutFault(judgement, surprises)) : inconclusive(unproven);
  const absent = expectation.expected.filter((name) => !shows(judgement, name));
  const absence = absent.length > 0 ? [`expected ${absent.join(" and ")}, which did not appear`] : [];
  if (surprises.length > 0) return failed([...surprises, ...absence]);
  const idle = missingTraffic(judgement);
  if (idle) return inconclusive(idle);
  return absence.length > 0 ? failed(absence) : { outcome: "pass" };
}

function verdictOnHistory(judgement: Judgement): Verdict {
  const unfinished = whyUnfinished(judgement);
  if (unfinished !== undefined) return inconclusive(unfinished);
  const surprises = surprisesIn(judgement, NO_DAMAGE);
  if (surprises.length > 0) return failed(surprises);
  return judgement.counts.sent === 0 ? inconclusive("the history has no sends") : { outcome: "pass" };
}

/** Damage that an interrupted run did find still fails it. */
function unlessCutShort(judgement: Judgement, { outcome, reason = "" }: Verdict): Verdict {
  const { wasInterrupted, interruptedBy, ended, chaos } = judgement;
  if (!wasInterrupted) return reason ? { outcome, reason } : { outcome };
  const cause = interruptedBy ? `the run was cut short by ${interruptedBy}` : CUT_SHORT;
  const cutShort = chaos ? `${cause}, after ${chaos.faults.length} of ${counted(chaos.scheduled, "fault")}` : cause;
  if (outcome !== "fail" && ended) return inconclusive(cutShort);
  // Reports that have room for one line show the first.
  return { outcome: outcome === "fail" ? outcome : "inconclusive", reason: reason.replace(/$/m, `; ${cutShort}`) };
}

/** A cluster that never came back can't be read, so that is an end too. */
function whyUnfinished({ ended, noRecovery, abortReason }: Judgement): string | undefined {
  return ended || noRecovery !== undefined ? undefined : (abortReason ?? "the history stops before its end");
}

const shows = ({ anomalies, noRecovery }: Judgement, name: DamageName): boolean =>
  (name === NO_RECOVERY ? noRecovery : anomalies[name]) !== undefined;

const withoutFault = ({ faults }: Judgement, surprises: string[]): string[] =>
  faults.length === 0 ? [...surprises, "no fault was injected"] : surprises;

/** A story's faults must all land. Of a schedule's random ones, some may miss. */
function missingProof({ faults, chaos, counts }: Judgement, { loadIsFault }: Expectation): string | undefined {
  if (chaos) {
    const landed = chaos.faults.filter((fault) => fault.landed).length;
    if (mostLanded(landed, chaos.scheduled)) return undefined;
    if (landed === 0) return "no fault was proven to have landed";
    return `only ${landed} of ${counted(chaos.scheduled, "fault")} landed, and a pass needs more than half`;
  }
  // Every story sends a closing event, so that one is no load.
  if (loadIsFault && counts.sent < 2) return "its load is its fault, but it sent no load";
  if (faults.length === 0 && !loadIsFault) return "no fault was injected";
  for (const { name, target, injectedAt, provenAt } of faults) {
    if (injectedAt === undefined) return `the fault ${name} on ${target} has no record of its injection`;
    if (provenAt === undefined) return `the fault ${name} on ${target} was never proven to have landed`;
  }
  return undefined;
}

function missingTraffic({
  noRecovery,
  worked,
  workedAfterFault,
  faults,
  chaos,
  counts,
}: Judgement): string | undefined {
  if (noRecovery !== undefined) {
    return counts.acknowledged > 0 ? undefined : "no event was acknowledged, so the cluster may never have worked";
  }
  if (!worked) return "no event was both acknowledged and applied";
  // The rate leaves out what was acknowledged before the schedule began.
  if (chaos && chaos.loadMs > 0 && chaos.eventsPerSecond < 1) {
    return `next to nothing was acknowledged: under one event a second for ${duration(chaos.loadMs)}`;
  }
  return faults.length === 0 || workedAfterFault
    ? undefined
    : "no event sent after the fault was acknowledged and applied";
}

function surprisesIn({ anomalies, claims, noRecovery }: Judgement, expectation: Expectation): string[] {
  const unexpected = ANOMALY_NAMES.filter((name) => anomalies[name] && !allows(expectation, name));
  return [
    ...(unexpected.length > 0 ? [`unexpected ${unexpected.join(", ")}`] : []),
    ...claims.filter(({ holds }) => !holds).map(({ name }) => `the claim "${name}" is false`),
    ...(noRecovery === undefined || allows(expectation, NO_RECOVERY) ? [] : [`${NO_RECOVERY}: ${noRecovery}`]),
  ];
}

/** The name under which a case expects or tolerates this damage: its own, or one that it refines. */
export const allowedAs = ({ expected, tolerated = {} }: Expectation, name: DamageName): DamageName | undefined =>
  [name, ...(REFINES[name] ?? [])].find((listed) => expected.includes(listed) || listed in tolerated);

export const allows = (expectation: Expectation, name: DamageName): boolean =>
  allowedAs(expectation, name) !== undefined;

export async function judgeFile(path: string): Promise<Judgement> {
  const judge = new Judge();
  await readHistory(path, (record) => judge.observe(record));
  return judge.judgement();
}

export function describeJudgement(judgement: Judgement, { outcome, reason }: Verdict): HistoryDescription {
  const { ended, anomalies, counts, summary, claims, brokerState, unavailableMs, recoveryMs, load, chaos } = judgement;
  const timing = { unavailableMs, recoveryMs, load, chaos };
  const proven = judgement.faults.filter(({ provenAt }) => provenAt !== undefined);
  const provenFaults = [...new Set(proven.map(({ name }) => name))];
  return { outcome, reason, ended, provenFaults, anomalies, counts, summary, claims, brokerState, ...timing };
}

/** `unrecorded` is for a history that doesn't say what its case expected. */
export async function describeHistory(path: string, unrecorded: Expectation = NO_DAMAGE): Promise<HistoryDescription> {
  const judgement = await judgeFile(path);
  return describeJudgement(judgement, verdict(judgement, judgement.expectation ?? unrecorded));
}
