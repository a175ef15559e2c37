import type { CaseResult } from "../runner/result.js";
import { counted, duration } from "../support/words.js";
import { loadInWords, shortfall } from "./load.js";

const HEADER = [
  "#",
  "Episode",
  "At",
  "Fault",
  "Role",
  "Target",
  "Events",
  "In flight",
  "Available",
  "Longest gap",
  "Recovery",
  "Evidence",
];

const orBlank = (value: number | undefined, write: (value: number) => string): string =>
  value === undefined ? "" : write(value);

/** A schedule's faults under a header row; no rows for any other case. */
export function faultTable({ chaos }: CaseResult): string[][] {
  const rows = (chaos?.faults ?? []).map((fault) => [
    String(fault.number),
    orBlank(fault.episode, String),
    duration(fault.injectedAtMs ?? fault.atMs),
    fault.kind,
    fault.role,
    fault.target ?? "",
    orBlank(fault.eventsMet, counted),
    orBlank(fault.mostInFlight, counted),
    fault.landed ? orBlank(fault.availability, (share) => `${Math.floor(100 * share)}%`) : "missed",
    orBlank(fault.unavailableMs, duration),
    orBlank(fault.recoveryMs, duration),
    fault.evidence,
  ]);
  return rows.length > 0 ? [HEADER, ...rows] : [];
}

/** What the schedules of these cases covered together, as labels and texts. */
export function coverage(cases: readonly CaseResult[]): [label: string, text: string][] {
  const schedules = cases.flatMap(({ chaos }) => chaos ?? []);
  if (schedules.length === 0) return [];
  const faults = schedules.flatMap((schedule) => schedule.faults);
  const landed = faults.filter((fault) => fault.landed);
  const times = (kind: string): number => landed.filter((fault) => fault.kind === kind).length;
  const kinds = [...new Set(faults.map(({ kind }) => kind))].sort();
  const scheduled = schedules.reduce((sum, schedule) => sum + schedule.scheduled, 0);
  const unreached = scheduled > faults.length ? `, ${counted(scheduled - faults.length)} not reached` : "";
  const loads = cases.flatMap(({ chaos, load }) => (chaos && load ? load : []));
  const lines: [string, string][] = [
    ["Load", loadInWords(loads)],
    ["Slow load", shortfall(loads)],
    ["Faults", `${counted(landed.length)} landed, ${counted(faults.length - landed.length)} missed${unreached}`],
    ["Kinds covered", kinds.flatMap((kind) => (times(kind) > 0 ? `${kind} ×${times(kind)}` : [])).join(", ")],
    ["Never landed", kinds.filter((kind) => times(kind) === 0).join(", ")],
    ["Pairs covered", [...new Set(schedules.flatMap(({ pairs }) => pairs))].sort().join(", ")],
  ];
  return lines.filter(([, text]) => text);
}
