import { setInterval as every } from "node:timers/promises";
import type { Database } from "../app/database.js";
import type { PaymentService } from "../app/payments.js";
import { EventSource, type EventFields } from "../app/publisher/events.js";
import { Load, type LoadOptions, type Outlet } from "../app/publisher/load.js";
import { Publisher, type AppContext } from "../app/publisher/publisher.js";
import { Stage } from "../app/stage.js";
import { Supervisor } from "../app/supervisor.js";
import { Crew } from "../app/worker/crew.js";
import type { Worker } from "../app/worker/worker.js";
import type { AppEvent } from "../clients/event.js";
import type { ClientSpec } from "../clients/protocol.js";
import {
  FINAL_READ_DEADLINE_MS,
  type Cluster,
  type ClusterPlan,
  type Roles,
  type StoredEvent,
  type Topic,
  type TopicOf,
  type TopicSettingsOf,
} from "../cluster/cluster.js";
import { takeReadings, type Readings } from "../cluster/readings.js";
import { aimFault } from "../faults/catalogue.js";
import { Missed, type Fault } from "../faults/fault.js";
import type { Entry } from "../history/records.js";
import type { HistoryWriter } from "../history/writer.js";
import type { Link } from "../runtime/link.js";
import { tapClientLinks } from "../runtime/tap/on-links.js";
import type { Tap } from "../runtime/tap/tap.js";
import { CLIENT } from "../runtime/topology.js";
import { UsageError } from "../support/errors.js";
import { refuseUnless } from "../support/fields.js";
import { condition, until, within, type Condition, type Deadline, type Truthy } from "../support/wait.js";
import { ActiveFault } from "./active-fault.js";
import { recordFinalState, type FinalEffect } from "./final-state.js";
import { Recovery, type RecoveryOptions, type RecoveryTerms } from "./recovery.js";
import type { AimOptions, ApplicationSettings, Ending, PublisherOptions, WorkerOptions } from "./run-options.js";
import { loadOptions, optionsOf, tapSide, type TapSide } from "./schemas.js";
import { nextTopicName } from "./topic-name.js";

export interface RunParts<C extends Cluster> extends Omit<AppContext, "events" | "deployment"> {
  definition: ApplicationSettings<C> & RecoveryTerms & { cluster: ClusterPlan; readings?(run: Run<C>): Readings };
  cluster: C;
  topic: TopicOf<C>;
  db: Database;
  payments: PaymentService;
  interrupted: AbortSignal;
}

type LoadTarget = Pick<Publisher, "send">;

const LOAD_SAMPLE_MS = 500;

/** What a story works with: one case's cluster, topic, database and application, and its history. */
export class Run<C extends Cluster = Cluster> {
  readonly cluster: C;
  readonly topic: TopicOf<C>;
  readonly db: Database;
  readonly crew: Crew;
  readonly history: HistoryWriter;
  readonly signal: AbortSignal;
  /** The case's own folder of logs in the run folder. */
  readonly logFolder: string;
  /** The user has asked the run to stop. */
  readonly interrupted: AbortSignal;
  readonly claims = new Set<string>();
  isFinished = false;
  readonly supervisor: Supervisor;
  private readonly context: AppContext;
  private readonly recovery: Recovery;
  private effectsAreCharges = false;
  private readonly loads: Load[] = [];
  private readonly taps: Partial<Record<TapSide, Promise<Tap>>> = {};

  constructor(private readonly parts: RunParts<C>) {
    ({ cluster: this.cluster, topic: this.topic, db: this.db, signal: this.signal, logFolder: this.logFolder } = parts);
    ({ interrupted: this.interrupted, history: this.history } = parts);
    this.context = { ...parts, deployment: parts.cluster.deployment, events: new EventSource(parts.definition) };
    const supervisor = (this.supervisor = new Supervisor(this.context, parts.definition));
    this.crew = supervisor.crew;
    this.recovery = new Recovery(parts.definition, { ...parts, supervisor, probe: (moment) => this.probe(moment) });
  }

  /** The application's links to the cluster. */
  get clientLinks(): Link[] {
    return this.cluster.deployment.links({ from: CLIENT });
  }

  get roles(): Roles {
    const { roles } = this.parts.definition.cluster;
    if (!roles) throw new Error("this cluster's nodes have no roles to aim at");
    return roles;
  }

  /** Disposes of it when the case ends, even if the story is cut short while it waits. */
  use<T extends AsyncDisposable>(resource: T): T {
    return this.supervisor.use(resource);
  }

  /** The next event, not yet sent. */
  event(fields?: EventFields): AppEvent {
    return this.context.events.next(fields);
  }

  /** How long ago the application made this event. */
  ageMs(id: string): number | undefined {
    return this.context.events.ageMs(id);
  }

