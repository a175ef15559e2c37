import { basename } from "node:path";
import {
  defaultsOf,
  type Part,
  type Scope,
  type Setting,
  type Unread,
  type WrittenSetting,
} from "../../settings/model.js";
import { behaviourOf, listedNames, namesOf } from "../catalog.js";
import { lastOf, type Pair } from "../formats/properties.js";
import { isClientKey } from "./kafka-properties.js";

const OWNER = "librdkafka";
const FOREVER = String(2 ** 31 - 1);

const listed = (list: "common" | "producer" | "consumer" | "topic") => listedNames(`librdkafka-${list}`);
const isListed = (key: string) => (["common", "producer", "consumer"] as const).some((list) => listed(list).has(key));

/** A setting of its topics may have `topic.` before it. */
function withoutPrefix(key: string): string {
  const bare = key.replace(/^topic\./, "");
  if (bare === key || !listed("topic").has(bare)) return key;
  return bare === "enable.auto.commit" ? "auto.commit.enable" : bare;
}

/** The Java client's name for the same behaviour, where it differs. */
const IN_JAVA = new Map([
  ["request.required.acks", "acks"],
  ["message.send.max.retries", "retries"],
  ["max.in.flight", "max.in.flight.requests.per.connection"],
  ["message.timeout.ms", "delivery.timeout.ms"],
  ["queue.buffering.max.ms", "linger.ms"],
  ["compression.codec", "compression.type"],
  ["message.max.bytes", "max.request.size"],
  ["topic.metadata.refresh.interval.ms", "metadata.max.age.ms"],
  ["metadata.broker.list", "bootstrap.servers"],
]);

const FLAGS = { t: "true", "1": "true", f: "false", "0": "false" };
const SPELLINGS: Record<string, Record<string, string | undefined> | undefined> = {
  "auto.offset.reset": { smallest: "earliest", beginning: "earliest", largest: "latest", end: "latest", error: "none" },
  "delivery.timeout.ms": { "0": FOREVER },
  "enable.idempotence": FLAGS,
  "enable.auto.commit": FLAGS,
};

/** Its own numbers that bear on how it sends. Nothing else of a file reaches it, so no address or secret does. */
const PASSED_ON = `batch.num.messages connections.max.idle.ms metadata.max.age.ms queue.buffering.backpressure.threshold
  queue.buffering.max.kbytes queue.buffering.max.messages request.timeout.ms socket.max.fails socket.timeout.ms
  sticky.partitioning.linger.ms topic.metadata.propagation.max.ms topic.metadata.refresh.fast.interval.ms`.split(/\s+/);

const isPassedOn = ({ key, value }: Pair) => PASSED_ON.includes(key) && /^-?\d{1,10}$/.test(value);

const [ON, OFF] = [/^(true|t|1)$/i, /^(false|f|0)$/i];

/** What the test's clients can't be made to do. */
const NO_EQUIVALENT: [key: string, value: RegExp, what: string][] = [
  ["queuing.strategy", /^lifo$/i, "sends the newest event first"],
  ["enable.gapless.guarantee", ON, "stops for good when a batch fails"],
  ["topic.metadata.refresh.interval.ms", /^-/, "never looks for a new leader unprompted"],
  ["api.version.request", OFF, "falls back on an old protocol"],
  ["offset.store.method", /^(file|none)$/i, "keeps its offsets outside Kafka"],
  ["topic.blacklist", /./, "ignores some topics"],
];

const NOTE = "The client's file is librdkafka's, and was read with its defaults.";

/** It has a key or value that only librdkafka takes, and no key of the Java client's that librdkafka would refuse. */
export function isLibrdkafka(name: string, pairs: readonly Pair[]): boolean {
  const keys = pairs.map(({ key }) => key);
  const own = keys.filter((key) => isListed(withoutPrefix(key)));
  const ofServer = keys.filter((key) => namesOf("kafka", "broker").has(key));
  if (own.length === 0 || own.length < ofServer.length || keys.some((key) => isClientKey(key) && !isListed(key)))
    return false;
  return (
    /rdkafka|kcat|kafkacat/i.test(basename(name)) ||
    own.some((key) => !isClientKey(key) && !ofServer.includes(key)) ||
    (own.includes("bootstrap.servers") && own.includes("message.max.bytes")) ||
    /^(smallest|beginning|largest|end|error)$/.test(lastOf(pairs, "auto.offset.reset")?.value.trim() ?? "")
  );
}

/** For a file that is read as the Java client's, though every key of it is librdkafka's too. */
export function eitherClientNotes(name: string, pairs: readonly Pair[]): string[] {
  if (pairs.length === 0 || !pairs.every(({ key }) => isListed(key) && isClientKey(key))) return [];
  return [
    `${name} was read as the Java client's. If it is librdkafka's, whose defaults are weaker, put "rdkafka" in its name.`,
  ];
}

