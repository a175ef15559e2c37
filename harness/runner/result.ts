import { z } from "zod";
import { CLIENT_PROMISES } from "../clients/libraries/promises.js";
import { DRIVER_ROLES } from "../clients/protocol.js";
import { ANOMALY_NAMES, DAMAGE_NAMES } from "../history/anomalies.js";

export const RESULT_FORMAT = 1;

const anomalyName = z.enum(ANOMALY_NAMES);
const outcome = z.enum(["pass", "fail", "inconclusive", "skipped"]);
const state = z.record(z.string(), z.json());

const eventsMet = z.number().describe("the events that were being sent at some time from injection to healing");
const mostInFlight = z.number().describe("the most events whose sends were open at once");
const eventsPerSecond = z.number().describe("acknowledged, over the whole load with its faults");

const load = z.object({
  durationMs: z.number().describe("from the schedule's start, or else the first send, to the last ack or fault's end"),
  eventsPerSecond,
  eventsPerSecondBetweenFaults: z
    .number()
    .optional()
    .describe("acknowledged outside the times from an injection to recovery; absent if that leaves under a second"),
  eventsPerSecondOffered: z.number().optional().describe("what a schedule asked for"),
  mostInFlight,
  faults: z.array(z.object({ name: z.string(), target: z.string(), atMs: z.number(), eventsMet, mostInFlight })),
});

const scheduledFault = z.object({
  number: z.number().describe("in the schedule, from 1"),
  kind: z.string(),
  role: z.string(),
  target: z.string().optional().describe("what had the role"),
  landed: z.boolean().describe("it was proven, and it met an event"),
  evidence: z.string().describe("the proof, or why there is none"),
  episode: z.number().optional().describe("from 1; faults that overlap share one"),
  atMs: z.number().describe("when it was due"),
  injectedAtMs: z.number().optional(),
  eventsMet: eventsMet.optional(),
  mostInFlight: mostInFlight.optional(),
  unavailableMs: z.number().optional().describe("the longest gap between acks, from injection to recovery"),
  availability: z.number().optional().describe("the share of that time outside gaps of over a second"),
  recoveryMs: z.number().optional().describe("from the start of its episode's last healing until events flowed again"),
});

const chaos = z.object({
  scheduled: z.number().describe("faults in the schedule; a run that is late or interrupted reaches fewer"),
  loadMs: z.number(),
  eventsPerSecond: eventsPerSecond.optional(),
  mostInFlight: mostInFlight.optional(),
  faults: z.array(scheduledFault),
  pairs: z.array(z.string()).describe("kinds that landed and were in place together, as a+b"),
  damage: z
    .array(z.object({ episode: z.number(), anomaly: anomalyName, events: z.number() }))
    .optional()
    .describe("the affected events, by the episode in or just before which they were sent"),
});

const library = z.object({
  name: z.string(),
  version: z.string().optional(),
  profile: z.string().describe("names its settings, such as defaults or safest"),
  role: z.enum(DRIVER_ROLES),
  settings: state.describe("over the library's defaults"),
  known: z.array(z.string()).optional().describe("why it is known to do damage in this case"),
  judged: z.array(z.enum(CLIENT_PROMISES)).describe("the promises that this case puts to the test"),
  promised: z.array(z.enum(CLIENT_PROMISES)).describe("those of them that the library makes on these settings"),
  trials: z
    .partialRecord(z.enum(CLIENT_PROMISES), z.number())
    .describe("how many cases put each of them to the test on these settings, whether they ran or not"),
});

