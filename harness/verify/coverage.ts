import type { RunResult } from "../runner/result.js";
import { groupBy } from "../support/lists.js";
import { masked } from "../support/masking.js";
import type { Lesson } from "./lesson.js";
import type { ServiceSpec } from "./service-spec.js";
import { describeStep, isLasting } from "./steps.js";
import { WINDOWS, windowsFor } from "./windows/index.js";

const listed = (label: string, names: readonly string[]) => (names.length > 0 ? [`${label}: ${names.join(", ")}`] : []);

export function stepsTried({ steps, polls }: Lesson): string[] {
  return [
    ...steps.map((step, at) => `${at + 1}. ${describeStep(step)}${isLasting(step) ? "" : ", in a transaction"}`),
    ...polls.map((poll) => `A poll, broken only through the steps that it leads to: ${describeStep(poll)}`),
  ];
}

function compared({ effects, ignored = [] }: ServiceSpec, { stable, norms }: Lesson): string[] {
  const views = [...stable];
  const outputs = [...norms.values()].flat().filter(({ kind }) => kind !== "table");
  return [
    ...(effects === undefined ? [] : [`Effects: the rows of ${masked(effects)}`]),
    ...listed(
      `Compared with an undisturbed run${effects === undefined ? "" : ", in hot-key"}`,
      views.flatMap(([table, view]) => (view ? [table] : [])),
    ),
    ...listed("Counted for each event", [...new Set(outputs.map(({ name }) => masked(name)))]),
    ...listed(
      "Not compared, since they differ between undisturbed runs",
      views.flatMap(([table, view]) => view?.volatile.map((column) => `${table}.${column}`) ?? [table]),
    ),
    ...listed("Left out by --ignore", ignored),
  ];
}

export interface Limits {
  accepted: readonly string[];
  /** Why the service could reach more than the throwaway servers. */
  unsealed?: string;
}

/** What the options took out of a pass, briefly enough for its first line. */
export function narrowingOf(spec: ServiceSpec, chosen: readonly string[], accepted: readonly string[]): string[] {
  const names = windowsFor(spec).map(({ name }) => name);
  const leftOut = names.filter((name) => !chosen.includes(name) && !accepted.includes(name));
  return [
    ...(leftOut.length > 0 ? [`--window left out ${leftOut.length} of ${names.length} windows`] : []),
    ...listed("--ignore left out", spec.ignored ?? []),
    ...listed("risks accepted", accepted),
  ];
}

/** What a verdict speaks for. Every claim of a window marks a limit of what it showed. */
export function coverageOf(
  { cases }: RunResult,
  spec: ServiceSpec,
  lesson: Lesson | undefined,
  limits: Limits,
): string[] {
  const { accepted, unsealed } = limits;
  const nameOf = ({ id }: { id: string }): string => id.slice(id.lastIndexOf("/") + 1);
  const held = cases.filter(({ outcome }) => outcome === "pass");
  const names = windowsFor(spec).map(({ name }) => name);
  const reordering = held.filter(({ anomalies }) => anomalies["reordered-effect"]).map(nameOf);
  const claims = held.flatMap((result) => result.claims.map(({ name }) => ({ name, window: nameOf(result) })));
  const untested = [
    ...(spec.keepsOrder ? [] : ["the order of a key's events (--ordered)"]),
    spec.request ? "a request that its caller sends again, and its consuming side" : "its HTTP side (--request)",
    "effects outside Postgres, $EFFECTS_URL and $OUT_TOPIC",
    "steps that none of these events led to",
  ];
  return [
    ...(lesson ? compared(spec, lesson) : []),
    ...listed("Held", held.map(nameOf)),
    ...listed("Accepted, and not tested", accepted),
    ...listed(
      "Left out by --window",
      names.filter((name) => !cases.map(nameOf).includes(name) && !accepted.includes(name)),
    ),
    ...listed(
      "Only for a consumer",
      WINDOWS.map(({ name }) => name).filter((name) => !names.includes(name)),
    ),
    ...groupBy(claims, ({ name }) => name).map(
      (same) => `In ${same.map(({ window }) => window).join(", ")}, ${same[0].name}`,
    ),
    ...listed("It applied a key's events out of order, which fails only with --ordered, in", reordering),
    `Never tested: ${untested.join("; ")}`,
    ...(unsealed ? [`It could reach any address, since ${unsealed}`] : []),
  ];
}
