import { join } from "node:path";
import { PaymentService } from "../app/payments.js";
import { framing } from "../app/postgres-framing.js";
import type { VerifyTarget } from "../brokers/verify-target.js";
import type { Cluster, Topic, TopicOn } from "../cluster/cluster.js";
import type { Run } from "../runner/run.js";
import { leasePorts, type PortLease } from "../runtime/ports.js";
import { tapHere, type Tap } from "../runtime/tap/tap.js";
import { keepSecret } from "../support/masking.js";
import { condition, DeadlineMissed, type Condition, type Truthy } from "../support/wait.js";
import { UserDatabase } from "./database.js";
import { environmentFor } from "./environment.js";
import type { Feed } from "./feeds/feed.js";
import { RequestFeed } from "./feeds/request-feed.js";
import { TopicFeed } from "./feeds/topic-feed.js";
import { Instance } from "./instance.js";
import type { Norm } from "./marks.js";
import { HOST_NETWORK, sealedNetwork } from "./network/index.js";
import { OUTPUT_VARIABLE, type ServiceSpec } from "./service-spec.js";
import { Traces } from "./traces.js";

export const RAISE_PATIENCE = "If it is only slow, raise --patience.";

const BROKER_RETURNS_MS = 300_000;
const SHORTEST_GRACE_MS = 7000;

/** The case in which a service runs. */
export interface Premises {
  run: Run;
  spec: ServiceSpec;
  target: VerifyTarget;
}

export interface SandboxOptions {
  /** Begins the names of its instances. Only `consumer` has the case's own topic, and is in its history. */
  name: "consumer" | "undisturbed";
  partitions: number;
  norms?: ReadonlyMap<string, Norm[]>;
  /** One by default. */
  firstInstance?: number;
}

export type Taps = Record<"postgres" | "broker" | "effects", Tap>;

interface SandboxParts {
  db: UserDatabase;
  /** By their variables, the inputs first. */
  topics: Map<string, Topic>;
  endpoint: PaymentService;
  taps: Taps;
  databasePort: number;
  ports: PortLease;
}

async function createTopics({ run, spec, target }: Premises, { name, partitions }: SandboxOptions) {
  const settings = partitions > 1 ? target.twoPartitions : undefined;
  const [{ variable }, ...others] = spec.inputs;
  const written = [OUTPUT_VARIABLE, ...(spec.deadLetterVariable ? [spec.deadLetterVariable] : [])];
  const [first, ...outputs] = await Promise.all([
    name === "consumer" ? run.topic : run.createTopic("orders", settings),
    // A dead letter may go to the partition that it came from.
    ...written.map(() => run.createTopic("out", settings)),
  ]);
  const inputs = [first, ...(await Promise.all(others.map(() => run.createTopic("in", target.beside?.(first)))))];
  await target.prepare?.(run.cluster, inputs);
  const variables = [variable, ...others.map((other) => other.variable), ...written];
  return new Map([...inputs, ...outputs].map((topic, at) => [variables[at] as string, topic]));
}

/** Makes all that a service needs around it, new and empty. */
export async function furnish(
  premises: Premises,
  options: SandboxOptions,
): Promise<Premises & SandboxOptions & SandboxParts> {
  const { run, spec } = premises;
  const db = run.use(new UserDatabase(run.db, spec));
  const endpoint = run.use(await PaymentService.start());
  const ports = await leasePorts();
  run.use({ [Symbol.asyncDispose]: () => ports.release() });
  const link = Number(new URL(run.db.server.deployment.layout.clientUrl).port);
  const postgres = await tapHere("client->postgres", link, framing, { writes: [] });
  const taps = { postgres: run.use(postgres.tap), effects: run.use(await endpoint.startTap()) };
  const [broker, topics] = await Promise.all([run.startTap(), createTopics(premises, options), db.create()]);
  return {
    ...premises,
    ...options,
    db,
    topics,
    endpoint,
    ports,
    taps: { ...taps, broker },
    databasePort: postgres.port,
  };
}

/** The user's service with a database, topics and an HTTP endpoint of its own. */
export class Sandbox {
  readonly run: Run;
  readonly spec: ServiceSpec;
  readonly target: VerifyTarget;
  readonly db: UserDatabase;
  readonly endpoint: PaymentService;
  readonly taps: Taps;
  readonly partitions: number;
  readonly traces: Traces;
  readonly feed: Feed;
  readonly instances: Instance[] = [];
  /** The topics that it reads. */
  readonly inputs: TopicOn<Cluster>[];

