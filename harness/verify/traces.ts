import type { PaymentService } from "../app/payments.js";
import type { StoredEvent, Topic } from "../cluster/cluster.js";
import { groupBy } from "../support/lists.js";
import type { UserDatabase } from "./database.js";
import { Effects } from "./effects.js";
import { countMarks, eventsOfMessage, marksOf, NAMELESS, type Mark, type Norm } from "./marks.js";
import type { ServiceEvent } from "./script.js";
import type { ServiceSpec } from "./service-spec.js";
import { committedWriteCount, committedWrites, watchWrites, type Write } from "./writes.js";

export interface TraceSources {
  spec: ServiceSpec;
  db: UserDatabase;
  endpoint: PaymentService;
  output: Topic;
  deadLetterTopic?: Topic;
  isSlowToRead?: boolean;
  /** By input. There are none until an undisturbed run has shown them. */
  norms?: ReadonlyMap<string, Norm[]>;
}

/** All that the service had left behind at the last reading: rows, calls, messages and dead letters. */
export class Traces {
  /** In the order first sent. The first one's rows were written before the tables were watched. */
  readonly events: ServiceEvent[] = [];
  readonly effects: Effects | undefined;
  writes: Write[] = [];
  messages: StoredEvent[] = [];
  marks: Mark[] = [];
  deadLetters = new Set<string>();
  /** The events that the service has been seen to confirm or to answer. */
  readonly confirmed = new Set<string>();
  private readonly known = new Set<string>();
  private byEvent = new Map<string, Mark[]>();
  private isWatching = false;
  private readonly lastRead = new Map<Topic, { count: number; entries: StoredEvent[] }>();

  constructor(private readonly sources: TraceSources) {
    const { spec, db } = sources;
    const query = spec.effects;
    this.effects = query === undefined ? undefined : new Effects(() => db.effectIds(query));
  }

  expect(event: ServiceEvent): void {
    if (this.known.has(event.id)) return;
    this.known.add(event.id);
    this.events.push(event);
    this.effects?.expect(event);
  }

  async watch(): Promise<void> {
    await watchWrites(this.sources.db);
    this.isWatching = true;
  }

  /** The topics are read only if the service is known to publish, or `wholly`. */
  async read({ wholly = false } = {}): Promise<this> {
    const { db, endpoint, output, norms, spec } = this.sources;
    if (this.isWatching && (await committedWriteCount(db)) !== this.writes.length) {
      this.writes = await committedWrites(db);
    }
    await this.effects?.read();
    const publishes = !norms || [...norms.values()].flat().some(({ kind }) => kind === "message");
    if (wholly || publishes) this.messages = await this.entriesOf(output);
    await this.readDeadLetters();
    const isCounted = ({ name }: Mark) => name !== spec.deadLetterTable && !spec.ignored?.includes(name);
    this.marks = marksOf(this.writes, endpoint.calls, this.messages, this.known).filter(isCounted);
    this.byEvent = new Map(groupBy(this.marks, ({ event }) => event).map((marks) => [marks[0].event, marks]));
    return this;
  }

  eventsOf(message: StoredEvent): string[] {
    return eventsOfMessage(message, this.known);
  }

  marksAbout({ id }: { id: string }): Mark[] {
    return this.byEvent.get(id) ?? [];
  }

  hasRow(event: ServiceEvent): boolean {
    return this.marksAbout(event).some(({ kind }) => kind === "table") || (this.effects?.count(event.id) ?? 0) > 0;
  }

  /** Something names it, which need not be all that it should leave. */
  has(event: ServiceEvent): boolean {
    return this.marksAbout(event).length > 0 || this.hasRow(event);
  }

  /** Where every undisturbed event of its topic leaves its id. */
  dueSinks(event: ServiceEvent): Norm[] {
    const due = this.normsFor(event).filter(({ least }) => least > 0);
    return event === this.events[0] ? due.filter(({ kind }) => kind !== "table") : due;
  }

