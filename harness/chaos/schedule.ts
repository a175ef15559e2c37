import { z } from "zod";
import { BROKER_NAMES, brokerNamed } from "../brokers/index.js";
import { aimInWords, kindNamed, KINDS } from "../faults/catalogue.js";
import { rolesFor } from "../faults/kind.js";
import { STAGE } from "../faults/publisher-crash.js";
import { duration } from "../support/words.js";

export const SCHEDULE_FORMAT = 1;
export const LONGEST_RUN_MS = 12 * 3_600_000;
export const RATES = { least: 5, usual: 500, most: 20_000 };
/** What one seed may make. Its history then takes about a gigabyte, and its final read some minutes. */
export const MOST_EVENTS = 1_000_000;

export const LOADS = ["events", "transactions"] as const;
export type LoadName = (typeof LOADS)[number];

/** A stage makes one more event of each, and others that it aborts. */
export const mostEventsOf = (load?: LoadName): number => (load === "transactions" ? 0.4 : 1) * MOST_EVENTS;

export function whyNoLoad(broker: string, load?: LoadName): string | undefined {
  if (load !== "transactions" || brokerNamed(broker).chaos.pipeline) return undefined;
  const able = BROKER_NAMES.filter((name) => brokerNamed(name).chaos.pipeline);
  return `${broker} has no transactions that read and write; that load runs on ${able.join(" and ")}`;
}

/** The highest rate at which a load of this length makes no more than these events. */
export const rateThatFits = (durationMs: number, mostEvents: number): number =>
  Math.floor((1000 * mostEvents) / durationMs);

/** Only a transactional load has a stage to aim at, and that stage and its readers count on the partitions that they began with. */
export function rolesUnder(load: LoadName | undefined, kind: string, broker: string): string[] {
  const roles = rolesFor(kindNamed(kind), brokerNamed(broker).roles);
  if (load !== "transactions") return roles.filter((role) => role !== STAGE);
  return kindNamed(kind).movesKeys ? [] : roles;
}

const ms = z.int().min(0).max(LONGEST_RUN_MS);

const scheduledFault = z.strictObject({
  kind: z.enum(KINDS),
  role: z.string().describe("what it is aimed at"),
  atMs: ms.describe("from the start of the load; later if the cluster has yet to recover"),
  forMs: ms.min(1),
});

/** `schedule.json`. An unknown field is refused, since a misspelt one would quietly test something else. */
export const scheduleFile = z
  .strictObject({
    format: z.literal(SCHEDULE_FORMAT),
    broker: z.enum(BROKER_NAMES),
    seed: z.int().min(0).optional().describe("where the faults came from; a replay doesn't use it"),
    note: z.string().optional(),
    durationMs: ms.describe("the load lasts at least this long"),
    eventsPerSecond: z.int().min(RATES.least).max(RATES.most),
    load: z.enum(LOADS).optional().describe("events by default"),
    client: z.string().optional().describe("the library that sends, as NAME@VERSION; by default the harness's own"),
    recoveryMs: ms
      .min(1000)
      .optional()
      .describe("how long the cluster gets after each episode; two minutes by default"),
    config: z
      .record(z.string(), z.record(z.string(), z.string()))
      .optional()
      .describe("the settings in effect, by scope and key; without it, the safe settings"),
    faults: z.array(scheduledFault).min(1),
  })
  .superRefine(({ broker, load, faults }, context) => {
    const refusal = whyNoLoad(broker, load);
    if (refusal) context.addIssue({ code: "custom", path: ["load"], message: refusal });
    faults.forEach(({ kind, role }, at) => {
      const roles = rolesUnder(load, kind, broker);
      if (roles.includes(role)) return;
      const message = `on ${broker}, ${aimInWords(kind, roles)}`;
      context.addIssue({ code: "custom", path: ["faults", at, "role"], message });
    });
  });

export type Schedule = z.infer<typeof scheduleFile>;
export type ScheduledFault = z.infer<typeof scheduledFault>;

export const endOf = (faults: readonly ScheduledFault[]): number =>
  faults.reduce((end, { atMs, forMs }) => Math.max(end, atMs + forMs), 0);

export const startOf = (faults: readonly ScheduledFault[]): number =>
  faults.reduce((start, { atMs }) => Math.min(start, atMs), Infinity);

/** Faults that overlap form an episode. The cluster must recover from one before the next begins. */
export function episodesOf<Fault extends ScheduledFault>(faults: readonly Fault[]): Fault[][] {
  const episodes: Fault[][] = [];
  let end = -1;
  for (const fault of faults.toSorted((a, b) => a.atMs - b.atMs)) {
    if (fault.atMs >= end) episodes.push([]);
    episodes.at(-1)?.push(fault);
    end = Math.max(end, fault.atMs + fault.forMs);
  }
  return episodes;
}

export const nameOf = ({ kind, role }: ScheduledFault): string => (kind.startsWith(role) ? kind : `${kind} ${role}`);

/** One line a fault, with a blank one between episodes. */
export const scheduleInWords = ({ faults }: Schedule): string =>
  episodesOf(faults)
    .map((episode) =>
      episode
        .map((fault) => `${duration(fault.atMs).padStart(12)}  ${nameOf(fault)} for ${duration(fault.forMs)}`)
        .join("\n"),
    )
    .join("\n\n");
