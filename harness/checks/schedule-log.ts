import type { AnomalyName } from "../history/anomalies.js";
import type { HistoryRecord, RecordOf } from "../history/records.js";
import type { FaultTraffic, LoadReached } from "./traffic-log.js";

export interface ScheduledFaultOutcome {
  number: number;
  kind: string;
  role: string;
  target?: string;
  landed: boolean;
  evidence: string;
  episode: number;
  atMs: number;
  injectedAtMs?: number;
  eventsMet?: number;
  mostInFlight?: number;
  unavailableMs?: number;
  availability?: number;
  recoveryMs?: number;
}

export interface EpisodeDamage {
  episode: number;
  anomaly: AnomalyName;
  events: number;
}

export interface ScheduleOutcome {
  scheduled: number;
  loadMs: number;
  eventsPerSecond: number;
  mostInFlight: number;
  faults: ScheduledFaultOutcome[];
  pairs: string[];
  damage: EpisodeDamage[];
}

/** A fault from its injection until the cluster has recovered. */
interface Watch {
  fault: ScheduledFaultOutcome;
  injectedAt: number;
  healingBeganAt?: number;
  healedAt?: number;
  longestGapMs: number;
  outageMs: number;
}

/** A schedule that mostly missed, or was mostly not reached, did not test what it set out to. */
export const mostLanded = (landed: number, scheduled: number): boolean => landed > scheduled / 2;

/** A shorter gap between acknowledgements is no outage. */
const OUTAGE_MS = 1000;

/** What became of each fault of a chaos schedule, and what it cost the writes. */
export class ScheduleLog {
  private readonly faults = new Map<number, ScheduledFaultOutcome>();
  private readonly watches = new Map<number, Watch>();
  private readonly traffic = new Map<number, FaultTraffic>();
  /** Faults that were in place together. */
  private readonly overlaps: [number, number][] = [];
  private readonly recoveredAt: number[] = [];
  private lastAckAt = -Infinity;

  constructor(private readonly start: RecordOf<"schedule">) {}

  observe(record: HistoryRecord): void {
    const { t } = record;
    switch (record.type) {
      case "aim": {
        const { scheduled: number, name: kind, role } = record;
        const evidence = "the run ended first";
        const episode = this.recoveredAt.length + 1;
        this.faults.set(number, { number, kind, role, landed: false, evidence, episode, atMs: Math.round(t) });
        break;
      }
      case "missed":
        Object.assign(this.faults.get(record.scheduled) ?? {}, { landed: false, evidence: record.reason });
        break;
      case "ack":
        this.countGapUntil(t);
        this.lastAckAt = t;
        break;
      case "recovered":
      case "no-recovery":
      case "abort":
        this.endEpisode(t, record.type === "recovered");
        if (record.type === "recovered") this.recoveredAt.push(t);
        break;
    }
  }

  /** `affected` has, for each anomaly, the times at which its events were first sent. */
  outcome(load: LoadReached, affected: [AnomalyName, number[]][]): ScheduleOutcome {
    const faults = new Map([...this.faults].map(([number, fault]) => [number, this.withTraffic(fault)]));
    const pairs = this.overlaps.flatMap((numbers) => {
      const both = numbers.map((number) => faults.get(number));
      return both.every((fault) => fault?.landed)
        ? both
            .map((fault) => fault?.kind)
            .sort()
            .join("+")
        : [];
    });
    return {
      scheduled: this.start.faults,
      loadMs: load.durationMs,
      eventsPerSecond: load.eventsPerSecond,
      mostInFlight: load.mostInFlight,
      faults: [...faults.values()],
      pairs: [...new Set(pairs)].sort(),
      damage: affected.flatMap(([anomaly, times]) => this.byEpisode(anomaly, times)),
    };
  }

  /** `traffic` comes with the injection, and goes on counting. */
  fault(
    { scheduled = 0, phase, target, proof = "", healingMs = 0, t }: RecordOf<"fault">,
    traffic?: FaultTraffic,
  ): void {
    const fault = this.faults.get(scheduled);
    if (!fault) return;
    const watch = this.watches.get(scheduled);
    if (phase === "injected") {
      Object.assign(fault, { target, injectedAtMs: Math.round(t) });
      if (traffic) this.traffic.set(scheduled, traffic);
      this.watches.set(scheduled, { fault, injectedAt: t, longestGapMs: 0, outageMs: 0 });
    } else if (watch && phase === "proven") Object.assign(fault, { landed: true, evidence: proof });
    else if (watch) Object.assign(watch, { healingBeganAt: t - healingMs, healedAt: t });
  }

  /** An event belongs to the episode in or just before which it was sent, or else to the last. */
  private byEpisode(anomaly: AnomalyName, times: number[]): EpisodeDamage[] {
    const last = [...this.faults.values()].at(-1)?.episode;
    if (last === undefined) return [];
    const tally = new Map<number, number>();
    let episode = 1;
    for (const t of Float64Array.from(times).sort()) {
      while (episode < last && t > (this.recoveredAt[episode - 1] ?? Infinity)) episode++;
      tally.set(episode, (tally.get(episode) ?? 0) + 1);
    }
    return [...tally].map(([own, events]) => ({ episode: own, anomaly, events }));
  }

  /** A fault that met no event tested nothing, whatever it did to the cluster. */
  private withTraffic(fault: ScheduledFaultOutcome): ScheduledFaultOutcome {
    const traffic = this.traffic.get(fault.number);
    if (!traffic) return { ...fault };
    const { eventsMet, mostInFlight } = traffic;
    const unmet = fault.landed && eventsMet === 0 && { landed: false, evidence: "it met no event" };
    return { ...fault, eventsMet, mostInFlight, ...unmet };
  }

  private countGapUntil(t: number): void {
    for (const watch of this.watches.values()) {
      const gapMs = t - Math.max(this.lastAckAt, watch.injectedAt);
      watch.longestGapMs = Math.max(watch.longestGapMs, gapMs);
      if (gapMs > OUTAGE_MS) watch.outageMs += gapMs;
    }
  }

  private endEpisode(t: number, hasRecovered: boolean): void {
    this.countGapUntil(t);
    const watches = [...this.watches.values()];
    this.watches.clear();
    const healingBeganAt = Math.max(...watches.map((watch) => watch.healingBeganAt ?? watch.injectedAt));
    const landed = watches.filter(({ fault }) => fault.landed);
    landed.forEach(({ fault, injectedAt, longestGapMs, outageMs }, at) => {
      fault.unavailableMs = Math.round(longestGapMs);
      fault.availability = Math.round(1000 * (1 - outageMs / Math.max(1, t - injectedAt))) / 1000;
      if (hasRecovered) fault.recoveryMs = Math.round(t - healingBeganAt);
      for (const earlier of landed.slice(0, at)) {
        if ((earlier.healedAt ?? t) > injectedAt) this.overlaps.push([earlier.fault.number, fault.number]);
      }
    });
  }
}
