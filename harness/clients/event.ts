import { crc32 } from "node:zlib";
import type { Json } from "../history/records.js";
import type { Message } from "./protocol.js";

export interface AppEvent {
  id: string;
  key: string;
  /** Counts a key's events from 1. */
  seq: number;
  /** Null deletes the key: where the broker has tombstones, it is sent as one. */
  value?: Json;
  /** Only gives the payload its size. */
  padding?: string;
  /** Where several send events of one key. Each must keep the order of its own. */
  producer?: string;
  /** Sent in place of the harness's own JSON, for a consumer that expects another shape. */
  payload?: string;
  /** Likewise, what goes with that payload. */
  envelope?: Partial<Pick<Message, "key" | "bytes" | "headers">>;
  /** Where the producer can choose one, in place of the key's. */
  partitionIndex?: number;
}

export function encodeEvent({ id, key, seq, value, padding, payload }: AppEvent): string {
  return payload ?? JSON.stringify({ eventId: id, key, sequence: seq, value, padding });
}

/** A payload of another shape is its own id, so that whoever sent it can still tell which it is. */
export function decodeEvent(payload: string): AppEvent {
  try {
    const fields = JSON.parse(payload) as { eventId?: unknown; key: string; sequence: number; value?: Json };
    const { eventId: id, key, sequence: seq, value } = fields;
    if (typeof id === "string") return { id, key, seq, value };
  } catch {
    // Not JSON.
  }
  return { id: payload, key: "", seq: 0 };
}

export const checksumOf = (payload: string): number => crc32(payload);

/** What the history keeps of a payload that was read. */
export const identify = (payload: string): { event: string; checksum: number } => ({
  event: decodeEvent(payload).id,
  checksum: checksumOf(payload),
});

export const messageOfEvent = (event: AppEvent): Message => ({
  id: event.id,
  key: event.key,
  payload: encodeEvent(event),
  isTombstone: event.value === null || undefined,
  partition: event.partitionIndex,
  ...event.envelope,
});

export const contentOf = ({ payload, bytes }: Message): string | Buffer =>
  bytes === undefined ? payload : Buffer.from(bytes, "base64");