  /** It has left all that an undisturbed event does. An event that leaves its id nowhere can only be seen confirmed. */
  isApplied(event: ServiceEvent): boolean {
    const { effects } = this;
    const due = this.dueSinks(event).filter(({ kind }) => !effects || kind !== "table");
    if (due.some((sink) => countMarks(this.marksAbout(event), event.id, sink) < sink.least)) return false;
    if (effects) return effects.count(event.id) > 0;
    return due.length > 0 || event === this.events[0] || this.has(event) || this.confirmed.has(event.id);
  }

  isAccountedFor(event: ServiceEvent): boolean {
    return this.isApplied(event) || this.deadLetters.has(event.id);
  }

  /** A table that has the event though no undisturbed one goes there, as a table of retries would. */
  parkedIn(event: ServiceEvent): string | undefined {
    const { ignored = [], acceptedTables = [], deadLetterTable } = this.sources.spec;
    const isApplied = this.isApplied(event);
    const isKnown = (table: string) =>
      [deadLetterTable, ...(isApplied ? [...ignored, ...acceptedTables] : [])].includes(table) ||
      this.normsFor(event).some(({ name, most }) => name === table && most > 0);
    const last = this.writes.findLast(({ table, about }) => about.includes(event.id) && !isKnown(table));
    return last?.operation === "INSERT" || (last?.operation === "UPDATE" && !isApplied) ? last.table : undefined;
  }

  /** It has left more or less than an undisturbed event. That alone convicts nobody: a batch may write less. */
  isOdd(event: ServiceEvent): boolean {
    const isOver = (norm: Norm) => countMarks(this.marksAbout(event), event.id, norm) > norm.most;
    return !this.isAccountedFor(event) || (this.effects?.count(event.id) ?? 0) > 1 || this.normsFor(event).some(isOver);
  }

  /** Changes whenever the service gets anywhere with an event, and not for a heartbeat. */
  get progress(): string {
    const named = this.marks.filter(({ event }) => event !== NAMELESS).map(({ event, name }) => event + name);
    return [this.effects?.all.length, new Set(named).size, this.deadLetters.size].join();
  }

  /** By when each had made its last change to a row. One that left no such sign stays before its key's later events. */
  inOrderApplied(events: readonly ServiceEvent[]): ServiceEvent[] {
    const places = new Map<ServiceEvent, number>();
    for (const event of events) {
      const own = this.marksAbout(event);
      const due = this.dueSinks(event);
      const firsts = due
        .filter(({ kind }) => kind === due[0]?.kind)
        .map(({ name }) => own.find((mark) => mark.name === name));
      const marks = firsts.filter((mark) => mark !== undefined);
      if (marks.length === firsts.length && marks.length > 0 && event !== this.events[0]) {
        places.set(event, Math.max(...marks.map((mark) => this.marks.indexOf(mark))));
      }
    }
    const ordered = [...places.keys()].sort((a, b) => (places.get(a) ?? 0) - (places.get(b) ?? 0));
    for (const [at, event] of events.entries()) {
      if (places.has(event)) continue;
      const after = ordered.indexOf(events[at - 1] as ServiceEvent) + 1;
      const later = ordered.findIndex(({ key, seq }) => key === event.key && seq > event.seq);
      ordered.splice(later < 0 ? after : Math.min(after, later), 0, event);
    }
    return ordered;
  }

  private normsFor({ input }: ServiceEvent): Norm[] {
    return this.sources.norms?.get(input) ?? [];
  }

  private async entriesOf(topic: Topic): Promise<StoredEvent[]> {
    const count = await topic.storedCount();
    const last = this.lastRead.get(topic);
    if (count === 0 || (this.sources.isSlowToRead && last?.count === count)) return last?.entries ?? [];
    const entries = await topic.read({ withText: true });
    this.lastRead.set(topic, { count, entries });
    return entries;
  }

  private async readDeadLetters(): Promise<void> {
    const { db, spec, deadLetterTopic } = this.sources;
    const table = spec.deadLetterTable && (await db.tables()).find(({ name }) => name === spec.deadLetterTable);
    const entries = deadLetterTopic ? await this.entriesOf(deadLetterTopic) : [];
    this.deadLetters = new Set([
      ...(table ? await db.eventsIn(table) : []),
      ...entries.flatMap((entry) => this.eventsOf(entry)),
    ]);
  }
}