  /** Puts the tap on the application's links to one of these. It must come before the clients start. */
  startTap(side: TapSide = "broker"): Promise<Tap> {
    refuseUnless(tapSide, side, "startTap");
    const start = {
      broker: () => tapClientLinks(this.cluster.deployment),
      postgres: () => tapClientLinks(this.db.server.deployment),
      payments: () => this.parts.payments.startTap(),
    }[side];
    return (this.taps[side] ??= start().then((tap) => this.use(tap)));
  }

  startPublisher(options: PublisherOptions<C> = {}): Promise<Publisher> {
    const { definition } = this.parts;
    refuseUnless(optionsOf(definition.cluster).startPublisher, options, "startPublisher");
    if (options.client && (options.producer ?? options.topic))
      throw new UsageError("startPublisher: a client has options of its own, so it takes no producer or topic");
    const { topic = this.topic, producer = definition.producer } = options;
    return this.supervisor.startPublisher(options.client ?? topic.producer(producer));
  }

  async startWorker(options: WorkerOptions<C> = {}): Promise<Worker> {
    const { definition, payments } = this.parts;
    refuseUnless(optionsOf(definition.cluster).startWorker, options, "startWorker");
    if (options.client && (options.consumer ?? options.topic ?? options.asReader))
      throw new UsageError("startWorker: a client has options of its own, so it takes no consumer, topic or asReader");
    const { topic = this.topic, consumer = definition.consumer, handling = definition.handling ?? {} } = options;
    const { index = this.crew.all.length } = options;
    if (handling.payment) this.effectsAreCharges = true;
    return this.supervisor.startWorker(async (name) => ({
      client:
        options.client ??
        (options.asReader ? topic.reader(await this.db.savedPosition()) : topic.consumer({ name, index }, consumer)),
      handling,
      databaseUrl: this.db.server.deployment.layout.clientUrl,
      schema: this.db.schema,
      paymentsUrl: payments.url,
    }));
  }

  startStage(client: ClientSpec): Promise<Stage> {
    return this.supervisor.startStage(client);
  }

  /** A further topic, for as long as the application runs. */
  async createTopic(purpose: string, settings?: TopicSettingsOf<C>): Promise<TopicOf<C>> {
    const creating = this.cluster.createTopic(nextTopicName(purpose), settings);
    const topic = await within("the topic takes writes", creating, this);
    // A cluster that is too broken to remove it is about to be replaced.
    this.use({ [Symbol.asyncDispose]: () => within("it is removed", topic.remove(), this).catch(() => undefined) });
    return topic as TopicOf<C>;
  }

  /** A publisher and workers together, once the broker counts every worker as a member. */
  async startApplication({ workers = 1, input }: { workers?: number; input?: Topic } = {}): Promise<Publisher> {
    const [publisher] = await Promise.all([
      this.startPublisher({ topic: input }),
      ...Array.from({ length: workers }, () => this.startWorker()),
    ]);
    if (workers > 1) await this.until(this.groupHas(workers));
    return publisher;
  }

  /** Runs until `finish`, with the group's lag sampled from here on. If a publisher dies, `recover` starts another. */
  startLoad(publishers: LoadTarget | readonly LoadTarget[], options: LoadOptions = {}): Load {
    const { supervisor } = this;
    refuseUnless(loadOptions, options, "startLoad");
    const targets = [publishers].flat();
    if (targets.length === 0) throw new UsageError("startLoad: give it a publisher");
    const outlets = targets.map((target, at): Outlet => {
      const producer = targets.length > 1 ? `producer-${at + 1}` : undefined;
      if (!(target instanceof Publisher)) {
        return { producer, send: (events) => Promise.all(events.map((event) => target.send(event).ended(Infinity))) };
      }
      supervisor.watch(target, () => load.isRunning);
      return { producer, send: (events) => supervisor.successorOf(target).sendBatch(events) };
    });
    const load = new Load(outlets, this.crew, this.context, options);
    // Sampling ends when the case does, by its signal.
    if (this.loads.push(load) === 1) this.sampleLag().catch(() => undefined);
    return load;
  }

  /** The node that has one of the broker's roles now. */
  async holderOf(role: string): Promise<string | undefined> {
    const holder = this.roles.holders[role];
    const answers = condition(`the broker names its ${role}`, async () => ({ node: await holder?.find(this) }));
    return (await this.until(answers)).node;
  }

  /** A fault of the catalogue, on whatever has the role. The load that runs is its evidence. */
  async aim(kind: string, role: string, { holders, isEphemeral }: AimOptions = {}): Promise<Fault> {
    const load = this.loads.findLast(({ isRunning }) => isRunning);
    if (!load) throw new Error("aim() needs a load that runs: call startLoad() first");
    const nodeIn = async (wanted: string): Promise<string> => {
      const node = holders ? holders.get(wanted) : await this.holderOf(wanted);
      if (node === undefined) throw new Missed(`this cluster has no ${wanted}`);
      return node;
    };
    const { cluster, topic, roles, db, clientLinks, supervisor } = this;
    const tap = await this.taps.broker;
    return aimFault(kind, role, { cluster, topic, roles, db, clientLinks, tap, supervisor, load, nodeIn, isEphemeral });
  }

