import type { Redis } from "ioredis";
import { identify } from "../../clients/event.js";
import { partitionOf, PRIMARY_NAME, type RedisAddress } from "../../clients/ioredis/connection.js";
import type { RedisConsumerOptions, RedisConsumerSettings } from "../../clients/ioredis/consumer.js";
import type { RedisProducerOptions, RedisProducerSettings } from "../../clients/ioredis/producer.js";
import { asMap, GROUP, payloadOf, type PendingEntry } from "../../clients/ioredis/stream.js";
import type { Endpoint, NodeClientSpec } from "../../clients/protocol.js";
import type { Member, StoredEvent, Topic } from "../../cluster/cluster.js";
import { once, type Readings } from "../../cluster/readings.js";
import { LOOPBACK } from "../../runtime/topology.js";
import { sum } from "../../support/numbers.js";
import { builtModule } from "../../support/package.js";
import type { RedisProbe } from "./probe.js";

export interface RedisTopicSettings {
  /** Streams to spread the keys over. Worker N reads stream N. */
  shards?: number;
}

const COUNTED_LAG = 100;
const PENDING_LISTED = 20;
const PAGE_ENTRIES = 5000;

/** The lag that `XINFO` gives is unreliable after a trim, so it only spares the count of a long backlog in a whole stream. */
async function unread(redis: Redis, stream: string, group: Record<string, unknown>): Promise<number> {
  const from = `(${String(group["last-delivered-id"])}`;
  const { length } = await redis.xrange(stream, from, "+", "COUNT", COUNTED_LAG);
  if (length < COUNTED_LAG) return length;
  const { length: held, "entries-added": added } = asMap(await redis.xinfo("STREAM", stream));
  if (held === added && typeof group.lag === "number") return Math.max(length, group.lag);
  return (await redis.xrange(stream, from, "+")).length;
}

export class RedisTopic implements Topic<RedisProducerSettings, RedisConsumerSettings> {
  readonly streams: string[];
  /** The first shard: the only one, unless there are several. */
  readonly stream: string;

  constructor(
    private readonly name: string,
    { shards = 1 }: RedisTopicSettings,
    private readonly probe: RedisProbe,
    private readonly address: RedisAddress,
  ) {
    this.streams = Array.from({ length: shards }, (_, shard) => `${name}/${shard}`);
    this.stream = `${name}/0`;
  }

  async create(): Promise<this> {
    await this.onEach((redis, stream) => redis.xgroup("CREATE", stream, GROUP, "0", "MKSTREAM"));
    return this;
  }

  producer(settings?: RedisProducerSettings): NodeClientSpec {
    const options: RedisProducerOptions = { address: this.address, streams: this.streams, ...settings };
    return { module: builtModule("clients/ioredis/producer"), options };
  }

  consumer({ name, index }: Member, settings?: RedisConsumerSettings): NodeClientSpec {
    const stream = this.streams[index % this.streams.length] ?? this.stream;
    const options: RedisConsumerOptions = { address: this.address, stream, name, ...settings };
    return { module: builtModule("clients/ioredis/consumer"), options };
  }

  reader(after = "0"): NodeClientSpec {
    return this.consumer({ name: "reader", index: 0 }, { readAfter: after });
  }

  endpoint(): Endpoint {
    const { servers, sentinels } = this.address;
    const at = (port: number) => `${LOOPBACK}:${port}`;
    const announced = [...servers, ...sentinels].map(
      ({ peerPort, clientPort }) => [at(peerPort), at(clientPort)] as const,
    );
    return {
      servers: (sentinels.length > 0 ? sentinels : servers.slice(0, 1)).map(({ clientPort }) => at(clientPort)),
      topic: this.name,
      label: partitionOf(this.address, this.name),
      partitions: this.streams.length,
      group: GROUP,
      ...(sentinels.length > 0 && {
        sentinel: { primary: PRIMARY_NAME, replicas: servers.length - 1, addresses: Object.fromEntries(announced) },
      }),
    };
  }

  /** The probe's connection to the primary. */
  async primary(): Promise<Redis> {
    return this.probe.on(await this.leader());
  }

