import { decodeEvent, identify } from "../../clients/event.js";
import type { KafkaConsumerOptions, KafkaConsumerSettings } from "../../clients/kafkajs/consumer.js";
import type { KafkaProducerOptions, KafkaProducerSettings } from "../../clients/kafkajs/producer.js";
import { labelOf, partitionOf, payloadOf, type KafkaAddress } from "../../clients/kafkajs/record.js";
import type { Endpoint, NodeClientSpec } from "../../clients/protocol.js";
import type { Member, StoredEvent, Topic } from "../../cluster/cluster.js";
import { once, type Readings } from "../../cluster/readings.js";
import type { Json } from "../../history/records.js";
import { sum } from "../../support/numbers.js";
import { builtModule } from "../../support/package.js";
import { condition } from "../../support/wait.js";
import type { Exchange } from "./ask.js";
import type { KafkaRecord } from "./batches.js";
import type { Properties } from "./java.js";
import type { KafkaProbe } from "./probe.js";
import * as requests from "./requests.js";
import type { OffsetKind, PartitionState } from "./requests.js";
import { bootstrapServers } from "./topology.js";

export interface KafkaTopicSettings {
  /** One by default. */
  partitions?: number;
  /** By default one on each broker, up to three. */
  replicas?: number;
  config?: Properties;
  /** Its consumers and its final read see aborted and open transactions too. */
  readUncommitted?: boolean;
  /** Where the active controller is a broker, it leads every partition at first, so that one fault takes both. */
  ledByController?: boolean;
  /** For a group that reads several topics. By default each has its own. */
  group?: string;
}

/** A lag this short is counted record by record, since transaction markers take offsets that no consumer commits. */
const COUNTED_LAG = 100;

export class KafkaTopic implements Topic<KafkaProducerSettings, KafkaConsumerSettings> {
  readonly address: KafkaAddress;
  readonly group: string;
  isRemoved = false;

  constructor(
    readonly name: string,
    readonly settings: KafkaTopicSettings,
    readonly probe: KafkaProbe,
    region?: string,
  ) {
    this.address = { brokers: bootstrapServers(probe.layout), topic: name, region };
    this.group = settings.group ?? `${name}-workers`;
  }

  /** Creates it unless it exists, and waits until it takes writes and its group has a coordinator. */
  async create(): Promise<this> {
    const { partitions = 1, replicas = Math.min(3, this.probe.layout.brokers.length), config = {} } = this.settings;
    const placed = this.settings.ledByController ? await this.fromController(replicas) : replicas;
    await this.change(`${this.name} exists`, requests.createTopic(this.name, partitions, placed, config), (known) =>
      known.every((count) => count > 0),
    );
    await this.patiently(`${this.name} is served`, async () => {
      await this.lag();
      return this.probe.isHealthy();
    });
    return this;
  }

  producer(settings?: KafkaProducerSettings): NodeClientSpec {
    const options: KafkaProducerOptions = {
      address: this.address,
      partitions: this.settings.partitions ?? 1,
      ...settings,
    };
    return { module: builtModule("clients/kafkajs/producer"), options };
  }

  consumer({ name }: Member, settings?: KafkaConsumerSettings): NodeClientSpec {
    return this.consumerSpec({ name, group: this.group, ...settings });
  }

  reader(after?: string): NodeClientSpec {
    return this.consumerSpec({ name: "reader", after });
  }

  endpoint(): Endpoint {
    const { address, name: topic, group, settings } = this;
    return { servers: address.brokers, topic, label: labelOf(address), partitions: settings.partitions ?? 1, group };
  }

  partitions(): Promise<PartitionState[]> {
    return this.probe.partitions(this.name);
  }

  async firstPartition(): Promise<PartitionState> {
    return (await this.partitions())[0] as PartitionState;
  }

  /** Of the first partition, at its leader unless another broker is named. */
  async offset(kind: OffsetKind, broker?: string): Promise<number> {
    const replica = this.probe.layout.brokers.find(({ name }) => name === broker);
    return this.probe.offset(await this.firstPartition(), kind, replica?.id);
  }

  /** Undefined if the group has committed none. */
  committed(partition: number): Promise<number | undefined> {
    return this.probe.askCoordinator(this.group, requests.committedOffset(this.group, { topic: this.name, partition }));
  }

