import type { AnomalyName } from "../history/anomalies.js";
import { UsageError } from "../support/errors.js";
import { releaseNumber } from "./kinds.js";

const LOSS: AnomalyName[] = ["lost-event", "missing-effect", "skipped-event", "premature-progress", "changed-payload"];

/**
 * The anomalies that break each promise. A false claim of its own breaks it too. A promise that lists a finer anomaly
 * must list all that it refines: `validate` tolerates the rest, and that would allow the finer one.
 */
export const BROKEN_BY = {
  "no-loss": LOSS,
  available: [],
  "no-duplicates": ["duplicate-event"],
  ordered: ["reordered-event"],
  transactions: [...LOSS, "phantom-event", "phantom-effect", "aborted-read", "torn-transaction"],
  "power-loss": LOSS,
  retention: LOSS,
  "zone-loss": LOSS,
  upgrade: LOSS,
} satisfies Record<string, AnomalyName[]>;

export type PromiseName = keyof typeof BROKEN_BY;

export const PROMISES = Object.keys(BROKEN_BY) as readonly PromiseName[];
export const DEFAULT_PROMISES = "no-loss,available,retention=1h";

/** What could lose an event anyway could lose it in a zone's loss or an upgrade. */
export const withOtherLosses = (promises: readonly PromiseName[]): readonly PromiseName[] =>
  promises.includes("no-loss") ? [...promises, "zone-loss", "upgrade"] : promises;

/** What the user asks of a config. */
export interface Demands {
  promises: PromiseName[];
  /** How soon writes and consuming must resume, if the user says. */
  availableMs?: number;
  /** How long a consumer may be away. */
  retentionMs?: number;
  /** The version that the cluster must get to. */
  upgradeTo?: string;
  /** What fills a size limit. */
  bytesPerSecond?: number;
  /** The faults and settings whose risk the team takes. */
  accepted: string[];
}

export interface DemandFlags {
  require?: readonly string[];
  accept?: readonly string[];
  traffic?: string;
}

const UNIT_MS = { w: 604_800_000, d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000, ms: 1 };
const LONGEST_OUTAGE_MS = 600_000;

function parseDuration(promise: string, text: string): number {
  const [, amount, unit] = /^([1-9]\d{0,8})(ms|[smhdw])$/.exec(text) ?? [];
  if (!amount) throw new UsageError(`--require ${promise} takes a duration, as in ${promise}=30s, 12h or 7d`);
  return Number(amount) * UNIT_MS[unit as keyof typeof UNIT_MS];
}

/** In the largest unit, up to days, that divides it. */
export function shortDuration(ms: number): string {
  const [unit, size] = Object.entries(UNIT_MS).find(([name, length]) => name !== "w" && ms % length === 0) ?? ["ms", 1];
  return `${ms / size}${unit}`;
}

function parseTraffic(text: string): number {
  const [, amount, prefix = "", binary, per] = /^(\d{1,12}(?:\.\d+)?) ?(?:([kKMGT])(i)?)?B\/([smhd])$/.exec(text) ?? [];
  const bytes = Number(amount) * (binary ? 1024 : 1000) ** (prefix ? "KMGT".indexOf(prefix.toUpperCase()) + 1 : 0);
  if (bytes > 0) return (bytes * 1000) / UNIT_MS[per as keyof typeof UNIT_MS];
  throw new UsageError("--traffic takes bytes over a time, as in 500kB/s or 2GiB/h");
}

const itemsOf = (lists: readonly string[]): string[] =>
  lists.flatMap((list) => list.split(",")).map((item) => item.trim());

export function parseDemands({ require = [DEFAULT_PROMISES], accept = [], traffic }: DemandFlags = {}): Demands {
  const demands: Demands = { promises: [], accepted: [...new Set(itemsOf(accept))] };
  for (const item of itemsOf(require)) {
    const [name, value] = item.split("=");
    const promise = PROMISES.find((known) => known === name);
    if (!promise) throw new UsageError(`There is no promise "${name ?? ""}". Choose from: ${PROMISES.join(", ")}`);
    if (promise === "retention") {
      demands.retentionMs = Math.max(demands.retentionMs ?? 0, parseDuration(promise, value ?? ""));
    } else if (promise === "available" && value !== undefined) {
      demands.availableMs = Math.min(demands.availableMs ?? Infinity, parseDuration(promise, value));
    } else if (promise === "upgrade") {
      if (!releaseNumber.read(value ?? "") || (demands.upgradeTo ?? value) !== value) {
        throw new UsageError("--require upgrade takes one version, as in upgrade=4.3.1");
      }
      demands.upgradeTo = value;
    } else if (value !== undefined) throw new UsageError(`--require ${promise} takes no value`);
    if (!demands.promises.includes(promise)) demands.promises.push(promise);
  }
  if ((demands.availableMs ?? 0) > LONGEST_OUTAGE_MS) throw new UsageError("--require available takes at most 10m");
  if (traffic !== undefined) demands.bytesPerSecond = parseTraffic(traffic);
  return demands;
}
