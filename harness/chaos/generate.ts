import type { Broker } from "../brokers/broker.js";
import { brokerNamed } from "../brokers/index.js";
import { kindNamed, KINDS } from "../faults/catalogue.js";
import type { EpisodePart, FaultGroup } from "../faults/kind.js";
import { UsageError } from "../support/errors.js";
import { Dice } from "./dice.js";
import {
  endOf,
  rolesUnder,
  SCHEDULE_FORMAT,
  startOf,
  type LoadName,
  type Schedule,
  type ScheduledFault,
} from "./schedule.js";

export interface ScheduleRecipe {
  broker: string;
  seed: number;
  durationMs: number;
  eventsPerSecond: number;
  kinds: readonly string[];
  load?: LoadName;
}

export const WARM_UP_MS = 2000;

export const DEFAULT_KINDS = KINDS.filter((kind) => !kindNamed(kind).isOptIn);

const kindsIn = (...groups: FaultGroup[]): string[] => KINDS.filter((kind) => groups.includes(kindNamed(kind).group));

const kindsFor = (part: EpisodePart): string[] => KINDS.filter((kind) => kindNamed(kind).drawnFor?.includes(part));

/** The worst comes first. */
const LOSSES_OF_LEADER = kindsFor("stranded-leader").toSorted(
  (one, other) => Number(kindNamed(other).losesData ?? false) - Number(kindNamed(one).losesData ?? false),
);

/** An episode has at most one fault from each of these beside the broker's own. */
const BEHIND_THE_BROKER = [kindsIn("worker"), kindsIn("postgres")];
const BEFORE_THE_BROKER = kindsIn("links", "requests", "publisher");

/**
 * Draws episodes within what a replicated broker promises to survive: at most one disk is lost in each, and a second
 * node fails only where no disk is.
 */
class Episodes {
  private readonly uses = new Map<string, number>();
  private readonly roles: string[];
  private count = 0;

  constructor(
    private readonly dice: Dice,
    private readonly broker: Broker,
    private readonly kinds: readonly string[],
    private readonly rolesOf: (kind: string) => string[],
  ) {
    this.roles = Object.keys(broker.roles.holders);
  }

  /** Its times count from its first fault. It is empty once no kind is left. */
  next(): ScheduledFault[] {
    const isFirst = this.count === 0;
    // Every third is the sequence that loses the most, the first included, so that short runs have it too.
    const strand = this.count++ % 3 === 0 ? this.strandTheLeader(isFirst) : [];
    const main = strand.length > 0 ? strand : this.breakTheBroker();
    // Writes must go on while the leader is stranded.
    const groups = strand.length > 0 ? BEHIND_THE_BROKER : [...BEHIND_THE_BROKER, BEFORE_THE_BROKER];
    const open = groups.filter((group) => this.allowed(group).length > 0);
    const chosen = open.filter(() => this.dice.chance(0.6));
    if (main.length + chosen.length === 0 && open.length > 0) chosen.push(this.dice.pick(open));
    // They come first and in this order, since each needs the traffic that the next may stop.
    const sides = chosen.map((group, at) => this.side(group, 500 * (at - chosen.length)));
    const faults = [...sides, ...main];
    const start = startOf(faults);
    return faults.map((fault) => ({ ...fault, atMs: fault.atMs - start }));
  }

  /** Cuts the followers off, lets the leader take writes, and loses it. */
  private strandTheLeader(isFirst: boolean): ScheduledFault[] {
    const losses = this.allowed(LOSSES_OF_LEADER);
    const [worst] = losses;
    if (!worst || !this.kinds.includes("partition")) return [];
    const lostAtMs = this.noticed(1, 1.5);
    const kind = isFirst || this.dice.chance(0.6) ? worst : this.dice.pick(losses);
    return [
      { kind: "partition", role: "followers", atMs: 0, forMs: lostAtMs + 500 },
      { kind, role: this.broker.roles.writer, atMs: lostAtMs, forMs: this.noticed(0.5, 1) },
    ];
  }

