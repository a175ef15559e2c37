import type * as Platformatic from "@platformatic/kafka";
import { Mailbox, type Client } from "../../../client.js";
import { contentOf } from "../../../event.js";
import type { Message, Place } from "../../../protocol.js";
import { knownSettings, loadLibrary, shortenedMs, type NodeDriverOptions } from "./options.js";

interface SharedSettings extends Omit<Platformatic.BaseOptions, "clientId" | "bootstrapBrokers"> {
  requestTimeout?: number;
}
type ProducerSettings = SharedSettings &
  Platformatic.ProduceOptions<Buffer, Buffer, Buffer, Buffer> & { transactionalId?: string };
type ConsumerSettings = SharedSettings &
  Pick<Platformatic.ConsumeOptions<Buffer, Buffer, Buffer, Buffer>, (typeof CONSUMING)[number]> & {
    sessionTimeout?: number;
    rebalanceTimeout?: number;
    heartbeatInterval?: number;
  };
type Transaction = NonNullable<Platformatic.Producer["transaction"]>;

const SHARED = ["timeout", "connectTimeout", "requestTimeout", "retries", "retryDelay", "maxInflights"] as const;
const IDENTITY = ["producerId", "producerEpoch"] as const;
const PRODUCER = [...SHARED, ...IDENTITY, "idempotent", "acks", "compression", "repeatOnStaleMetadata"] as const;
const CONSUMING = ["mode", "fallbackMode", "autocommit", "maxWaitTime", "highWaterMark"] as const;
const CONSUMER = [...SHARED, ...CONSUMING, "sessionTimeout", "rebalanceTimeout", "heartbeatInterval"] as const;

const addressed = ({ name, servers }: NodeDriverOptions) => ({ clientId: name, bootstrapBrokers: servers });

function newProducer(options: NodeDriverOptions, more?: ProducerSettings): Platformatic.Producer {
  const { Producer } = loadLibrary(options) as typeof Platformatic;
  const settings = knownSettings<ProducerSettings>(options, PRODUCER);
  const requestTimeout = shortenedMs(settings.requestTimeout ?? 30_000, options);
  // JSON has no big integers.
  if (settings.producerId !== undefined) settings.producerId = BigInt(String(settings.producerId));
  return new Producer({ ...settings, ...more, ...addressed(options), requestTimeout });
}

async function send(
  { topic, label }: NodeDriverOptions,
  sender: Platformatic.Producer | Transaction,
  message: Message,
): Promise<Place> {
  const { key, partition } = message;
  const messages = [{ topic, partition, key: Buffer.from(key), value: Buffer.from(contentOf(message)) }];
  const [stored] = (await sender.send({ messages })).offsets ?? [];
  return stored ? { partition: `${label}/${stored.partition}`, position: String(stored.offset) } : {};
}

function producer(options: NodeDriverOptions): Promise<Client> {
  const sender = newProducer(options);
  return Promise.resolve({ send: (message) => send(options, sender, message), close: () => sender.close() });
}

function transactions(options: NodeDriverOptions): Promise<Client> {
  let sender: Platformatic.Producer | undefined;
  let transaction: Transaction;
  return Promise.resolve({
    // Its one `timeout` is the transaction's too.
    async begin(timeout) {
      sender ??= newProducer(options, { transactionalId: options.name, timeout });
      transaction = await sender.beginTransaction();
    },
    send: (message) => send(options, transaction, message),
    commit: () => transaction.commit(),
    abort: () => transaction.abort(),
    close: async () => sender?.close(),
  });
}

async function consumer(options: NodeDriverOptions): Promise<Client> {
  const { Consumer } = loadLibrary(options) as typeof Platformatic;
  const { mode, fallbackMode, ...settings } = knownSettings<ConsumerSettings>(options, CONSUMER);
  const { autocommit = true, heartbeatInterval = 3000 } = settings;
  const sessionTimeout = shortenedMs(settings.sessionTimeout ?? 60_000, options);
  const member = new Consumer({
    ...settings,
    ...addressed(options),
    groupId: options.group,
    sessionTimeout,
    heartbeatInterval: Math.min(heartbeatInterval, sessionTimeout / 4),
  });
  const stream = await member.consume({ topics: [options.topic], mode, fallbackMode, autocommit });
  const { handle, receive } = new Mailbox();
  let inHand = Promise.resolve();
  let streamClosed: Promise<void> | undefined;

  async function consume(): Promise<void> {
    for await (const message of stream) {
      const { value, partition, offset } = message;
      inHand = handle({
        deliveries: [{ payload: String(value), partition: `${options.label}/${partition}`, position: String(offset) }],
        acknowledge: autocommit === false ? async () => message.commit() : undefined,
      });
      await inHand;
      await streamClosed;
    }
  }

  const consuming = consume();
  return {
    receive,
    // The loop runs to the stream's own end, so whatever is left over is the library's to deliver or to drop.
    async close() {
      streamClosed = inHand.then(() => stream.close());
      await Promise.all([streamClosed, consuming]);
      await member.close();
    },
  };
}

export const open = (options: NodeDriverOptions): Promise<Client> =>
  ({ producer, consumer, transactions })[options.role](options);
