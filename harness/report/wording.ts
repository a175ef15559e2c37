import { ANOMALY_NAMES, NO_RECOVERY, type AnomalyName, type DamageName } from "../history/anomalies.js";
import type { CaseResult, Outcome, RunResult } from "../runner/result.js";
import { allowedAs } from "../runner/verdict.js";
import { abridge, counted, duration } from "../support/words.js";

/** An outcome, except that a pass is split by what the case showed: passing is no praise for an unsafe setting. */
export type Standing = Exclude<Outcome, "pass"> | "safe" | "unsafe";

/** These stay in the broker, and do no harm while every effect is right. */
const HARMLESS: readonly DamageName[] = [
  "duplicate-event",
  "position-conflict",
  "position-mismatch",
  "progress-regressed",
];

export const anomalyNames = ({ anomalies }: CaseResult): AnomalyName[] =>
  ANOMALY_NAMES.filter((name) => anomalies[name]);

/** What a case that passed showed. It has no `no-recovery` unless it expects one. */
export const damageNames = (result: CaseResult): DamageName[] => [
  ...anomalyNames(result),
  ...result.expected.filter((name) => name === NO_RECOVERY),
];

export const expectsDamage = ({ expected, library }: CaseResult): boolean =>
  expected.some((name) => library !== undefined || !HARMLESS.includes(name));

export function standingOf(result: CaseResult): Standing {
  if (result.outcome !== "pass") return result.outcome;
  // A library is judged by the log, whatever an inbox then absorbs.
  if (result.library) return damageNames(result).length > 0 ? "unsafe" : "safe";
  // Unless it is what the case sets out to show, this comes from a change of workers, and not from the setting.
  const isAside = (name: DamageName) => name === "reordered-effect" && !expectsDamage(result);
  return damageNames(result).every((name) => HARMLESS.includes(name) || isAside(name)) ? "safe" : "unsafe";
}

export const needsAttention = ({ outcome }: CaseResult): boolean => outcome === "fail" || outcome === "inconclusive";

/** What the outcome means for the setting that the case ran with. */
export function headline(result: CaseResult): string {
  const names = damageNames(result).join(", ");
  switch (standingOf(result)) {
    case "safe":
      if (result.anomalies["reordered-effect"]) return `held; seen but not judged here: ${names}`;
      return names ? `held: ${names} did no harm` : "held";
    case "unsafe":
      if (expectsDamage(result)) return `UNSAFE, as expected: ${names}`;
      return `UNSAFE, ${result.library ? "as these settings may be" : "though not judged here"}: ${names}`;
    default:
      return result.reason ?? result.outcome;
  }
}

export interface AnomalyLine {
  name: AnomalyName;
  status: "expected" | "tolerated" | "unexpected";
  /** Why it is tolerated. */
  excuse?: string;
  ids: string[];
}

export function anomalyLines(result: CaseResult): AnomalyLine[] {
  return anomalyNames(result).map((name) => {
    const ids = result.anomalies[name] ?? [];
    const listed = allowedAs(result, name);
    if (listed === undefined) return { name, status: "unexpected", ids };
    if (listed === NO_RECOVERY || result.expected.includes(listed)) return { name, status: "expected", ids };
    return { name, status: "tolerated", excuse: result.tolerated[listed], ids };
  });
}

/** `verify` watches a service from outside, so its cases know nothing of deliveries. */
export const isOfService = ({ id }: CaseResult): boolean => id.split("/")[1] === "verify";

/** The log and Postgres are read last, so in a history that stops early their 0 is no count. */
export function countLines(result: CaseResult): { name: string; count: number; text: string }[] {
  const { counts, ended } = result;
  return Object.entries(counts).map(([name, count]) => {
    if (name === "delivered" && count === 0 && isOfService(result)) return { name, count, text: "not observed" };
    const unread = ended === false && count === 0 && (name === "stored" || name === "effects");
    return { name, count, text: unread ? "not read" : counted(count) };
  });
}

export function someOf(ids: readonly string[], shown = 5): string {
  const first = ids.slice(0, shown).map((id) => abridge(id));
  return first.join(", ") + (ids.length > shown ? ` and ${counted(ids.length - shown)} more` : "");
}

export const firstLine = (text: string): string => text.split(/\r?\n/)[0] ?? "";

/** What a reason says after its first line. */
export const furtherLines = (result: CaseResult): string[] => headline(result).split(/\r?\n/).slice(1);

function tally(cases: readonly CaseResult[]): Record<Standing, number> {
  const counts = { fail: 0, inconclusive: 0, safe: 0, unsafe: 0, skipped: 0 };
  for (const result of cases) counts[standingOf(result)]++;
  return counts;
}

/** "1 failed, 3 held", the gravest first. */
export function standingCounts(cases: readonly CaseResult[], brief = false): string {
  const { fail, inconclusive, skipped, safe, unsafe } = tally(cases);
  const damage = cases.some(({ library }) => library)
    ? "damage that is known, or breaks no promise"
    : "the damage of an unsafe setting";
  const parts = [
    [fail, "failed"],
    [inconclusive, "inconclusive"],
    [safe, "held"],
    [unsafe, brief ? "unsafe" : `showed ${damage}`],
    [skipped, "skipped"],
  ] as const;
  return parts.flatMap(([count, what]) => (count > 0 ? `${count} ${what}` : [])).join(", ");
}

export const totals = ({ cases }: RunResult): string =>
  cases.length === 0 ? "No case ran" : `${counted(cases.length, "case")}: ${standingCounts(cases)}`;

/** They qualify a pass, and say nothing of another outcome. */
export const limitsOf = ({ outcome, limits = [] }: RunResult): string[] => (outcome === "pass" ? limits : []);

/** What follows the outcome in a run's first line: `validate`'s own verdict, or else the totals and their limits. */
export function verdictOf(run: RunResult): string {
  const own = run.validation?.verdict;
  return typeof own === "string" ? own.replace(/^[A-Z]+ */, "") : [totals(run), ...limitsOf(run)].join("; ");
}

/** What keeps the run from passing besides its cases. Beside a failure it is no cause of that, and must not read so. */
export const doubtOf = ({ outcome, reason }: RunResult): string | undefined =>
  reason !== undefined && outcome === "fail" ? `Even without its failures this run could not pass: ${reason}` : reason;

/** The sections, less one that only repeats the verdict. */
export const conclusionsOf = ({ sections = [], validation }: RunResult): NonNullable<RunResult["sections"]> =>
  sections.filter(({ lines }) => lines.length !== 1 || lines[0] !== validation?.verdict);

/** Its cases are only the steps to a conclusion of the command's own, which is what the reader came for. */
export const concludesFromCases = ({ validation, shrink }: RunResult): boolean => (validation ?? shrink) !== undefined;

/** Failed cases, then inconclusive ones. */
export const gravestFirst = ({ cases }: RunResult): CaseResult[] =>
  cases.filter(needsAttention).sort((a, b) => a.outcome.localeCompare(b.outcome));

export function timing({ unavailableMs, recoveryMs }: CaseResult, leastMs = 0): string {
  const worthTelling = (ms: number | undefined): ms is number => ms !== undefined && ms >= leastMs;
  return [
    ...(worthTelling(unavailableMs) ? [`longest wait for an ack ${duration(unavailableMs)}`] : []),
    ...(worthTelling(recoveryMs) ? [`healthy ${duration(recoveryMs)} after healing began`] : []),
  ].join(", ");
}