function inJava({ key: written, value: text, source }: Pair): WrittenSetting {
  const key = IN_JAVA.get(written) ?? written;
  const scope: Scope = listed("consumer").has(written) ? "consumer" : "producer";
  const entry = { scope, key, value: text, source };
  if (written === "partitioner" && text === "random")
    return { ...entry, key: "partitioner.ignore.keys", value: "true", because: "from partitioner=random" };
  const isOtherwise =
    written === "metadata.max.age.ms" || text === "inherit" || (key === "metadata.max.age.ms" && text.startsWith("-"));
  if (isOtherwise || (isListed(written) && !isClientKey(key)))
    return { ...entry, key: written, ignored: "librdkafka's own, with no like in the Java client" };
  if (!behaviourOf("kafka", scope, key) || !/^[\w.]+$/.test(text)) return entry;
  const lower = text.toLowerCase();
  const spelt = Object.hasOwn(SPELLINGS[key] ?? {}, lower) ? SPELLINGS[key]?.[lower] : undefined;
  const value = key === "linger.ms" && /^\d+\.\d+$/.test(text) ? String(Math.round(Number(text))) : (spelt ?? lower);
  return { ...entry, value, because: key === written ? undefined : `from ${written}` };
}

/** What follows from several of its settings together. */
function derived(pairs: readonly Pair[], entries: readonly WrittenSetting[]): WrittenSetting[] {
  const found: WrittenSetting[] = [];
  const add = (scope: Scope, key: string, value: string | number, { source, key: origin }: Pair) =>
    found.push({ scope, key, value: String(value), source, because: `from ${origin}` });
  const inEffect = (key: string) => lastOf([...entries, ...found], key);
  const number = (key: string, fallback: number) => Number(inEffect(key)?.value ?? fallback);

  const transactional = inEffect("transactional.id");
  if (transactional && !inEffect("enable.idempotence")) add("producer", "enable.idempotence", "true", transactional);
  if (transactional && !inEffect("delivery.timeout.ms"))
    add("producer", "delivery.timeout.ms", inEffect("transaction.timeout.ms")?.value ?? 60_000, transactional);

  // librdkafka waits for a reply no longer than its socket's timeout, or its message's.
  const socket = lastOf(pairs, "socket.timeout.ms");
  const limit = socket ?? inEffect("delivery.timeout.ms") ?? inEffect("request.timeout.ms");
  const waitMs = Math.min(
    Number(socket?.value ?? 60_000),
    number("delivery.timeout.ms", 300_000) - number("linger.ms", 5),
  );
  if (limit && waitMs > 0 && waitMs < number("request.timeout.ms", 30_000))
    add("producer", "request.timeout.ms", waitMs, limit);

  const [batch, largest] = [inEffect("batch.size"), number("max.request.size", 1_000_000)];
  if (batch && Number(batch.value) > largest)
    add("producer", "batch.size", largest, inEffect("max.request.size") ?? batch);

  // Its timer then commits only the offsets that the application has stored.
  const store = lastOf(pairs, "enable.auto.offset.store");
  if (store && OFF.test(store.value)) add("consumer", "enable.auto.commit", "false", store);
  return found;
}

/** The Java client has one time-out for its two, so where that one is set, librdkafka gets both as they really are. */
function asWritten(pairs: readonly Pair[], entries: readonly WrittenSetting[]): Setting[] {
  const timeouts = lastOf(entries, "request.timeout.ms") && {
    "request.timeout.ms": 30_000,
    "socket.timeout.ms": 60_000,
  };
  const written = pairs.filter(isPassedOn).map((pair): Setting => ({ ...pair, scope: "producer" }));
  return [...defaultsOf(OWNER, "producer", timeouts ?? {}), ...written];
}

/** Its defaults come as a part of their own, so that they don't hide what an earlier file sets. */
export function librdkafkaParts(written: readonly Pair[]): Part[] {
  const pairs = written.map(({ key, value, source }) => ({ key: withoutPrefix(key), value: value.trim(), source }));
  const entries = pairs.map(inJava);
  entries.push(...derived(pairs, entries));
  const [produces, consumes] = (["producer", "consumer"] as const).map((list) =>
    pairs.some(({ key }) => listed(list).has(key)),
  );
  const unread = NO_EQUIVALENT.flatMap(([key, matters, what]): Unread[] => {
    const pair = lastOf(pairs, key);
    const reason = `with it librdkafka ${what}, which the test can't reproduce; give the file without it`;
    return pair && matters.test(pair.value) ? [{ key, source: pair.source, reason }] : [];
  });
  const ofProducer = defaultsOf(OWNER, "producer", {
    "enable.idempotence": "false",
    "max.in.flight.requests.per.connection": 1_000_000,
    "delivery.timeout.ms": 300_000,
    "max.request.size": 1_000_000,
    "linger.ms": 5,
  });
  const sends = produces === true || !consumes;
  const defaults = [
    ...(sends ? ofProducer : []),
    ...(consumes
      ? defaultsOf(OWNER, "consumer", { "isolation.level": "read_committed", "commits-in-background": "true" })
      : []),
  ];
  return [
    { broker: "kafka", client: sends ? OWNER : undefined, entries: defaults },
    {
      broker: "kafka",
      entries,
      ofLibrary: { name: OWNER, settings: asWritten(pairs, entries) },
      unread,
      notes: [NOTE],
    },
  ];
}