const caseResult = z.object({
  id: z.string().describe("broker/row/case; also the case's folder in the run folder"),
  outcome,
  expected: z.array(z.enum(DAMAGE_NAMES)).describe("what must appear; empty for a safe case"),
  tolerated: z.partialRecord(anomalyName, z.string()).describe("what may appear too, and why"),
  loadIsFault: z.boolean().optional().describe("its load is what it puts to the test, so it needs no injected fault"),
  provenFaults: z.array(z.string()).optional().describe("the names of the faults that were proven to have landed"),
  anomalies: z.partialRecord(anomalyName, z.array(z.string())),
  counts: z.object({
    sent: z.number().describe("distinct events"),
    acknowledged: z.number().describe("distinct events"),
    stored: z.number().describe("positions in the log"),
    delivered: z.number().describe("deliveries"),
    effects: z.number().describe("committed changes"),
  }),
  ended: z.boolean().optional().describe("false if the history stops early, so that stored and effects may be unread"),
  durationMs: z.number(),
  shows: z.string().describe("the statement that the case puts to the test"),
  setting: z.string().describe("the setting that makes the difference, in words"),
  settings: state.describe("the cluster, topic, client and worker settings"),
  twin: z.string().optional().describe("the id of the unsafe case that has the same fault"),
  moreTwins: z.array(z.string()).optional().describe("the ids of its other twins, if it has several"),
  noTwin: z.string().optional().describe("of an unsafe case: why nothing protects against its fault"),
  summary: z.string().describe("one sentence on what happened"),
  reason: z.string().optional().describe("why the outcome is not pass"),
  claims: z.array(z.object({ name: z.string(), holds: z.boolean() })),
  brokerState: z.record(z.string(), state).describe("the broker's own view by moment: before, during, after"),
  unavailableMs: z
    .number()
    .optional()
    .describe("the longest that sends went unacknowledged; absent unless a send met a fault"),
  recoveryMs: z.number().optional().describe("from the start of the last healing to a healthy cluster"),
  load: load.optional().describe("the traffic that the case reached, and what each fault met of it"),
  chaos: chaos.optional().describe("what became of a schedule of random faults"),
  library: library.optional().describe("of clients: the library on trial"),
  rerun: z.string().describe("the command that reruns it"),
});

/** `result.json`. */
export const runResult = z.object({
  format: z.literal(RESULT_FORMAT),
  command: z.string().describe("the brokerproof command that made it, such as run"),
  startedAt: z.string(),
  durationMs: z.number(),
  outcome,
  reason: z
    .string()
    .optional()
    .describe("what keeps the whole from passing besides its cases, such as an interruption"),
  limits: z
    .array(z.string())
    .optional()
    .describe("how the options narrowed what a pass speaks for, such as windows that were left out"),
  runtime: z.string(),
  versions: z.record(z.string(), z.string()).describe("as the running servers and the clients report them"),
  shard: z
    .object({ index: z.number().describe("from 1"), count: z.number(), of: z.string().describe("names the whole job") })
    .optional(),
  cases: z.array(caseResult),
  sections: z
    .array(z.object({ title: z.string(), lines: z.array(z.string()) }))
    .optional()
    .describe("what the command concludes from its cases, in words"),
  shrink: state.optional().describe("of shrink: the finding, the faults before and after, and how often it reproduced"),
  validation: state.optional().describe("of validate: the promises, the proposed change and the config as it was read"),
});

export type Outcome = z.infer<typeof outcome>;
export type CaseResult = z.infer<typeof caseResult>;
export type RunResult = z.infer<typeof runResult>;

/** What a command may add to its result. None of it is an outcome. */
export type RunDescription = Pick<RunResult, "limits" | "sections" | "shrink" | "validation">;

/** Across cases `fail` outranks `inconclusive`, and a run in which nothing ran is no pass. */
export function overallOutcome(outcomes: readonly Outcome[]): Exclude<Outcome, "skipped"> {
  if (outcomes.includes("fail")) return "fail";
  return outcomes.includes("pass") && !outcomes.includes("inconclusive") ? "pass" : "inconclusive";
}

export const EXIT_CODES = { pass: 0, fail: 1, usage: 2, inconclusive: 3, skipped: 3 } as const;

/** The reason of a chaos run on a config with a known weakness. */
export const CONFIG_IN_DOUBT = "the config is in doubt";