  /** Each member's partitions, by its name; undefined during a rebalance. */
  async assignment(): Promise<[member: string, partitions: number[]][] | undefined> {
    const { state, members } = await this.probe.askCoordinator(this.group, requests.describeGroup(this.group));
    if (state.includes("Rebalance")) return undefined;
    return members.map(({ clientId, owned }) => [clientId, owned.get(this.name) ?? []]);
  }

  /** Every setting in force, as the first partition's leader reports it. */
  async config(): Promise<Partial<Properties>> {
    return this.probe.ask((await this.firstPartition()).leader, requests.topicConfig(this.name));
  }

  async configure(config: Properties): Promise<void> {
    await this.probe.askController(requests.setTopicConfig(this.name, config));
  }

  growTo(partitions: number): Promise<void> {
    const request = requests.createPartitions(this.name, partitions);
    return this.change(`${this.name} has grown`, request, (known) => known.every((count) => count === partitions));
  }

  async leader(): Promise<string> {
    const { leader } = await this.firstPartition();
    if (leader < 0) throw new Error(`${this.name}/0 has no leader`);
    return this.probe.nameOf(leader);
  }

  async inSync(): Promise<string[]> {
    return (await this.firstPartition()).isr.map((id) => this.probe.nameOf(id));
  }

  async storedCount(): Promise<number> {
    return sum(await this.onEach((partition) => this.probe.offset(partition, "logEnd")));
  }

  /** Counts up to the leader's log end, since an event acknowledged early may still be above the high watermark. */
  async lag(): Promise<number> {
    const lags = await this.onEach(async (partition) => {
      // First, so that it is never ahead of an end that was read earlier.
      const committed = await this.committed(partition.partition);
      const { start, readable, end } = await this.extent(partition);
      // A consumer whose offset is out of range starts again from the beginning.
      const next = committed === undefined || committed < start || committed > end ? start : committed;
      if (next >= readable || end - next > COUNTED_LAG) return end - next;
      return (await this.records(partition, next, readable)).length + end - readable;
    });
    return sum(lags);
  }

  async members(): Promise<number> {
    return (await this.assignment())?.length ?? 0;
  }

  readings(): Readings {
    const partitions = once(() => this.partitions());
    /** One value for one partition, and a list for several. */
    const each = (read: (partition: PartitionState) => Json | Promise<Json>) => async () => {
      const values = await Promise.all((await partitions()).map(async (partition) => read(partition)));
      return values.length === 1 ? values[0] : values;
    };
    const readings: Readings = {
      logStart: each((partition) => this.probe.offset(partition, "logStart")),
      logEnd: each((partition) => this.probe.offset(partition, "logEnd")),
      committedOffset: each(async ({ partition }) => (await this.committed(partition)) ?? "none"),
      lag: () => this.lag(),
      assignment: async () =>
        (await this.assignment())?.map(([member, owned]) => `${member}: ${owned.join(" ") || "idle"}`).sort() ??
        "rebalancing",
    };
    const { brokers } = this.probe.layout;
    if (brokers.length === 1) return readings;
    const nameOf = (id: number) => this.probe.nameOf(id);
    const logEndAt = (id: number) =>
      each((partition) =>
        partition.replicas.includes(id) ? this.probe.offset(partition, "logEnd", id) : "no replica",
      );
    return {
      leader: each(({ leader, leaderEpoch }) => `${nameOf(leader)}, epoch ${leaderEpoch}`),
      isr: each(({ isr }) => isr.map(nameOf).sort().join(" ") || "none"),
      highWatermark: each((partition) => this.probe.offset(partition, "highWatermark")),
      ...readings,
      ...Object.fromEntries(brokers.map(({ id, name }) => [`logEnd at ${name}`, logEndAt(id)])),
    };
  }

