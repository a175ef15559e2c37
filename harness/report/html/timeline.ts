import { FaultLog, type ObservedFault } from "../../checks/fault-log.js";
import { isStateMoment } from "../../checks/index.js";
import type { HistoryRecord } from "../../history/records.js";
import { abridge, counted, duration } from "../../support/words.js";
import { stacked } from "./fault-bars.js";
import { clock, SCALE_WIDTH, TimeScale } from "./time-scale.js";

const TRACK_HEIGHT = 20;
const LANE_PADDING = 5;
const MAX_LANES_OF_A_KIND = 16;
const MAX_FAULTS = 300;
const PRODUCER = "producer";
const POSTGRES = "postgres";
const TRACK_ORDER = ["sent", "acknowledged", "failed", "delivered", "step", "progress", "effect"];

/** Where and when a record is drawn. The final reads have no place: they say what is there, not since when. */
export function spotOf(record: HistoryRecord): { lane: string; track: string; t: number } | undefined {
  const { t } = record;
  switch (record.type) {
    case "send":
      return { lane: PRODUCER, track: "sent", t };
    case "ack":
      return { lane: PRODUCER, track: "acknowledged", t };
    case "send-error":
      return { lane: PRODUCER, track: "failed", t };
    case "deliver":
      return { lane: record.actor, track: "delivered", t };
    case "step":
    case "progress":
      return { lane: record.actor, track: record.type, t };
    case "effect":
      return record.appliedAt === undefined ? undefined : { lane: POSTGRES, track: "effect", t: record.appliedAt };
    default:
      return undefined;
  }
}

/** A link's fault is drawn on the node that the link leads to. */
const targetsOf = ({ target }: ObservedFault): string[] =>
  target.split(", ").map((name) => (name.split("->").at(-1) ?? name).replace(/^publisher.*/, PRODUCER));

type Tracks = Map<string, { healthy: number[]; affected: number[] }>;
export type TimelineView = NonNullable<ReturnType<Timeline["view"]>>;

/** Lays a history out in lanes. Marks that fall on one spot merge, so its size doesn't grow with the history. */
export class Timeline {
  private readonly faultLog = new FaultLog();
  private readonly lanes = new Map<string, Tracks>([
    [PRODUCER, new Map()],
    [POSTGRES, new Map()],
  ]);
  /** The numbers that a schedule gave its faults. Those that it missed leave gaps. */
  private readonly numbers = new Map<ObservedFault, number | undefined>();
  private readonly probes = new Map<string, number>();

  constructor(private readonly affected: ReadonlySet<string>) {}

  get faults(): ObservedFault[] {
    return this.faultLog.faults.slice(0, MAX_FAULTS);
  }

  observe(record: HistoryRecord): void {
    if (record.type === "fault") {
      const fault = this.faultLog.fault(record);
      if (record.phase === "injected") this.numbers.set(fault, record.scheduled);
    }
    if (record.type === "probe" && record.moment && isStateMoment(record.moment))
      this.probes.set(record.moment, record.t);
    const spot = spotOf(record);
    if (!spot) return;
    let lane = this.lanes.get(spot.lane);
    if (!lane && this.lanes.size >= MAX_LANES_OF_A_KIND + 2) return;
    if (!lane) this.lanes.set(spot.lane, (lane = new Map() as Tracks));
    let track = lane.get(spot.track);
    if (!track) lane.set(spot.track, (track = { healthy: [], affected: [] }));
    const isAffected = "event" in record && record.event !== undefined && this.affected.has(record.event);
    (isAffected ? track.affected : track.healthy).push(spot.t);
  }

  /** Nodes are known by their logs and their faults. Where there are neither, one lane stands for the `cluster`. */
  view(loggedNodes: string[], cluster: string, laneOf: (target: string) => string) {
    const { faults } = this;
    const marks = [...this.lanes.values()].flatMap((lane) =>
      [...lane.values()].flatMap((t) => [t.healthy, t.affected]),
    );
    if (marks.length === 0 && faults.length === 0) return undefined;
    const phases = faults.flatMap((f) => [f.injectedAt, f.provenAt, f.healedAt]).filter((t) => t !== undefined);
    const scale = new TimeScale([...marks, phases, [...this.probes.values()]]);
    const spots = (times: number[] = []) => [...new Set(times.map((t) => scale.x(t)))];

    const windows = faults.map((fault, index) => {
      const { name, target, proof, injectedAt, provenAt, healedAt } = fault;
      const from = injectedAt ?? provenAt ?? healedAt ?? 0;
      return {
        number: this.numbers.get(fault) ?? index + 1,
        wasInjected: injectedAt !== undefined,
        name: abridge(name),
        target: abridge(target, 200),
        proof: provenAt === undefined ? "none" : `${abridge(proof || "proven", 500)}, at ${clock(provenAt)}`,
        lanes: targetsOf(fault).map(laneOf),
        from: scale.x(from),
        to: healedAt === undefined ? SCALE_WIDTH : scale.x(healedAt),
        provenX: provenAt === undefined ? undefined : scale.x(provenAt),
        when: `${clock(from)}, ${healedAt === undefined ? "never healed" : `for ${duration(healedAt - from)}`}`,
        seconds: [from / 1000, healedAt === undefined ? null : healedAt / 1000],
      };
    });

    const workers = [...this.lanes.keys()].filter((name) => name !== PRODUCER && name !== POSTGRES);
    const nodes = [...new Set([...windows.flatMap(({ lanes }) => lanes), ...loggedNodes])]
      .filter((name) => !this.lanes.has(name))
      .slice(0, MAX_LANES_OF_A_KIND);
    if (nodes.length === 0 && !this.lanes.has(cluster)) nodes.push(cluster);
    const byName = new Intl.Collator("en", { numeric: true }).compare;

    let height = 0;
    const lanes = [PRODUCER, ...nodes.sort(byName), ...workers.sort(byName), POSTGRES].map((name) => {
      const rows = stacked(windows.filter((window) => window.lanes.includes(name)));
      const recorded = this.lanes.get(name);
      const names = [...rows.map(() => "fault"), ...TRACK_ORDER.filter((track) => recorded?.has(track))];
      const top = height;
      height += names.length > 0 ? names.length * TRACK_HEIGHT + 2 * LANE_PADDING : TRACK_HEIGHT;
      const tracks = names.map((track, index) => {
        const times = recorded?.get(track);
        return {
          name: track,
          y: top + LANE_PADDING + (index + 0.5) * TRACK_HEIGHT,
          count: times ? counted(times.healthy.length + times.affected.length) : "",
          healthy: spots(times?.healthy),
          affected: spots(times?.affected),
          windows: rows[index] ?? [],
        };
      });
      return { name, label: abridge(name, 18), top, bottom: height, tracks };
    });

    return {
      height,
      lanes,
      windows,
      omittedFaults: this.faultLog.faults.length - faults.length,
      ticks: scale.ticks(),
      stretched: scale.stretched,
      probes: [...this.probes].slice(0, 12).map(([moment, t]) => ({ moment: abridge(moment, 20), x: scale.x(t) })),
      /** "x,y" of a record's mark. */
      locate(record: HistoryRecord): string | undefined {
        const spot = spotOf(record);
        const track = lanes.find(({ name }) => name === spot?.lane)?.tracks.find(({ name }) => name === spot?.track);
        return spot && track && `${scale.x(spot.t)},${track.y}`;
      },
    };
  }
}