  constructor(private readonly parts: Awaited<ReturnType<typeof furnish>>) {
    ({ run: this.run, spec: this.spec, target: this.target, partitions: this.partitions } = parts);
    ({ db: this.db, endpoint: this.endpoint, taps: this.taps } = parts);
    const { run, spec, target, topics } = parts;
    this.traces = new Traces({
      ...parts,
      output: topics.get(OUTPUT_VARIABLE) as Topic,
      deadLetterTopic: topics.get(spec.deadLetterVariable ?? ""),
      isSlowToRead: target.isSlowToRead,
    });
    const inputs = new Map([...topics].slice(0, spec.inputs.length));
    this.inputs = [...inputs.values()].map((topic) => ({ cluster: run.cluster, topic }));
    const history = parts.name === "consumer" ? run.history : { recordAll: () => undefined };
    const context = { run, target, history, traces: this.traces };
    this.feed = spec.request ? new RequestFeed(context, spec, this.instances) : new TopicFeed(context, inputs);
  }

  get first(): Instance {
    const [first] = this.instances;
    if (!first) throw new Error("the service has not been started");
    return first;
  }

  /** How long the service gets to do something before it is taken never to do it. A short hold doesn't shorten it. */
  get graceMs(): number {
    return Math.max(this.spec.holdMs, SHORTEST_GRACE_MS);
  }

  async startInstance(): Promise<Instance> {
    const { run, spec, target, topics, endpoint, ports, databasePort, name: kind, firstInstance = 1 } = this.parts;
    const number = this.instances.length + firstInstance;
    const name = `${kind}-${number}`;
    const { role, url: databaseUrl } = await this.db.addRole(number, databasePort);
    keepSecret([new URL(databaseUrl).password]);
    const servers = [databasePort, endpoint.port, ...run.clientLinks.map((link) => link.spec.listenPort)];
    const network = spec.reachablePorts ? await sealedNetwork([...servers, ...spec.reachablePorts]) : HOST_NETWORK;
    run.use(network);
    run.signal.throwIfAborted();

    const addressOf = (topic: Topic) => target.addressOf({ cluster: run.cluster, topic });
    const { url, group } = addressOf((this.inputs[0] as TopicOn<Cluster>).topic);
    const port = ports.next();
    const env = environmentFor(process.env, databaseUrl, {
      ...Object.fromEntries([...topics].map(([variable, topic]) => [variable, addressOf(topic).topic])),
      BROKER_URL: url,
      GROUP: group,
      EFFECTS_URL: endpoint.origin,
      PORT: String(port),
      BROKERPROOF_INSTANCE: String(number),
    });
    const logPath = join(run.logFolder, `${name}.log`);
    const beforeRestart = (stop: AbortSignal) => this.endSessions(stop);
    const { command, folder } = spec;
    const instance = new Instance({ name, role, command, folder, network, port, env, logPath, beforeRestart });
    this.instances.push(run.use(instance));
    instance.start();
    return instance;
  }

  async stopInstances(): Promise<void> {
    for (const instance of this.instances) await instance.kill();
  }

  /** Saves waiting out the time-outs of members that are dead or frozen. It waits for a broker that is down. */
  async endSessions(signal = this.run.signal): Promise<void> {
    const ended = condition("the group's sessions have ended", async () => {
      for (const input of this.inputs) await this.target.endSessions(input);
      return true;
    });
    await this.run.until(ended, { signal, withinMs: BROKER_RETURNS_MS });
  }

  /** A missed deadline quotes the service. */
  async until<T>(wanted: Condition<T>, withinMs: number): Promise<Truthy<T>> {
    return this.quoting(this.run.until(wanted, { withinMs }));
  }

  async quoting<T>(wait: Promise<T>): Promise<T> {
    try {
      return await wait;
    } catch (error) {
      throw error instanceof DeadlineMissed ? this.failure(`${error.message}. ${RAISE_PATIENCE}`) : error;
    }
  }

  /** For what a correct service may never do. */
  async happens(wanted: Condition, withinMs: number): Promise<boolean> {
    const endsAt = performance.now() + withinMs;
    const watch = async () => ((await wanted.holds()) ? "yes" : performance.now() > endsAt && "no");
    return (await this.until(condition(wanted.what, watch), withinMs + this.spec.patienceMs)) === "yes";
  }

  /** If the service owes nothing, it has confirmed all that was sent before. Returns how many it owes. */
  async noteConfirmed(): Promise<number> {
    const sent = [...this.feed.acknowledged];
    const owed = await this.feed.owed();
    if (owed === 0) for (const { id } of sent) this.traces.confirmed.add(id);
    return owed;
  }

  /** Reads the traces last, so that once nothing is owed and Postgres is idle they include all that came before. */
  async takeStock(): Promise<{ owed: number; isBusy: boolean }> {
    const stock = { owed: await this.noteConfirmed(), isBusy: await this.db.isBusy() };
    await this.traces.read();
    return stock;
  }

  /** The service has confirmed or answered all that it was sent. */
  get owesNothing(): Condition {
    return condition("the service owes nothing", async () => (await this.feed.owed()) === 0);
  }

  failure(what: string): Error {
    return new Error([what, ...this.instances.map((instance) => instance.lastWords())].join("\n"));
  }
}
