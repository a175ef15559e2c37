import { ANOMALY_NAMES, NO_RECOVERY } from "../history/anomalies.js";
import type { Case } from "./case.js";
import { overallOutcome, type CaseResult, type Outcome } from "./result.js";
import { allows } from "./verdict.js";

type StoredTwins = Pick<CaseResult, "twin" | "moreTwins">;

/** In format 1 `twin` is one id, so the others are stored beside it. */
export const storedTwins = ([twin, ...more]: readonly string[] = []): StoredTwins => ({
  twin,
  moreTwins: more.length > 0 ? more : undefined,
});

export const twinsOf = ({ twin, moreTwins = [] }: StoredTwins): string[] => [twin ?? [], moreTwins].flat();

/** Either may be the one that names the other. */
export const areTwins = (one: CaseResult, other: CaseResult): boolean =>
  twinsOf(one).includes(other.id) || twinsOf(other).includes(one.id);

/** The chosen cases, and after them the twins that they need as controls. */
export function withTwins(chosen: readonly Case[], all: readonly Case[]): Case[] {
  const needed = new Set(chosen);
  // The loop also visits what it adds, so a twin brings its own.
  for (const { twinIds } of needed) for (const twin of all.filter(({ id }) => twinIds?.includes(id))) needed.add(twin);
  return [...needed];
}

function showedDamage(twin: CaseResult, safe: CaseResult): boolean {
  // Such a twin is a config under test, and the safe case is that config with a change.
  if (twin.expected.length === 0) return twin.outcome === "fail";
  if (twin.outcome === "pass" && twin.expected.includes(NO_RECOVERY)) return true;
  const hasVerdict = twin.outcome === "pass" || twin.outcome === "fail";
  return hasVerdict && ANOMALY_NAMES.some((name) => twin.anomalies[name] && !allows(safe, name));
}

function sharesFault(twin: CaseResult, safe: CaseResult): boolean {
  // Both tell one scenario, in which the change itself may turn a wiped disk into a kill.
  if (twin.expected.length === 0) return true;
  if (twin.loadIsFault && safe.loadIsFault) return true;
  return twin.provenFaults?.some((name) => safe.provenFaults?.includes(name)) ?? false;
}

const faultsOf = ({ provenFaults = [] }: CaseResult): string => provenFaults.join(", ") || "none";

/** Why the twin is no control for the safe case, if it isn't. */
function flawOf(twin: CaseResult, safe: CaseResult): string | undefined {
  if (!showedDamage(twin, safe)) {
    return twin.outcome === "pass" || twin.outcome === "fail" ? "showed no damage" : `was ${twin.outcome}`;
  }
  return sharesFault(twin, safe) ? undefined : `met other faults (${faultsOf(twin)}) than it did (${faultsOf(safe)})`;
}

/** Unless the same fault did damage with the protection off, a case that held may only have met a harmless fault. */
export function heldAgainst(result: CaseResult, twins: readonly (CaseResult | undefined)[]): CaseResult {
  if (result.outcome !== "pass") return result;
  for (const twin of twins) {
    const flaw = twin && flawOf(twin, result);
    if (!flaw) continue;
    return { ...result, outcome: "inconclusive", reason: `its twin ${twin.id} ${flaw}, so holding proves nothing` };
  }
  return result;
}

export function heldAgainstTwins(cases: readonly CaseResult[]): CaseResult[] {
  const byId = new Map(cases.map((result) => [result.id, result]));
  return cases.map((result) =>
    heldAgainst(
      result,
      twinsOf(result).map((id) => byId.get(id)),
    ),
  );
}

/** A reason that concerns the whole run rules out `pass`, but doesn't hide a `fail`. */
export function outcomeOfRun(cases: readonly CaseResult[], reason: string | undefined): Outcome {
  const outcomes = heldAgainstTwins(cases).map(({ outcome }) => outcome);
  return overallOutcome(reason === undefined ? outcomes : [...outcomes, "inconclusive"]);
}