  private breakTheBroker(): ScheduledFault[] {
    const { dice, broker, roles } = this;
    const onNodes = this.allowed(kindsIn("node", "disk", "cluster"));
    const onLinks = this.allowed(kindsIn("links"));
    if (onLinks.length > 0 && dice.chance(0.15)) {
      return [{ kind: dice.pick(onLinks), role: "followers", atMs: 0, forMs: this.noticed(0.5, 1.5) }];
    }
    if (onNodes.length === 0) return [];
    const kind = this.leastUsed(onNodes);
    const { group, losesData } = kindNamed(kind);
    const aimable = losesData ? broker.roles.wipeable : roles;
    const role = group === "cluster" ? "cluster" : dice.chance(0.25) ? broker.roles.writer : dice.pick(aimable);
    // Some end before the broker has noticed, some as it acts, and some after.
    const first = { kind, role, atMs: 0, forMs: this.noticed(0.3, 2) };
    const seconds = this.allowed(kindsFor("second-of-two"));
    if (!kindsFor("first-of-two").includes(kind) || seconds.length === 0 || !dice.chance(0.4)) return [first];
    const other = dice.pick(roles.filter((each) => each !== role));
    const atMs = dice.ms(100, first.forMs - 100);
    return [first, { kind: dice.pick(seconds), role: other, atMs, forMs: this.noticed(0.3, 1) }];
  }

  private side(group: readonly string[], atMs: number): ScheduledFault {
    const kind = this.leastUsed(this.allowed(group));
    const role = kindNamed(kind).group === "links" ? "clients" : this.dice.pick(this.rolesOf(kind));
    return { kind, role, atMs, forMs: this.dice.ms(2000, 2000 + this.broker.chaos.noticesWithinMs) };
  }

  /** So that every kind comes up before any comes twice. */
  private leastUsed(kinds: readonly string[]): string {
    const usesOf = (kind: string): number => this.uses.get(kind) ?? 0;
    const fewest = Math.min(...kinds.map(usesOf));
    const kind = this.dice.pick(kinds.filter((each) => usesOf(each) === fewest));
    this.uses.set(kind, fewest + 1);
    return kind;
  }

  private allowed(kinds: readonly string[]): string[] {
    return kinds.filter((kind) => this.kinds.includes(kind) && !(kindNamed(kind).upgrades && this.uses.has(kind)));
  }

  /** A time, in multiples of what the broker takes to act on a failure. */
  private noticed(least: number, most: number): number {
    const { noticesWithinMs } = this.broker.chaos;
    return this.dice.ms(least * noticesWithinMs, most * noticesWithinMs);
  }
}

/** A longer duration adds to the same faults. There is always one episode, however short the duration. */
export function generateSchedule({ broker, seed, durationMs, eventsPerSecond, kinds, load }: ScheduleRecipe): Schedule {
  const rolesOf = (kind: string) => rolesUnder(load, kind, broker);
  const fitting = kinds.filter((kind) => rolesOf(kind).length > 0);
  if (fitting.length === 0) {
    throw new UsageError(`--faults ${kinds.join()} doesn't apply to ${broker}${load ? ` with --load ${load}` : ""}`);
  }
  const episodes = new Episodes(new Dice(`${broker} ${seed}`), brokerNamed(broker), fitting, rolesOf);
  const faults: ScheduledFault[] = [];
  for (let startMs = WARM_UP_MS; ;) {
    const episode = episodes.next().map((fault) => ({ ...fault, atMs: startMs + fault.atMs }));
    if (episode.length === 0 || (faults.length > 0 && endOf(episode) > durationMs)) break;
    faults.push(...episode);
    startMs = endOf(episode) + brokerNamed(broker).chaos.recoversWithinMs;
  }
  return { format: SCHEDULE_FORMAT, broker, seed, durationMs, eventsPerSecond, ...(load && { load }), faults };
}
