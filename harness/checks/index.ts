import { ANOMALY_NAMES, type Anomalies, type AnomalyName } from "../history/anomalies.js";
import type { BrokerState, HistoryRecord, RecordOf } from "../history/records.js";
import { FaultLog, type ObservedFault } from "./fault-log.js";
import { findAnomalies, idsOf, type Findings } from "./findings.js";
import { countRows } from "./ledger/column.js";
import { Ledger } from "./ledger/index.js";
import { ScheduleLog, type ScheduleOutcome } from "./schedule-log.js";
import { summarise } from "./summary.js";
import { TrafficLog, type LoadReached } from "./traffic-log.js";

export type { ObservedFault };

/** What a history shows. */
export interface Judgement {
  /** The history reached its `end`, with no `abort`. */
  ended: boolean;
  abortReason?: string;
  /** As recorded. Nothing else in a judgement depends on it. */
  expectation?: RecordOf<"expectation">;
  /** The run was cut short, whether or not it then reached its end. */
  wasInterrupted: boolean;
  /** Why, where the run did that itself. */
  interruptedBy?: string;
  /** Without `ended`, only those that don't rest on something being absent. */
  anomalies: Anomalies;
  counts: { sent: number; acknowledged: number; stored: number; delivered: number; effects: number };
  faults: ObservedFault[];
  /** A name that was ever false is false. */
  claims: { name: string; holds: boolean }[];
  /** The last probe of each moment, except the samples taken under load and the settings read back. */
  brokerState: Record<string, BrokerState>;
  unavailableMs?: number;
  recoveryMs?: number;
  /** Why the cluster or its clients did not come back after healing. */
  noRecovery?: string;
  /** Absent if no load began. */
  load?: LoadReached;
  /** Only for a history of random faults. */
  chaos?: ScheduleOutcome;
  /** Some event was acknowledged and applied. */
  worked: boolean;
  /** So was one that was first sent after the last `proven` record. */
  workedAfterFault: boolean;
  summary: string;
}

/** Samples under load and settings read back are probes too, but no view of the broker at a moment. */
export const isStateMoment = (moment?: string): boolean => moment !== "load" && moment !== "settings";

/** Judges a history record by record, in time and memory that grow in step with it. */
export class Judge {
  private readonly ledger = new Ledger();
  private readonly faultLog = new FaultLog();
  private readonly trafficLog = new TrafficLog();
  private readonly claims = new Map<string, boolean>();
  private readonly brokerState = new Map<string, BrokerState>();
  private sentBeforeLastProof = Infinity;
  private scheduleLog: ScheduleLog | undefined;
  private noRecovery: string | undefined;
  private expectation: Judgement["expectation"];
  private sawEnd = false;
  private interruption: RecordOf<"interrupted"> | undefined;
  private abortReason: string | undefined;

  observe(record: HistoryRecord): void {
    const { ledger, faultLog, trafficLog } = this;
    this.scheduleLog?.observe(record);
    switch (record.type) {
      case "send":
        trafficLog.sent(ledger.send(record), record);
        faultLog.sent(record);
        break;
      case "ack": {
        const event = ledger.ack(record);
        // In a chaos run a transaction holds a stage's outputs, which would count each event of the load again.
        const isOutput = this.scheduleLog !== undefined && ledger.transactions.includes(event);
        trafficLog.acked(event, record.t, !isOutput && ledger.sends.acks.get(event) === 1);
        faultLog.answered(record.t, ledger.sends.firstSentAt(event), "acknowledged");
        break;
      }
      case "send-error": {
        const event = ledger.sendError(record);
        trafficLog.closed(event);
        faultLog.answered(record.t, ledger.sends.firstSentAt(event), record.certain ? "refused" : "unknown");
        break;
      }
      case "deliver":
        ledger.deliver(record);
        break;
      case "step":
        ledger.step(record);
        break;
      case "progress":
        ledger.progress(record);
        break;
      case "stored":
        ledger.stored(record);
        break;
      case "expired":
        ledger.expired(record);
        break;
      case "effect":
        ledger.effect(record);
        break;
      case "state":
        ledger.rebuiltState.push(record);
        break;
      case "fault":
        this.fault(record);
        break;
      case "recovered":
        faultLog.recovered(record.t);
        trafficLog.endEpisode(record.t);
        break;
      case "schedule":
        if (!this.scheduleLog) trafficLog.beginSchedule(record);
        this.scheduleLog ??= new ScheduleLog(record);
        break;
      case "no-recovery":
        this.noRecovery ??= record.reason;
        trafficLog.endEpisode(record.t);
        break;
      case "probe":
        if (isStateMoment(record.moment)) this.brokerState.set(record.moment ?? this.moment(), record.state);
        break;
      case "expectation":
        this.expectation ??= record;
        break;
      case "claim":
        this.claims.set(record.name, record.holds && this.claims.get(record.name) !== false);
        break;
      case "interrupted":
        this.interruption ??= record;
        break;
      case "abort":
        this.abortReason ??= record.reason;
        trafficLog.endEpisode(record.t);
        break;
      case "end":
        this.sawEnd = true;
        break;
    }
  }

  judgement(): Judgement {
    const { ledger, faultLog, abortReason } = this;
    const ended = this.sawEnd && abortReason === undefined;
    const findings = findAnomalies(ledger, ended);
    const load = this.trafficLog.reached();
    const { ranks, acks } = ledger.sends;
    const workedAfter = (rank: number) =>
      countRows(ledger.ids.size, (event) => ranks.get(event) > rank && acks.has(event) && ledger.effects.has(event)) >
      0;
    return {
      ended,
      abortReason,
      expectation: this.expectation,
      wasInterrupted: this.interruption !== undefined,
      interruptedBy: this.interruption?.reason,
      anomalies: idsOf(ledger, findings),
      counts: ledger.counts,
      faults: faultLog.faults.map((fault) => ({ ...fault })),
      claims: [...this.claims].map(([name, holds]) => ({ name, holds })),
      brokerState: Object.fromEntries(this.brokerState),
      unavailableMs: faultLog.unavailableMs,
      recoveryMs: faultLog.recoveryMs,
      noRecovery: this.noRecovery,
      load,
      chaos: load && this.scheduleLog?.outcome(load, this.sendTimes(findings)),
      worked: workedAfter(0),
      workedAfterFault: workedAfter(this.sentBeforeLastProof),
      summary: summarise(ledger, findings, ended),
    };
  }

  private sendTimes({ events }: Findings): [AnomalyName, number[]][] {
    const { sends } = this.ledger;
    return ANOMALY_NAMES.map((name) => {
      const sent = name === "stale-state" ? [] : events[name].filter((event) => sends.attempts.has(event));
      return [name, sent.map((event) => sends.firstSentAt(event))];
    });
  }

  private fault(record: RecordOf<"fault">): void {
    const fault = this.faultLog.fault(record);
    const traffic = record.phase === "injected" ? this.trafficLog.injected(fault, record.t) : undefined;
    if (record.phase === "proven") this.sentBeforeLastProof = this.ledger.counts.sent;
    if (record.phase === "healed") this.trafficLog.healed(fault);
    this.scheduleLog?.fault(record, traffic);
  }

  private moment(): string {
    const { faults } = this.faultLog;
    if (faults.length === 0) return "before";
    return faults.at(-1)?.healedAt === undefined ? "during" : "after";
  }
}

export function judge(records: Iterable<HistoryRecord>): Judgement {
  const judging = new Judge();
  for (const record of records) judging.observe(record);
  return judging.judgement();
}
