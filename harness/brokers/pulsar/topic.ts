import type { Endpoint, NodeClientSpec } from "../../clients/protocol.js";
import { SUBSCRIPTION, type PulsarAddress } from "../../clients/pulsar-client/connection.js";
import type { PulsarConsumerOptions, PulsarConsumerSettings } from "../../clients/pulsar-client/consumer.js";
import type { PulsarProducerOptions, PulsarProducerSettings } from "../../clients/pulsar-client/producer.js";
import { FINAL_READ_DEADLINE_MS, type Member, type StoredEvent, type Topic } from "../../cluster/cluster.js";
import { once, type Readings } from "../../cluster/readings.js";
import { CLIENT, LOOPBACK } from "../../runtime/topology.js";
import { sum } from "../../support/numbers.js";
import { builtModule } from "../../support/package.js";
import { condition } from "../../support/wait.js";
import { allowing } from "./http.js";
import { Namespace, type NamespaceSettings } from "./namespace.js";
import { Partition, type SubscriptionStats } from "./partition.js";
import type { LedgerMetadata, PulsarProbe } from "./probe.js";
import { readPartition, runReader } from "./read.js";
import { serviceUrl } from "./topology.js";

export interface PulsarTopicSettings extends NamespaceSettings {
  /** With 1, the default, the topic is not a partitioned one. */
  partitions?: number;
}

export interface TopicHome {
  probe: PulsarProbe;
  clientPath: string;
  /** `public` by default. */
  tenant?: string;
  /** Begins its partitions' names, as in `A:orders/0`. */
  region?: string;
}

export class PulsarTopic implements Topic<PulsarProducerSettings, PulsarConsumerSettings> {
  readonly namespace: Namespace;
  readonly partitions: Partition[];
  /** The only partition, unless there are several. */
  readonly first: Partition;
  /** The application's way in. */
  readonly address: PulsarAddress;
  readonly probe: PulsarProbe;
  private readonly path: string;

  constructor(
    name: string,
    private readonly settings: PulsarTopicSettings,
    { probe, clientPath, tenant = "public", region }: TopicHome,
  ) {
    const { partitions: length = 1 } = settings;
    this.probe = probe;
    this.namespace = new Namespace(`${tenant}/${name}`, probe);
    this.path = `${this.namespace.path}/${name}`;
    this.first = length > 1 ? this.partitionAt(0) : new Partition(this.path, probe);
    this.partitions = Array.from({ length }, (_, index) => (index > 0 ? this.partitionAt(index) : this.first));
    this.address = {
      clientPath,
      serviceUrl: serviceUrl(probe.region.brokers.flatMap(({ linkPorts }) => linkPorts[CLIENT] ?? [])),
      topic: `persistent://${this.path}`,
      label: region ? `${region}:${name}` : name,
    };
  }

  /** The way in that passes no link. */
  get directAddress(): PulsarAddress {
    const { deployment, region } = this.probe;
    const running = region.brokers.filter(({ name }) => deployment.node(name).isRunning);
    return { ...this.address, serviceUrl: serviceUrl(running.map(({ directPort }) => directPort)) };
  }

  async create(): Promise<this> {
    await this.namespace.create(this.settings);
    const { length } = this.partitions;
    const url = `/admin/v2/persistent/${this.path}`;
    // A broker learns a moment late of a new namespace, and of a bookie that has just joined.
    const created = condition(`${this.path} takes writes`, async () => {
      await (length > 1 ? this.probe.call("PUT", `${url}/partitions`, length) : this.probe.call("PUT", url)).catch(
        allowing(409),
      );
      return this.onEach((partition) => partition.subscribeFromEarliest(SUBSCRIPTION));
    });
    await this.probe.deployment.until(created);
    return this;
  }

  producer(settings?: PulsarProducerSettings): NodeClientSpec {
    const options: PulsarProducerOptions = { address: this.address, ...settings };
    return { module: builtModule("clients/pulsar-client/producer"), options };
  }

  consumer({ name }: Member, settings?: PulsarConsumerSettings): NodeClientSpec {
    const options: PulsarConsumerOptions = { address: this.address, name, ...settings };
    return { module: builtModule("clients/pulsar-client/consumer"), options };
  }

  /** Gets the compacted view, once there is one. */
  reader(after?: string): NodeClientSpec {
    const options: PulsarConsumerOptions = {
      address: this.address,
      name: "reader",
      reader: { after },
      readCompacted: true,
    };
    return { module: builtModule("clients/pulsar-client/consumer"), options };
  }

  endpoint(): Endpoint {
    const { serviceUrl, topic, label } = this.address;
    const servers = serviceUrl.replace("pulsar://", "").split(",");
    return { servers, topic, label, partitions: this.partitions.length, group: SUBSCRIPTION };
  }

  /** The workers' subscription on each partition. */
  subscriptions(): Promise<SubscriptionStats[]> {
    return this.onEach(async (partition) => {
      const subscription = (await partition.stats()).subscriptions[SUBSCRIPTION];
      if (!subscription) throw new Error(`${partition.path} has no subscription named ${SUBSCRIPTION}`);
      return subscription;
    });
  }

