import { z } from "zod";
import { ANOMALY_NAMES, DAMAGE_NAMES } from "./anomalies.js";

export const HISTORY_FORMAT = 1;

/** As many as `--shard` takes. */
export const MOST_SHARDS = 999_999;

const shardNumber = z.int().min(1).max(MOST_SHARDS);
const event = z.string();
const place = { partition: z.string().optional(), position: z.string().optional() };
const checksum = z.int().min(0).max(0xffff_ffff).optional().describe("the CRC-32 of the payload, as sent or as read");
const line = <Type extends string, Shape extends z.ZodRawShape>(type: Type, about: string, shape: Shape) =>
  z.object({ type: z.literal(type), t: z.number(), ...shape }).describe(about);

export const sendRecord = line(
  "send",
  "One attempt by the application. seq orders a key's events; a null value deletes the key.",
  {
    event,
    key: z.string().optional(),
    seq: z.number().optional(),
    value: z.json().optional(),
    producer: z.string().optional().describe("order is judged among the events of one producer and key"),
    transaction: z.string().optional().describe("names the transaction that this attempt is part of"),
    checksum,
    late: z.boolean().optional().describe("recorded when the attempt ended, by a client that sends steadily"),
  },
);

/** One line of `history.jsonl`. `t` is milliseconds from the start. */
export const historyRecord = z.discriminatedUnion("type", [
  line("start", "The first line.", { format: z.literal(HISTORY_FORMAT) }),
  line("expectation", "What the case must show. Its outcome follows from this and the rest of the history.", {
    id: z.string().optional(),
    expected: z.array(z.enum(DAMAGE_NAMES)),
    tolerated: z.partialRecord(z.enum(ANOMALY_NAMES), z.string()).optional(),
    loadIsFault: z.boolean().optional(),
    twin: z.string().optional().describe("the id of the case that is its control"),
    moreTwins: z.array(z.string()).optional().describe("the ids of its other controls, if it has several"),
  }),
  line("case", "In run.jsonl: this case belongs to the run.", { id: z.string() }),
  line("shard", "In run.jsonl: the run is this share of a job.", {
    index: shardNumber,
    count: shardNumber,
    of: z.string(),
  }),
  line("skipped", "In run.jsonl: this machine can't run the case.", { id: z.string(), reason: z.string() }),
  line("doubt", "In run.jsonl: something besides its cases keeps the run from passing.", { reason: z.string().min(1) }),
  sendRecord,
  line("ack", "The client reported success; in a transaction, at the commit.", { event, ...place }),
  line("send-error", "The client reported failure. certain is true only if that attempt cannot be stored.", {
    event,
    certain: z.boolean(),
    error: z.string().optional(),
  }),
  line("deliver", "A consumer received the event.", {
    event,
    actor: z.string(),
    ...place,
    deliveryCount: z.number().optional(),
    checksum,
  }),
  line("step", "A worker reached a named step in handling the event.", { event, actor: z.string(), step: z.string() }),
  line("progress", "An ack or offset commit succeeded.", {
    actor: z.string(),
    event: event.optional(),
    ...place,
    cumulative: z.boolean().optional().describe("the broker took it for all of the partition up to this position"),
  }),
  line("fault", "A fault was injected, proven to have landed, or healed.", {
    name: z.string(),
    target: z.string(),
    phase: z.enum(["injected", "proven", "healed"]),
    proof: z.string().optional(),
    healingMs: z.number().optional().describe("how long the healing took, such as a node's restart"),
    scheduled: z.number().optional().describe("its number in a chaos schedule, from 1"),
  }),
  line("schedule", "A chaos schedule begins. Its faults are random, so some of them may miss.", {
    faults: z.number(),
    eventsPerSecond: z.number().optional().describe("the rate that the load offers"),
  }),
  line("aim", "A fault of the schedule is due.", { scheduled: z.number(), name: z.string(), role: z.string() }),
  line("missed", "A fault of the schedule could not be injected or proven.", {
    scheduled: z.number(),
    reason: z.string(),
  }),
  line("recovered", "The cluster was healthy again after the faults.", {}),
  line("no-recovery", "Every fault was healed, and the cluster or its clients did not come back.", {
    reason: z.string(),
  }),
  line("interrupted", "The run was cut short. It may still heal, drain and reach its end, but can't pass.", {
    reason: z.string().optional().describe("what cut it short, if not the user"),
  }),
  line("probe", 'The broker\'s own view. A value that could not be read is {"unknown": reason}.', {
    state: z.record(z.string(), z.json()),
    moment: z.string().optional().describe("before, during, after, load, or a name that the case gives"),
  }),
  line("claim", "A fact that the case checks besides anomalies.", { name: z.string(), holds: z.boolean() }),
  line("stored", "The final read of the topic, each partition in log order.", {
    event,
    partition: z.string().optional(),
    position: z.string(),
    checksum,
  }),
  line("expired", "Shown to have been removed by retention, eviction or compaction.", { event }),
  line("effect", "One committed change or charge, in the order applied.", {
    event,
    appliedAt: z.number().optional().describe("when it was applied, on the same clock as t"),
  }),
  line("state", "One key of a rebuilt state; null is deleted.", { key: z.string(), value: z.json() }),
  line("abort", "The run stopped early, for this reason. No end follows.", { reason: z.string() }),
  line("end", "The last line.", {}),
]);

export type HistoryRecord = z.infer<typeof historyRecord>;
export type RecordType = HistoryRecord["type"];
export type RecordOf<Type extends RecordType> = Extract<HistoryRecord, { type: Type }>;
/** A record before the writer stamps it. */
export type Entry = { [Type in RecordType]: Omit<RecordOf<Type>, "t"> }[RecordType];
export type Json = RecordOf<"state">["value"];
export type BrokerState = RecordOf<"probe">["state"];
