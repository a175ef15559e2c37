import type { AnomalyName } from "../../history/anomalies.js";
import type { ObservedFault } from "../../checks/fault-log.js";
import { placeInWords } from "../../checks/summary.js";
import type { HistoryRecord } from "../../history/records.js";
import type { CaseResult } from "../../runner/result.js";
import { abridge, counted } from "../../support/words.js";
import { anomalyLines } from "../wording.js";
import { clock } from "./time-scale.js";
import { spotOf, type TimelineView } from "./timeline.js";

/** Of each type of record, so that a thousand redeliveries can't crowd out the row. */
const MAX_STEPS_OF_A_TYPE = 12;
const MAX_FAULT_STEPS = 15;
const MARKUP_BYTES_PER_STEP = 110;
const LEAST_BYTES_PER_PATH = 500;
/** The most that one character can take once it is escaped and encoded. */
const WORST_BYTES_PER_CHARACTER = 6;

export interface PathStep {
  t?: number;
  when: string;
  who: string;
  what: string;
  /** `wrong` is where the path goes wrong; `fault` is what the harness did meanwhile. */
  kind?: "wrong" | "fault";
  spot?: string | undefined;
}

interface Subject {
  id: string;
  anomalies: AnomalyName[];
  records: HistoryRecord[];
  seen: Map<string, number>;
}

/** Follows the affected events, and the keys of a stale state, as far as `budgetBytes` of page allows. */
export class EventPaths {
  /** Every event that has an anomaly, followed or not. */
  readonly affected: Set<string>;
  private readonly events = new Map<string, Subject>();
  private readonly keys = new Map<string, Subject>();
  private readonly subjects: Subject[] = [];
  private readonly total: number;

  constructor(
    result: CaseResult,
    private readonly budgetBytes: number,
  ) {
    const unexpectedFirst = anomalyLines(result).sort(
      (a, b) => Number(b.status === "unexpected") - Number(a.status === "unexpected"),
    );
    this.affected = new Set(unexpectedFirst.flatMap(({ name, ids }) => (name === "stale-state" ? [] : ids)));
    this.total = this.affected.size + (result.anomalies["stale-state"]?.length ?? 0);
    const followed = (name: AnomalyName) => (name === "stale-state" ? this.keys : this.events);

    // The anomalies take turns, so that a rare one isn't crowded out by a common one.
    const longest = Math.max(0, ...unexpectedFirst.map(({ ids }) => ids.length));
    for (let rank = 0; rank < longest && this.subjects.length * LEAST_BYTES_PER_PATH < budgetBytes; rank++) {
      for (const { name, ids } of unexpectedFirst) {
        const id = ids[rank];
        if (id === undefined || followed(name).has(id)) continue;
        const subject = { id, anomalies: [], records: [], seen: new Map() };
        followed(name).set(id, subject);
        this.subjects.push(subject);
      }
    }
    for (const { name, ids } of unexpectedFirst) for (const id of ids) followed(name).get(id)?.anomalies.push(name);
  }

  observe(record: HistoryRecord): void {
    const event = "event" in record && record.event !== undefined && this.events.get(record.event);
    if (event && count(event, record) <= MAX_STEPS_OF_A_TYPE) event.records.push(record);

    const key =
      (record.type === "send" || record.type === "state") && record.key !== undefined && this.keys.get(record.key);
    if (!key) return;
    // It is a key's last values that explain its state.
    if (count(key, record) > MAX_STEPS_OF_A_TYPE)
      key.records.splice(
        key.records.findIndex(({ type }) => type === record.type),
        1,
      );
    key.records.push(record);
  }

  view(faults: ObservedFault[], timeline: TimelineView | undefined) {
    const paths = [];
    let bytes = 0;
    for (const subject of this.subjects) {
      const steps = stepsOf(subject, faults, timeline);
      const label = abridge(subject.anomalies.includes("stale-state") ? `key ${subject.id}` : subject.id, 200);
      bytes += steps.reduce(
        (sum, { who, what }) => sum + MARKUP_BYTES_PER_STEP + sizeOf(who + what),
        250 + sizeOf(label),
      );
      if (bytes > this.budgetBytes && paths.length > 0) break;
      paths.push({ label, anomalies: subject.anomalies, steps });
    }
    return { paths, total: this.total };
  }
}

const sizeOf = (text: string): number =>
  text.length + (WORST_BYTES_PER_CHARACTER - 1) * text.replace(/[\w ,./:-]/g, "").length;

function count({ seen }: Subject, { type }: HistoryRecord): number {
  const total = (seen.get(type) ?? 0) + 1;
  seen.set(type, total);
  return total;
}

