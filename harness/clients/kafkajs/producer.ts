import { setTimeout as delay } from "node:timers/promises";
import kafkajs, { Partitioners, type Producer as KafkaJsProducer } from "kafkajs";
import pLimit from "p-limit";
import { messageOf } from "../../support/errors.js";
import { condition, until } from "../../support/wait.js";
import type { Client } from "../client.js";
import { inBatches, singly, type SendBatch } from "../in-batches.js";
import type { Message } from "../protocol.js";
import { BACKOFF, dialAsClient } from "./connection.js";
import { partitionOf, recordFor, type KafkaAddress } from "./record.js";

export interface KafkaProducerSettings {
  /** "all" by default. */
  acks?: "all" | 1 | 0;
  /** On by default with `acks: "all"`, though not in kafkajs. */
  idempotent?: boolean;
  /** The client's own retries of one send; unlimited by default. */
  retries?: number;
  /**
   * On by default: one send at a time, and a new producer after a failed send. Without these, kafkajs's idempotent
   * producer loses acknowledged events.
   */
  guarded?: boolean;
  /** Gives each partition a guarded producer and a connection of its own, which sends what has gathered as one batch. */
  batching?: boolean;
  /** Lowers the 32 KB of payloads at which a batch ends. */
  batchBytes?: number;
  compression?: "gzip";
  /** Sends no key, so that kafkajs deals the events out to the partitions in turn. */
  keyless?: boolean;
  /** Stamps its first events as this old, so that a time limit can pass without a wait. */
  backdate?: { events: number; byMs: number };
}

export interface KafkaProducerOptions extends KafkaProducerSettings {
  address: KafkaAddress;
  partitions: number;
}

/** How long a leader waits for its followers before the client tries again. */
const REPLICATION_TIMEOUT_MS = 10_000;

/**
 * While kafkajs reconnects it may take a broker for connected too early, and fail a concurrent send with this error,
 * whatever retries are left. That attempt has written nothing.
 */
const isReconnectRace = (error: unknown): boolean => messageOf(error) === "Broker not connected";

/** One kafkajs producer. A batch must be for one partition. */
async function openSender({ address, ...settings }: KafkaProducerOptions): Promise<SendBatch> {
  const { acks = "all", idempotent = acks === "all", retries = Number.MAX_SAFE_INTEGER, guarded = true } = settings;
  const { keyless, backdate, compression } = settings;
  const kafka = dialAsClient(address, { retry: { ...BACKOFF, retries } });
  let events = 0;

  async function connectProducer(): Promise<KafkaJsProducer> {
    const createPartitioner = Partitioners.DefaultPartitioner;
    const opened = kafka.producer({ idempotent, createPartitioner, allowAutoTopicCreation: false });
    await opened.connect();
    // An empty send loads the topic's metadata and dials nothing else, so a first send needs no reply before its request.
    await opened.send({ topic: address.topic, messages: [] });
    return opened;
  }

  let producer: KafkaJsProducer | undefined = await until(condition("Kafka answers", connectProducer));

  function stamped(message: Message) {
    const ageMs = backdate && ++events <= backdate.events ? backdate.byMs : 0;
    return { ...recordFor(message), ...(keyless && { key: null }), timestamp: String(Date.now() - ageMs) };
  }

  return async (messages) => {
    const request = {
      topic: address.topic,
      messages: messages.map(stamped),
      acks: acks === "all" ? -1 : acks,
      timeout: REPLICATION_TIMEOUT_MS,
      compression: compression && kafkajs.CompressionTypes.GZIP,
    };
    const sender = (producer ??= await connectProducer());
    const send = (retried = 0): ReturnType<KafkaJsProducer["send"]> =>
      sender.send(request).catch(async (error: unknown) => {
        if (!isReconnectRace(error) || retried >= retries) throw error;
        return delay(BACKOFF.initialRetryTime).then(() => send(retried + 1));
      });
    try {
      const [stored] = await send();
      if (!stored && acks !== 0) throw new Error("kafkajs reported neither an offset nor an error");
      return messages.map((_, at) =>
        stored
          ? { partition: partitionOf(address, stored.partition), position: String(Number(stored.baseOffset) + at) }
          : {},
      );
    } catch (error) {
      if (guarded) {
        producer = undefined;
        sender.disconnect().catch(console.error);
      }
      // Never a SendRefused: kafkajs reports only its last attempt, and an earlier one may have been stored.
      throw error;
    }
  };
}

/** So a stalled partition holds up no other, though no producer has two sends open. */
async function byPartition(options: KafkaProducerOptions): Promise<Client["send"]> {
  const partitionMetadata = Array.from({ length: options.partitions }, (_, partitionId) => ({ partitionId }));
  const senders = await Promise.all(
    partitionMetadata.map(async () => inBatches(await openSender(options), options.batchBytes)),
  );
  const partitioner = Partitioners.DefaultPartitioner();
  return (message) => {
    const { key } = options.keyless ? { key: null } : message;
    const chosen = { topic: options.address.topic, partitionMetadata, message: { key, partition: message.partition } };
    const partition = partitioner(chosen as Parameters<typeof partitioner>[0]);
    return (senders[partition] as (typeof senders)[number])({ ...message, partition });
  };
}

export async function open(options: KafkaProducerOptions): Promise<Client> {
  if (options.batching) return { send: await byPartition(options) };
  const sendBatch = await openSender(options);
  const inTurn = pLimit(options.guarded === false ? Infinity : 1);
  return { send: singly((messages) => inTurn(sendBatch, messages)) };
}
