import { ReplyError } from "ioredis";
import { condition, until } from "../../support/wait.js";
import { SendRefused, type Client } from "../client.js";
import { contentOf } from "../event.js";
import { inBatches, singly } from "../in-batches.js";
import type { Message, Place } from "../protocol.js";
import { dialAsClient, NO_RESENDING, partitionOf, type RedisAddress } from "./connection.js";
import { PAYLOAD_FIELD, streamFor } from "./stream.js";

export interface RedisProducerSettings {
  /** Adds through a script that remembers event ids. On by default. */
  deduplicate?: boolean;
  /** A send succeeds only if `WAIT` counts this many replicas. By default all of them. */
  waitFor?: number;
  /** Reconnects when a Sentinel announces a new primary. On by default, though not in ioredis. */
  followFailover?: boolean;
  /** Adds what has gathered in one script, with one `WAIT`. */
  batching?: boolean;
}

const WAIT_MS = 1000;

/**
 * One script, since Redis could refuse one command of a pipeline and take the next. It has a stream and its hash of ids
 * in KEYS for each event, and after two options that event's id, payload and further fields in ARGV. It writes even
 * for a repeat, so that a WAIT after it covers the entry.
 */
const ADD_ALL = `
  local field, deduplicates, positions = ARGV[1], ARGV[2] == 'true', {}
  for at = 1, #KEYS / 2 do
    local stream, sent, id, payload = KEYS[2 * at - 1], KEYS[2 * at], ARGV[3 * at], ARGV[3 * at + 1]
    local position = deduplicates and redis.call('HGET', sent, id)
      or redis.call('XADD', stream, '*', field, payload, unpack(cjson.decode(ARGV[3 * at + 2])))
    if deduplicates then redis.call('HSET', sent, id, position) end
    positions[#positions + 1] = position
  end
  return positions`;

const headerFields = ({ headers = {} }: Message): string[] => Object.entries(headers).flat();

export interface RedisProducerOptions extends RedisProducerSettings {
  address: RedisAddress;
  streams: string[];
}

export async function open({ address, streams, ...settings }: RedisProducerOptions): Promise<Client> {
  const { deduplicate = true, waitFor = address.servers.length - 1, followFailover = true } = settings;
  // WAIT speaks for its own connection's writes, so it must never be resent on a new one.
  const resends = waitFor === 0;
  const redis = dialAsClient(address, { ...(resends ? {} : NO_RESENDING), failoverDetector: followFailover });
  await until(condition("Redis answers", () => redis.ping()));

  async function add(messages: Message[]): Promise<Place[]> {
    const targets = messages.map(({ key }) => streamFor(streams, key));
    const keys = targets.flatMap((stream) => [stream, `${stream}:sent`]);
    const events = messages.flatMap((each) => [each.id, contentOf(each), JSON.stringify(headerFields(each))]);
    const alone = messages.length === 1 && !deduplicate ? messages[0] : undefined;
    const positions = alone
      ? [await redis.xadd(targets[0] ?? "", "*", PAYLOAD_FIELD, contentOf(alone), ...headerFields(alone))]
      : ((await redis.eval(ADD_ALL, keys.length, ...keys, PAYLOAD_FIELD, String(deduplicate), ...events)) as string[]);
    return targets.map((stream, at) => ({
      partition: partitionOf(address, stream),
      position: positions[at] ?? undefined,
    }));
  }

  async function sendBatch(messages: Message[]): Promise<Place[]> {
    const added = add(messages).catch((error: unknown) => {
      throw !resends && error instanceof ReplyError ? new SendRefused((error as Error).message) : error;
    });
    const [places, copies] = await Promise.all([added, waitFor > 0 ? redis.wait(waitFor, WAIT_MS) : 0]);
    if (copies < waitFor) throw new Error(`WAIT counted ${copies} of ${waitFor} replicas`);
    return places;
  }

  return { send: settings.batching ? inBatches(sendBatch) : singly(sendBatch) };
}