  async inject(fault: Fault | Promise<Fault>): Promise<ActiveFault> {
    const ready = await fault;
    if (!this.recovery.hasInjected) await this.probe("before");
    return this.recovery.inject(ready);
  }

  until<T>(wanted: Condition<T>, deadline?: Deadline): Promise<Truthy<T>> {
    return until(wanted, { signal: this.signal, ...deadline });
  }

  groupHas(members: number): Condition {
    return condition(`the group has ${members} members`, async () => (await this.topic.members()) === members);
  }

  /** The group has no lag, and no worker has an event in hand. */
  async drain(topic: Topic = this.topic, deadline?: Deadline): Promise<void> {
    await this.untilIdle(
      condition("the group has no lag", async () => (await topic.lag()) === 0),
      deadline,
    );
  }

  /** A false claim fails the case. */
  claim(name: string, holds: boolean): void {
    this.claims.add(name);
    this.record({ type: "claim", name, holds });
  }

  /** Only for events that the broker's own state shows as removed: it excuses their absence. */
  expire(events: readonly AppEvent[]): void {
    for (const { id } of events) this.record({ type: "expired", event: id });
  }

  /** For what a client of the story's own sends and receives. */
  record(entry: Entry): void {
    this.history.record(entry);
  }

  async probe(moment: string, extra?: Readings): Promise<void> {
    const readings = {
      ...this.topic.readings(),
      ...this.parts.definition.readings?.(this),
      ...(this.parts.definition.ownConsumer ? {} : this.db.readings()),
      ...extra,
    };
    this.record({ type: "probe", moment, state: await takeReadings(readings) });
  }

  /** Heals what is still broken, and waits until the cluster is whole. */
  recover(options?: RecoveryOptions): Promise<void> {
    return this.recovery.recover(options);
  }

  /**
   * Ends every story: recovers, sends a closing event to show that the whole path works again, drains (with a new
   * worker if none runs), and records what the broker and Postgres hold.
   */
  async finish(ending: Ending = {}): Promise<void> {
    const { topic = this.topic } = ending;
    const readFromDisk = () =>
      within("the topic is read to its end", topic.read({ uncached: true }), {
        withinMs: FINAL_READ_DEADLINE_MS,
        signal: this.signal,
      });
    if (ending.fromDisk) await this.stopApplication();
    await this.recover();
    if (ending.fromDisk) await readFromDisk();
    await this.recovery.step(
      () => "a closing event is acknowledged and applied",
      () => this.sendClosingEvent(topic, ending),
    );
    await this.probe("after");
    await this.stopApplication();
    const stored = await readFromDisk();
    await ending.afterRead?.(stored);
    this.conclude(stored, this.effectsAreCharges ? this.parts.payments.charges : await this.db.effects());
    if (ending.judgeState)
      for (const row of await this.db.state(ending.judgeState)) this.record({ type: "state", ...row });
  }

  /** Records what the broker and the database hold in the end. Only a story with a consumer of its own calls it. */
  conclude(stored: readonly StoredEvent[], effects: readonly FinalEffect[]): void {
    recordFinalState(this.history, stored, effects);
    this.isFinished = true;
  }

  /** Ends the case as inconclusive, from work that the story isn't waiting for. */
  abort(error: Error): void {
    this.parts.abort(error);
  }

  /** For the runner: the story has ended with this error, which may mean that the cluster didn't come back. */
  endedEarly(error: unknown): Promise<unknown> {
    return this.recovery.storyEnded(error);
  }

  stopApplication(): Promise<void> {
    for (const load of this.loads) load.halt();
    return this.supervisor.stopAll();
  }

  async untilIdle(drained: Condition, deadline?: Deadline): Promise<void> {
    // The broker is asked first: a worker may confirm an event before it applies it.
    await this.until(
      condition(`${drained.what}, and the workers are idle`, async () => (await drained.holds()) && this.crew.isIdle),
      deadline,
    );
  }

  private async sendClosingEvent(topic: Topic, ending: Ending): Promise<void> {
    await Promise.all(this.loads.map((load) => load.stop()));
    const [publisher] = await Promise.all([
      ending.publisher ?? this.supervisor.livePublisher ?? this.startPublisher({ topic }),
      ending.worker ?? this.crew.running[0] ?? this.startWorker({ topic }),
    ]);
    const closing = await publisher.persist(this.event({ key: "closing", value: "closed" }));
    await this.supervisor.stopPublishers();
    await (ending.drained ? this.untilIdle(ending.drained(closing)) : this.drain(topic));
  }

  private async sampleLag(): Promise<void> {
    for await (const topic of every(LOAD_SAMPLE_MS, this.topic, { signal: this.signal })) {
      this.record({ type: "probe", moment: "load", state: await takeReadings({ lag: () => topic.lag() }) });
    }
  }
}
