import { createRequire } from "node:module";
import type { KafkaMessage } from "kafkajs";

// kafkajs's admin client asks whichever broker it likes and hides a partition that has no leader, so the probe speaks
// to one node at a time through the layer below it. That layer is why package.json pins kafkajs's exact version.
const require = createRequire(import.meta.url);
export const internal = (path: string): unknown => require(`kafkajs/src/${path}`);

export interface Encoder {
  writeInt8(value: number): Encoder;
  writeInt32(value: number): Encoder;
  writeInt64(value: number): Encoder;
  writeBoolean(value: boolean): Encoder;
  writeString(value: string): Encoder;
  writeUVarInt(value: number): Encoder;
  writeUVarIntString(value: string): Encoder;
  writeArray(items: Encoder[]): Encoder;
  writeNullableArray(items: string[]): Encoder;
}

export interface Decoder {
  readInt16(): number;
  readInt32(): number;
  readInt64(): { toString(): string };
  readBoolean(): boolean;
  readString(): string;
  readUVarInt(): number;
  readUVarIntString(): string;
  readArray<T>(item: () => T): T[];
}

/** A request, and how to read its answer. `parse` throws the error that the answer holds. */
export interface Exchange<Answer> {
  request: object;
  response: { decode: (bytes: Buffer) => unknown; parse: (decoded: never) => Answer | Promise<Answer> };
}

const Encoder = internal("protocol/encoder") as new () => Encoder;
const Decoder = internal("protocol/decoder") as new (bytes: Buffer) => Decoder;
const errors = internal("protocol/error") as { createErrorFromCode(code: number): Error };
const { requests } = internal("protocol/requests") as {
  requests: Record<string, { protocol(of: { version: number }): (fields: object) => Exchange<never> } | undefined>;
};

/** One fetch's records without aborted ones and transaction markers. */
export const Batch = internal("consumer/batch") as new (
  topic: string,
  fetchedOffset: string,
  fetched: object,
) => { messages: KafkaMessage[]; messagesWithinOffset: KafkaMessage[] };

/** A request that kafkajs can encode. */
export function known<Answer = unknown>(api: string, version: number, fields: object): Exchange<Answer> {
  const protocol = requests[api]?.protocol({ version });
  if (!protocol) throw new Error(`kafkajs has no ${api} v${version}`);
  return protocol(fields);
}

/** A request that it can't. */
export const custom = <Answer>(
  header: { apiName: string; apiKey: number; apiVersion: number },
  body: Encoder,
  read: (decoder: Decoder) => Answer,
): Exchange<Answer> => ({
  request: { ...header, encode: () => body },
  response: { decode: (bytes) => ({ bytes }), parse: ({ bytes }: { bytes: Buffer }) => read(new Decoder(bytes)) },
});

export const encoder = (): Encoder => new Encoder();

export function throwIfError(code: number, message?: string): void {
  if (code !== 0) throw message ? new Error(message) : errors.createErrorFromCode(code);
}