function stepsOf(subject: Subject, faults: ObservedFault[], timeline: TimelineView | undefined): PathStep[] {
  const { records, seen } = subject;
  const ordinals = new Map<string, number>();
  const steps = records.map((record): PathStep => {
    const ordinal = (ordinals.get(record.type) ?? 0) + 1;
    ordinals.set(record.type, ordinal);
    const t = spotOf(record)?.t;
    const { who, what, wrong } = tell(record, ordinal, subject);
    const when = t === undefined ? "at the end" : clock(t);
    return { t, when, who: abridge(who), what, kind: wrong ? "wrong" : undefined, spot: timeline?.locate(record) };
  });

  const timed = steps.flatMap(({ t }) => t ?? []);
  const has = (name: AnomalyName) => subject.anomalies.includes(name);
  const isLost = has("lost-event") || has("vanished-event");
  const [from, to] = [Math.min(...timed), Math.max(...timed)];
  // What takes an event from the log can come after its last step, while a fault that it met is still in place.
  const healings = isLost ? faults.flatMap(({ injectedAt = 0, healedAt }) => (injectedAt <= to && healedAt) || []) : [];
  const all = [...steps, ...faultSteps(faults, from, Math.max(to, ...healings))];
  const atEnd = (who: string, what: string, kind?: "wrong") => all.push({ when: "at the end", who, what, kind });
  if (isLost) atEnd("broker", "not in the log, and not shown to have expired", "wrong");
  if (has("torn-transaction")) {
    const own = seen.has("stored") || seen.has("expired") ? "is readable" : "is not readable";
    atEnd("broker", `${own}, unlike another event of its transaction`, "wrong");
  }
  if (has("skipped-event")) atEnd("consumers", "never received it, though they received a later event", "wrong");
  if (has("premature-progress")) atEnd("consumers", "committed progress past it while it was unapplied", "wrong");
  if (has("stale-state") && !seen.has("state")) atEnd("rebuilt state", "has no such key", "wrong");
  if (!seen.has("effect") && (has("missing-effect") || has("lost-event"))) atEnd("postgres", "no effect", "wrong");
  for (const [type, total] of seen) {
    const more = total - MAX_STEPS_OF_A_TYPE;
    if (more > 0) all.push({ when: "", who: "", what: `the history has ${counted(more, `more ${type} record`)}` });
  }
  return all.sort((a, b) => (a.t ?? Number.MAX_VALUE) - (b.t ?? Number.MAX_VALUE));
}

/** What the faults did while the event was under way: all phases of those that overlap it, else of the next one. */
function faultSteps(faults: ObservedFault[], from: number, to: number): PathStep[] {
  const notOver = faults.filter(({ healedAt = Infinity }) => healedAt >= from);
  const overlapping = notOver.filter(({ injectedAt = 0 }) => injectedAt <= to);
  const steps = (overlapping.length > 0 ? overlapping : notOver.slice(0, 1)).flatMap((fault) =>
    (["injected", "proven", "healed"] as const).flatMap((phase): PathStep[] => {
      const t = fault[`${phase}At`];
      const detail =
        phase === "injected" ? ` on ${fault.target}` : phase === "proven" && fault.proof ? `: ${fault.proof}` : "";
      if (t === undefined) return [];
      return [
        { t, when: clock(t), who: "fault", what: abridge(`${fault.name} ${phase}${detail}`, 200), kind: "fault" },
      ];
    }),
  );
  return steps.slice(0, MAX_FAULT_STEPS);
}

function tell(
  record: HistoryRecord,
  ordinal: number,
  { anomalies }: Subject,
): { who: string; what: string; wrong?: boolean } {
  const has = (...names: AnomalyName[]) => names.some((name) => anomalies.includes(name));
  const again = ordinal > 1 && !has("stale-state") ? " again" : "";
  const at =
    "position" in record && record.position !== undefined
      ? ` at ${placeInWords(record.partition ?? "", record.position)}`
      : "";
  const checksum =
    has("changed-payload") && "checksum" in record && record.checksum !== undefined
      ? `, checksum ${record.checksum}`
      : "";
  const json = (value: unknown) => abridge(JSON.stringify(value));
  switch (record.type) {
    case "send": {
      const { event, key, seq, value, producer = "producer", transaction } = record;
      const facts = [
        `sent${has("stale-state") ? ` ${abridge(event)}` : again}`,
        ...(key === undefined ? [] : [`key ${abridge(key)}`]),
        ...(seq === undefined ? [] : [`seq ${seq}`]),
        ...(value === undefined ? [] : [`value ${json(value)}`]),
      ];
      const within = transaction === undefined ? "" : `, in transaction ${abridge(transaction)}`;
      return { who: producer, what: `${again ? "sent again" : facts.join(", ")}${within}${checksum}` };
    }
    case "ack":
      return { who: "producer", what: `acknowledged${again}${at}`, wrong: has("position-mismatch") };
    case "send-error": {
      const what = record.certain ? "failed for certain" : "failed, and may have been stored";
      return { who: "producer", what: record.error ? `${what}: ${abridge(record.error, 200)}` : what };
    }
    case "deliver": {
      const deliveries = (record.deliveryCount ?? 0) > 1 ? ` (delivery count ${record.deliveryCount ?? 0})` : "";
      return { who: record.actor, what: `received${again}${at}${deliveries}${checksum}`, wrong: has("phantom-event") };
    }
    case "step":
      return { who: record.actor, what: `step: ${abridge(record.step)}` };
    case "progress":
      return { who: record.actor, what: `reported its progress${at}`, wrong: has("progress-regressed") };
    case "stored": {
      const late = ordinal === 1 && has("reordered-event");
      const wrong = late || has("phantom-event") || (ordinal > 1 && has("duplicate-event"));
      const what = `in the log${again}${at}${checksum}${late ? ", after a later event of its key" : ""}`;
      return { who: "broker", what, wrong };
    }
    case "expired":
      return { who: "broker", what: "removed by retention, eviction or compaction" };
    case "effect": {
      const late = ordinal === 1 && has("reordered-effect");
      const what = `effect applied${again}${late ? ", after a later event of its key" : ""}`;
      return { who: "postgres", what, wrong: late || ordinal > 1 || has("phantom-effect") };
    }
    case "state":
      return {
        who: "rebuilt state",
        what: record.value === null ? "has it deleted" : `holds ${json(record.value)}`,
        wrong: true,
      };
    default:
      return { who: "", what: record.type };
  }
}
