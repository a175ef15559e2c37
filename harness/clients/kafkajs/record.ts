import type { Message as KafkaRecord } from "kafkajs";
import { contentOf } from "../event.js";
import type { Message } from "../protocol.js";

/** A topic as the application reaches it. */
export interface KafkaAddress {
  brokers: string[];
  topic: string;
  /** Goes before a partition's name in the history, where there are two regions. */
  region?: string;
}

export const labelOf = ({ region, topic }: KafkaAddress): string => `${region ? `${region}:` : ""}${topic}`;

export const partitionOf = (address: KafkaAddress, partition: number): string => `${labelOf(address)}/${partition}`;

/** A tombstone has no value, so its payload travels in a header. */
export function recordFor(message: Message): KafkaRecord {
  const { key, payload, headers, partition } = message;
  return message.isTombstone
    ? { key, value: null, headers: { event: payload }, partition }
    : { key, value: contentOf(message), headers, partition };
}

export const payloadOf = ({ value, headers }: { value: Buffer | null; headers?: Record<string, unknown> }): string =>
  String(value ?? headers?.event);
