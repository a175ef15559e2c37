import type * as KafkaJs from "kafkajs";
import { Mailbox, type Client } from "../../../client.js";
import { payloadOf, recordFor } from "../../../kafkajs/record.js";
import { crash } from "../../../parent.js";
import type { Message, Place } from "../../../protocol.js";
import { knownSettings, loadLibrary, shortenedMs, type NodeDriverOptions } from "./options.js";

type ClientSettings = Omit<KafkaJs.KafkaConfig, "brokers">;
type ProducerSettings = ClientSettings & KafkaJs.ProducerConfig & Omit<KafkaJs.ProducerRecord, "topic" | "messages">;
type ConsumerSettings = ClientSettings & Omit<KafkaJs.ConsumerConfig, "groupId"> & { fromBeginning?: boolean };

const SHARED = ["connectionTimeout", "requestTimeout", "retry", "metadataMaxAge", "maxInFlightRequests"] as const;
const PRODUCER = [...SHARED, "idempotent", "acks", "timeout", "compression"] as const;
const CONSUMER = [
  ...SHARED,
  ...(["sessionTimeout", "rebalanceTimeout", "heartbeatInterval", "maxWaitTimeInMs"] as const),
  ...(["minBytes", "maxBytes", "maxBytesPerPartition", "readUncommitted", "fromBeginning"] as const),
];
/** Of a request, of a send and of a session. */
const DEFAULT_TIMEOUT_MS = 30_000;

function dial(options: NodeDriverOptions, settings: ClientSettings): KafkaJs.Kafka {
  const { Kafka } = loadLibrary(options) as typeof KafkaJs;
  return new Kafka({ ...settings, clientId: options.name, brokers: options.servers });
}

function producing(options: NodeDriverOptions) {
  const settings = knownSettings<ProducerSettings>(options, PRODUCER);
  const { acks, compression, requestTimeout = DEFAULT_TIMEOUT_MS, timeout = DEFAULT_TIMEOUT_MS } = settings;
  const kafka = dial(options, { ...settings, requestTimeout: shortenedMs(requestTimeout, options) });
  const request = { topic: options.topic, acks, compression, timeout: shortenedMs(timeout, options) };
  return {
    async connect(config?: KafkaJs.ProducerConfig): Promise<KafkaJs.Producer> {
      const producer = kafka.producer({ ...settings, ...config });
      await producer.connect();
      return producer;
    },
    async send(sender: Pick<KafkaJs.Producer, "send">, message: Message): Promise<Place> {
      const [stored] = await sender.send({ ...request, messages: [recordFor(message)] });
      return stored ? { partition: `${options.label}/${stored.partition}`, position: stored.baseOffset } : {};
    },
  };
}

async function producer(options: NodeDriverOptions): Promise<Client> {
  const kafka = producing(options);
  const connected = await kafka.connect();
  return { send: (message) => kafka.send(connected, message), close: () => connected.disconnect() };
}

function transactions(options: NodeDriverOptions): Promise<Client> {
  const kafka = producing(options);
  let connected: KafkaJs.Producer | undefined;
  let transaction: KafkaJs.Transaction;
  return Promise.resolve({
    async begin(transactionTimeout) {
      connected ??= await kafka.connect({ transactionalId: options.name, transactionTimeout });
      transaction = await connected.transaction();
    },
    send: (message) => kafka.send(transaction, message),
    commit: () => transaction.commit(),
    abort: () => transaction.abort(),
    close: async () => connected?.disconnect(),
  });
}

async function consumer(options: NodeDriverOptions): Promise<Client> {
  const settings = knownSettings<ConsumerSettings>(options, CONSUMER);
  const { sessionTimeout = DEFAULT_TIMEOUT_MS, heartbeatInterval = 3000, maxWaitTimeInMs = 5000 } = settings;
  // It beats only between fetches, so both must shrink with the session.
  const scaled = (ms: number) => Math.ceil((ms * shortenedMs(sessionTimeout, options)) / sessionTimeout);
  const member = dial(options, settings).consumer({
    ...settings,
    groupId: options.group,
    sessionTimeout: scaled(sessionTimeout),
    heartbeatInterval: scaled(heartbeatInterval),
    maxWaitTimeInMs: scaled(maxWaitTimeInMs),
  });
  member.on(member.events.CRASH, ({ payload }) => payload.restart || crash(payload.error));
  const { handle, receive } = new Mailbox();
  await member.connect();
  await member.subscribe({ topic: options.topic, fromBeginning: settings.fromBeginning });
  await member.run({
    eachBatch: ({ batch }) =>
      handle({
        deliveries: batch.messages.map((message) => ({
          payload: payloadOf(message),
          partition: `${options.label}/${batch.partition}`,
          position: message.offset,
        })),
      }),
  });
  return { receive, close: () => member.disconnect() };
}

export const open = (options: NodeDriverOptions): Promise<Client> =>
  ({ producer, consumer, transactions })[options.role](options);