  /** With `uncached` it waits until all that the leaders hold is readable, so that the read is the whole log. */
  async read({ uncached = false, withText = false } = {}): Promise<StoredEvent[]> {
    const readAll = async () => {
      const partitions = await this.onEach(async (partition) => {
        const { start, readable, end } = await this.extent(partition);
        const name = partitionOf(this.address, partition.partition);
        if (uncached && readable < end) throw new Error(`${name} is readable only up to offset ${readable} of ${end}`);
        return this.records(partition, start, readable, (record) => ({
          ...identify(payloadOf(record)),
          partition: name,
          position: String(record.offset),
          ...(withText && { text: [record.value, ...Object.values(record.headers), record.key].join("\n") }),
        }));
      });
      return partitions.flat();
    };
    return uncached ? this.patiently(`${this.name} is read to its end`, readAll) : readAll();
  }

  /** The events whose tombstones are still in the log. */
  async tombstones(): Promise<string[]> {
    const partitions = await this.onEach(async (partition) => {
      const { start, readable } = await this.extent(partition);
      return this.records(partition, start, readable);
    });
    return partitions
      .flat()
      .filter(({ value }) => value === null)
      .map((record) => decodeEvent(payloadOf(record)).id);
  }

  async rewind(): Promise<void> {
    await this.patiently("the group is back at the beginning", () =>
      this.onEach(async (partition) => {
        const start = await this.probe.offset(partition, "logStart");
        await this.probe.askCoordinator(this.group, requests.commitOffset(this.group, partition, start));
      }),
    );
  }

  /**
   * Has the broker's own clean-up expire the offsets of the group, which must be empty, at its next
   * `offsets.retention.check.interval.ms`. `offsets.retention.minutes` can't go below a minute.
   */
  async shortenOffsetRetention(): Promise<void> {
    await this.onEach(async (partition) => {
      const next = await this.committed(partition.partition);
      if (next === undefined) return;
      await this.probe.askCoordinator(this.group, requests.commitOffsetFor(this.group, partition, next, 1));
    });
  }

  remove(): Promise<void> {
    this.isRemoved = true;
    const request = requests.deleteTopic(this.name);
    return this.change(`${this.name} is gone`, request, (known) => known.every((count) => count === 0));
  }

  /** That many brokers, with the controller first if it is one. */
  private async fromController(replicas: number): Promise<number[]> {
    const active = await this.patiently("a controller is active", () => this.probe.activeController());
    const brokers = this.probe.layout.brokers.toSorted((a, b) => Number(b.name === active) - Number(a.name === active));
    return brokers.slice(0, replicas).map(({ id }) => id);
  }

  private consumerSpec(settings: Omit<KafkaConsumerOptions, "address">): NodeClientSpec {
    const options: KafkaConsumerOptions = {
      address: this.address,
      readUncommitted: this.settings.readUncommitted,
      ...settings,
    };
    return { module: builtModule("clients/kafkajs/consumer"), options };
  }

  private async extent(partition: PartitionState) {
    const offset = (kind: OffsetKind) => this.probe.offset(partition, kind);
    const [start, readable] = await Promise.all([
      offset("logStart"),
      offset(this.settings.readUncommitted ? "highWatermark" : "lastStable"),
    ]);
    return { start, readable, end: await offset("logEnd") };
  }

  private records<Kept = KafkaRecord>(
    partition: PartitionState,
    from: number,
    end: number,
    keep?: (record: KafkaRecord) => Kept,
  ) {
    return this.probe.records(partition, from, end, this.settings.readUncommitted ?? false, keep);
  }

  private async onEach<T>(read: (partition: PartitionState) => Promise<T>): Promise<T[]> {
    return Promise.all((await this.partitions()).map(read));
  }

  private patiently<T>(what: string, attempt: () => Promise<T>) {
    return this.probe.deployment.until(condition(what, attempt));
  }

  /** Asks until the number of partitions that each broker knows shows the change. A request that timed out may have worked. */
  private async change(what: string, request: Exchange<unknown>, isDone: (known: number[]) => boolean): Promise<void> {
    const isShown = async () => isDone((await this.probe.views([this.name])).map((view) => view.partitions.length));
    let wasAccepted = false;
    const outcome = await this.patiently(what, async () => {
      if (await isShown()) return true;
      try {
        if (!wasAccepted) await this.probe.askController(request);
      } catch (error) {
        if (error instanceof requests.InvalidRequest) return error;
        throw error;
      }
      wasAccepted = true;
      return isShown();
    });
    if (outcome !== true) throw outcome;
  }
}
