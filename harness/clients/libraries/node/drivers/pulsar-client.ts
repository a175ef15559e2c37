import type * as Pulsar from "pulsar-client";
import type { Client } from "../../../client.js";
import {
  connect,
  payloadOf,
  placeOf,
  pulsarMessageFor,
  type PulsarAddress,
} from "../../../pulsar-client/connection.js";
import { knownSettings, shortenedMs, type NodeDriverOptions } from "./options.js";
import { pollingConsumer } from "./polling.js";

const PRODUCER = [
  ...(["producerName", "sendTimeoutMs", "maxPendingMessages", "maxPendingMessagesAcrossPartitions"] as const),
  ...(["batchingEnabled", "batchingMaxPublishDelayMs", "batchingMaxMessages", "compressionType"] as const),
];
const CONSUMER = ["ackTimeoutMs", "receiverQueueSize", "batchIndexAckEnabled"] as const;

async function producer(options: NodeDriverOptions, address: PulsarAddress): Promise<Client> {
  const settings = knownSettings<Partial<Pulsar.ProducerConfig>>(options, PRODUCER);
  const sendTimeoutMs = shortenedMs(settings.sendTimeoutMs ?? 30_000, options);
  const sender = await connect(address).createProducer({ ...settings, topic: address.topic, sendTimeoutMs });
  return {
    send: async (message) =>
      placeOf(address, await sender.send({ ...pulsarMessageFor(message), partitionKey: message.key })),
    async close() {
      await sender.close();
    },
  };
}

async function consumer(options: NodeDriverOptions, address: PulsarAddress): Promise<Client> {
  const member = await connect(address).subscribe({
    ...knownSettings<Partial<Pulsar.ConsumerConfig>>(options, CONSUMER),
    topic: address.topic,
    subscription: options.group,
    subscriptionType: "Shared",
    consumerName: options.name,
  });

  async function poll() {
    const messages = await member.batchReceive();
    return {
      deliveries: messages.map((message) => ({
        payload: payloadOf(message),
        ...placeOf(address, message.getMessageId()),
        deliveryCount: message.getRedeliveryCount() + 1,
      })),
      async acknowledge() {
        await Promise.all(messages.map((message) => member.acknowledge(message)));
      },
    };
  }

  return pollingConsumer(poll, () => member.close());
}

export function open(options: NodeDriverOptions): Promise<Client> {
  const { libraryPath: clientPath, servers, topic, label, role } = options;
  const address = { clientPath, serviceUrl: `pulsar://${servers.join(",")}`, topic, label };
  return (role === "consumer" ? consumer : producer)(options, address);
}