  /** As the broker counts them, except that a topic with none has 1. */
  async partitionCount(): Promise<number> {
    return (
      (await this.probe.get<{ partitions: number }>(`/admin/v2/persistent/${this.path}/partitions`)).partitions || 1
    );
  }

  /** Only a partitioned topic can grow. The broker gives the new partitions the subscriptions of the old. */
  async growTo(count: number): Promise<void> {
    await this.probe.call("POST", `/admin/v2/persistent/${this.path}/partitions`, count);
    while (this.partitions.length < count) this.partitions.push(this.partitionAt(this.partitions.length));
    await this.probe.deployment.until(condition(`${this.path} has grown`, () => this.subscriptions()));
  }

  async storedCount(): Promise<number> {
    return sum(await this.onEach(async (partition) => (await partition.internalStats()).numberOfEntries));
  }

  async lag(): Promise<number> {
    return sum((await this.subscriptions()).map(({ msgBacklog }) => msgBacklog));
  }

  async members(): Promise<number> {
    return Math.min(...(await this.subscriptions()).map(({ consumers }) => consumers.length));
  }

  /** The broker that serves the first partition. */
  async owner(): Promise<string> {
    const { ownerBroker } = await this.first.stats();
    const owner = this.probe.region.brokers.find(({ webPort }) => ownerBroker === `${LOOPBACK}:${webPort}`);
    if (!owner) throw new Error(`${ownerBroker}, which owns ${this.path}, is none of the brokers`);
    return owner.name;
  }

  /** Of the first partition. */
  async newestLedger(): Promise<LedgerMetadata | undefined> {
    const newest = (await this.first.internalStats()).ledgers.at(-1);
    return newest && this.probe.ledger(newest.ledgerId);
  }

  async leader(): Promise<string> {
    const bookie = (await this.newestLedger())?.ensembles.at(-1)?.bookies[0];
    if (!bookie) throw new Error(`${this.path} has no ledger to write to`);
    return bookie;
  }

  inSync(): Promise<string[]> {
    return this.probe.liveBookies();
  }

  readings(): Readings {
    const internals = once(() => this.onEach((partition) => partition.internalStats()));
    const subscriptions = once(() => this.subscriptions());
    return {
      entries: async () => sum((await internals()).map(({ numberOfEntries }) => numberOfEntries)),
      lastPosition: async () => (await internals()).map(({ lastConfirmedEntry }) => lastConfirmedEntry).join(" "),
      cursor: async () =>
        (await internals()).map(({ cursors }) => cursors[SUBSCRIPTION]?.markDeletePosition ?? "none").join(" "),
      lag: async () => sum((await subscriptions()).map(({ msgBacklog }) => msgBacklog)),
      unacked: async () => sum((await subscriptions()).map(({ unackedMessages }) => unackedMessages)),
      // Pulsar keeps no total of redeliveries. They show as messages sent to a second consumer.
      consumers: async () => {
        const consumers = (await subscriptions()).flatMap((subscription) => subscription.consumers);
        return consumers.map(({ consumerName, msgOutCounter }) => `${consumerName} was sent ${msgOutCounter}`);
      },
    };
  }

  /** `compacted` reads as a reader with `readCompacted` does. */
  async read({ uncached = false, compacted = false, withText = false } = {}): Promise<StoredEvent[]> {
    const { deployment } = this.probe;
    const readAll = async () => {
      // The broker's cache would go on serving what the bookies have lost.
      if (uncached) await this.reload();
      const partitions = await this.onEach(async (partition, index) => {
        const address = { ...this.directAddress, topic: `persistent://${partition.path}` };
        const readUpTo = (last?: string) => runReader({ address, last, compacted, withText }, deployment);
        const messages = await readPartition(partition, readUpTo, compacted);
        return messages.map((message) => ({ ...message, partition: `${address.label}/${index}` }));
      });
      return partitions.flat();
    };
    const accounted = condition(`all of ${this.path} is accounted for`, readAll);
    return uncached ? deployment.until(accounted, { withinMs: FINAL_READ_DEADLINE_MS }) : readAll();
  }

  /** Has the brokers drop all that they hold of the topic in memory, and load it again. Clients reconnect. */
  async reload(): Promise<void> {
    await this.onEach((partition) => partition.call("PUT", "unload"));
    await this.probe.deployment.until(condition(`${this.path} is loaded`, () => this.subscriptions()));
  }

  async rewind(): Promise<void> {
    const rewound = condition("the subscription is back at the beginning", () =>
      this.onEach((partition) => partition.call("POST", `subscription/${SUBSCRIPTION}/resetcursor/0`)),
    );
    await this.probe.deployment.until(rewound);
  }

  remove(): Promise<void> {
    return this.namespace.remove();
  }

  private partitionAt(index: number): Partition {
    return new Partition(`${this.path}-partition-${index}`, this.probe);
  }

  private onEach<T>(ask: (partition: Partition, index: number) => Promise<T>): Promise<T[]> {
    return Promise.all(this.partitions.map(ask));
  }
}
