import { EventSource } from "../app/publisher/events.js";
import { UsageError } from "../support/errors.js";
import { groupBy } from "../support/lists.js";
import { stableColumnsOf, type StableColumns } from "./compare/stable-columns.js";
import { droppedEvents } from "./dropped-events.js";
import { numberOf } from "./event-ids.js";
import { NAMELESS, normsOf, type Norm } from "./marks.js";
import { learnedPoint, type LearnedPoint } from "./points.js";
import type { Premises } from "./sandbox.js";
import { Script, type ServiceEvent } from "./script.js";
import { OUTPUT_VARIABLE, type ServiceSpec } from "./service-spec.js";
import { stepsIn, type ServiceStep } from "./steps.js";
import { runUndisturbed, type UndisturbedRun } from "./undisturbed.js";
import { commitPointsOf, describePoint, pointsOf, type WritePoint } from "./writes.js";

/** What the service does when nothing disturbs it. */
export interface Lesson {
  steps: ServiceStep[];
  polls: ServiceStep[];
  points: LearnedPoint[];
  commitPoints: LearnedPoint[];
  /** It wrote rows that name no event after it seemed to have finished. */
  writesLate: boolean;
  /** The events that left nothing at all. There are none where the user's query decides, since it convicts for that. */
  dropped: ServiceEvent[];
  /** By input. */
  norms: Map<string, Norm[]>;
  /** Empty unless tables are compared. */
  stable: StableColumns;
  startedInMs: number;
}

type Events = [ServiceEvent, ...ServiceEvent[]];

/** A first event, and then for each topic two with new keys and two with known ones. */
async function eventsToLearnFrom(spec: ServiceSpec): Promise<Events> {
  const source = new EventSource();
  const script = new Script(spec, (fields) => source.next(fields));
  const first = await script.event();
  for (const input of spec.inputs) {
    const keys = [script.newKey(), script.newKey()];
    await script.eventsFor([...keys, ...keys], input);
  }
  return [first, ...script.events.slice(1)];
}

/** In other places in the log and another order between keys, so that a column that depends on those differs. */
const rearranged = ([first, ...rest]: Events, partitions: number): Events => [
  first,
  ...groupBy(rest, ({ key }) => key)
    .reverse()
    .flat()
    .map((event) => ({ ...event, partitionIndex: numberOf(event.key) % partitions })),
];

function refuseUnlessTestable(spec: ServiceSpec, { marks, tables }: UndisturbedRun, norms: Lesson["norms"]): void {
  const known = [...tables, ...marks.map(({ name }) => name)];
  const named = [...(spec.ignored ?? []), ...(spec.deadLetterTable ? [spec.deadLetterTable] : [])];
  const unknown = named.find((name) => !known.includes(name) && !/^[A-Z]+ \//.test(name));
  if (unknown !== undefined) throw new UsageError(`The service has no table or column named ${unknown}.`);
  if (marks.length === 0 && spec.effects === undefined) {
    throw new UsageError(
      "With no fault the service changed no row, made no call to $EFFECTS_URL and published nothing to $OUT_TOPIC, so there is nothing to compare. Check --ignore, and that it understands the payload (--payload). If it is only slow, raise --hold.",
    );
  }
  if (!spec.request) return;
  const lacks = (kind: Norm["kind"]) =>
    ![...norms.values()].flat().some((norm) => norm.kind === kind && norm.least > 0);
  const hasNameless = (kind: Norm["kind"]) => marks.some((mark) => mark.kind === kind && mark.event === NAMELESS);
  for (const [kind, what] of [
    ["table", "wrote no row"],
    ["message", `published no message to $${OUTPUT_VARIABLE}`],
  ] as const) {
    if (!lacks(kind)) continue;
    const hint = hasNameless(kind)
      ? "Put the id in a field that it keeps (--payload)."
      : "If it is only slow, raise --hold.";
    throw new UsageError(`With no fault the service ${what} with the request's id in it. ${hint}`);
  }
}

function lessonFrom(
  { spec, target }: Premises,
  [, ...events]: Events,
  run: UndisturbedRun,
  again?: UndisturbedRun,
): Lesson {
  const byInput = groupBy(events, ({ input }) => input);
  const heartbeats = run.writes.slice(run.idleFrom.writes).filter(({ events: named }) => named.length === 0);
  const marks = run.marks.filter(
    ({ event, name }) => event !== NAMELESS || !heartbeats.some(({ table }) => table === name),
  );
  const norms = new Map(
    byInput.map((some) => [
      some[0].input,
      normsOf(
        marks,
        some.map(({ id }) => id),
      ),
    ]),
  );
  refuseUnlessTestable(spec, run, norms);
  const writes = run.writes.filter((write) => !heartbeats.some((each) => describePoint(each) === describePoint(write)));
  const learned = (point: WritePoint) => learnedPoint(point, writes, events);
  return {
    ...stepsIn(run.journal, { events: events.length, idleFrom: run.idleFrom.atEpochMs }, target),
    points: pointsOf(writes).map(learned),
    dropped: spec.effects === undefined ? droppedEvents(run.sendings, marks) : [],
    writesLate: heartbeats.some(({ isChange }) => isChange),
    commitPoints: commitPointsOf(writes).map(learned),
    norms,
    stable: again ? stableColumnsOf(run.snapshot, again.snapshot) : new Map<string, never>(),
    startedInMs: run.startedInMs,
  };
}

/** Learns a service once for all windows. The first windows that ask do the undisturbed runs, each on its own cluster. */
export class Learning {
  lesson: Lesson | undefined;
  private events: Promise<Events> | undefined;
  private readonly runs: Promise<UndisturbedRun>[] = [];

  constructor(private readonly comparesTables: boolean) {}

  async learn(premises: Premises): Promise<Lesson> {
    const { runs, comparesTables } = this;
    const events = await (this.events ??= eventsToLearnFrom(premises.spec));
    const partitions = premises.target.twoPartitions ? 2 : 1;
    const ways = [
      () => runUndisturbed(premises, events, { partitions: 1 }, comparesTables),
      () =>
        runUndisturbed(
          premises,
          rearranged(events, partitions),
          { partitions, firstInstance: 2, skipsSerials: true },
          true,
        ),
    ].slice(0, comparesTables ? 2 : 1);
    for (let next = ways[runs.length]; next; next = ways[runs.length]) await (runs[runs.length] = next());
    const [run, again] = await Promise.all(runs);
    return (this.lesson ??= lessonFrom(premises, events, run as UndisturbedRun, again));
  }
}