  async leader(): Promise<string> {
    const [only] = this.address.servers;
    return only && this.address.sentinels.length === 0 ? only.name : this.probe.primary();
  }

  async inSync(): Promise<string[]> {
    const primary = await this.leader();
    return [primary, ...(await this.probe.onlineReplicas(primary))];
  }

  async streamInfo(): Promise<Record<string, unknown>> {
    return asMap(await (await this.primary()).xinfo("STREAM", this.stream));
  }

  async groupInfo(stream = this.stream): Promise<Record<string, unknown>> {
    return asMap(((await (await this.primary()).xinfo("GROUPS", stream)) as unknown[])[0] ?? []);
  }

  async pending(): Promise<PendingEntry[]> {
    return (
      await this.onEach((redis, stream) => redis.xpending(stream, GROUP, "-", "+", PENDING_LISTED))
    ).flat() as PendingEntry[];
  }

  /** Pending ids whose entries are no longer in the stream. */
  async deletedPending(): Promise<string[]> {
    const ids = (await this.pending()).map(([id]) => id);
    const found = await Promise.all(ids.map((id) => this.onEach((redis, stream) => redis.xrange(stream, id, id))));
    return ids.filter((_, at) => found[at]?.flat().length === 0);
  }

  async storedCount(): Promise<number> {
    return sum(
      await this.onEach(async (redis, stream) => Number(asMap(await redis.xinfo("STREAM", stream))["entries-added"])),
    );
  }

  async lag(): Promise<number> {
    const lags = await this.onEach(async (redis, stream) => {
      const group = await this.groupInfo(stream);
      return Number(group.pending) + (await unread(redis, stream, group));
    });
    return sum(lags);
  }

  async members(): Promise<number> {
    return sum(await this.onEach(async (_, stream) => Number((await this.groupInfo(stream)).consumers)));
  }

  readings(): Readings {
    const stream = once(() => this.streamInfo());
    const readings: Readings = {
      length: async () => sum(await this.onEach((redis, key) => redis.xlen(key))),
      firstId: async () => ((await stream())["first-entry"] as [string] | null)?.[0] ?? "none",
      lastId: async () => String((await stream())["last-generated-id"]),
      lastDeliveredId: async () => ((await this.groupInfo())["last-delivered-id"] as string | undefined) ?? "no group",
      lag: () => this.lag(),
      pending: async () => (await this.pending()).map(([id, owner, , count]) => `${id} ${owner} delivered ${count}x`),
      consumers: () => this.members(),
    };
    if (this.address.sentinels.length === 0) return readings;
    readings.primary = () => this.leader();
    for (const { name } of this.address.servers) {
      readings[name] = async () => {
        const { role, master_repl_offset: offset } = await this.probe.info(name, "replication");
        return `${role === "master" ? "primary" : "replica"} at ${offset}`;
      };
    }
    return readings;
  }

  async read({ withText = false } = {}): Promise<StoredEvent[]> {
    const shards = await this.onEach(async (redis, stream) => {
      const partition = partitionOf(this.address, stream);
      const stored: StoredEvent[] = [];
      for (let from = "-"; ; from = `(${stored.at(-1)?.position ?? ""}`) {
        const page = await redis.xrange(stream, from, "+", "COUNT", PAGE_ENTRIES);
        for (const [position, fields] of page) {
          const text = withText && { text: fields.filter((_, at) => at % 2 === 1).join("\n") };
          stored.push({ ...identify(payloadOf(fields)), partition, position, ...text });
        }
        if (page.length < PAGE_ENTRIES) return stored;
      }
    });
    return shards.flat();
  }

  async rewind(): Promise<void> {
    await this.onEach((redis, stream) => redis.xgroup("SETID", stream, GROUP, "0"));
  }

  async remove(): Promise<void> {
    await this.onEach((redis, stream) => redis.del(stream, `${stream}:sent`));
  }

  private async onEach<T>(command: (redis: Redis, stream: string) => Promise<T>): Promise<T[]> {
    const redis = await this.primary();
    return Promise.all(this.streams.map((stream) => command(redis, stream)));
  }
}
