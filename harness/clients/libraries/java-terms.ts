// A config's producer settings have the Java client's names. This is how each of Kafka's other libraries says them.
import type { Json } from "../../history/records.js";
import type { DriverOptions } from "../protocol.js";
import type { Library } from "./library.js";

interface JavaTerm {
  /** The library's default, as Java would write it. */
  default?: string;
  /** Its own settings for another value. Without them, it has only its default. */
  as?(value: string): DriverOptions["settings"] | undefined;
  /** The value that it keeps to whatever it is told, if any. */
  fixed?(isIdempotent: boolean): string | undefined;
}

type JavaTerms = Record<string, JavaTerm>;

const UNLIMITED = String(2 ** 31 - 1);
const IN_FLIGHT = "max.in.flight.requests.per.connection";

const term =
  (read: (value: string) => Json) =>
  (name: string, own?: string): JavaTerm => ({ default: own, as: (value) => ({ [name]: read(value) }) });
const word = term((value) => value);
const number = term((value) => (value === "all" ? -1 : Number(value)));
const truth = term((value) => value === "true");

const unlessIdempotent = (free: JavaTerm, value: string): JavaTerm => ({
  ...free,
  fixed: (isIdempotent) => (isIdempotent ? value : undefined),
});

/** The settings that decide what a producer can promise. */
export const DECIDING_TERMS = ["acks", "enable.idempotence", "retries", IN_FLIGHT];

const ALIKE_IN_LIBRDKAFKA = `batch.size retry.backoff.ms retry.backoff.max.ms reconnect.backoff.ms
  reconnect.backoff.max.ms transaction.timeout.ms socket.connection.setup.timeout.ms`.split(/\s+/);

const BY_LIBRARY: Partial<Record<string, JavaTerms>> = {
  librdkafka: {
    ...Object.fromEntries(ALIKE_IN_LIBRDKAFKA.map((name) => [name, number(name)])),
    acks: number("acks", "all"),
    "enable.idempotence": truth("enable.idempotence", "false"),
    retries: number("retries", UNLIMITED),
    [IN_FLIGHT]: number(IN_FLIGHT, "1000000"),
    "delivery.timeout.ms": number("delivery.timeout.ms", "300000"),
    "max.request.size": number("message.max.bytes", "1000000"),
    "linger.ms": number("linger.ms", "5"),
    "compression.type": word("compression.type"),
    "metadata.max.age.ms": number("topic.metadata.refresh.interval.ms"),
    // Java's one time-out is both what the broker is told and how long the client waits.
    "request.timeout.ms": { as: (ms) => ({ "request.timeout.ms": Number(ms), "socket.timeout.ms": Number(ms) }) },
    "partitioner.ignore.keys": { as: (value) => ({ partitioner: value === "true" ? "random" : "consistent_random" }) },
  },
  aiokafka: {
    acks: number("acks", "1"),
    "enable.idempotence": truth("enable_idempotence", "false"),
    retries: { default: UNLIMITED },
    [IN_FLIGHT]: { default: "1" },
    "linger.ms": number("linger_ms"),
    "batch.size": number("max_batch_size"),
    "request.timeout.ms": number("request_timeout_ms"),
    "max.request.size": number("max_request_size"),
  },
  "kafka-python": {
    acks: number("acks", "all"),
    "enable.idempotence": truth("enable_idempotence", "true"),
    retries: number("retries", UNLIMITED),
    [IN_FLIGHT]: number("max_in_flight_requests_per_connection", "5"),
    "linger.ms": number("linger_ms"),
    "batch.size": number("batch_size"),
    "request.timeout.ms": number("request_timeout_ms"),
    "delivery.timeout.ms": number("delivery_timeout_ms"),
    "max.request.size": number("max_request_size"),
  },
  "franz-go": {
    // Every version of it has had these two defaults, and it has no option that spells out the second.
    acks: {
      default: "all",
      as: (acks) => (acks === "all" ? {} : { [`RequiredAcks(${acks === "1" ? "LeaderAck" : "NoAck"})`]: true }),
    },
    "enable.idempotence": {
      default: "true",
      as: (on) => ({ ...(on === "false" && { DisableIdempotentWrite: true }) }),
    },
    retries: { default: UNLIMITED },
    [IN_FLIGHT]: { default: "5", fixed: (isIdempotent) => (isIdempotent ? "5" : "1") },
  },
  sarama: {
    acks: number("Producer.RequiredAcks", "1"),
    "enable.idempotence": {
      default: "false",
      as: (on) => ({ "Producer.Idempotent": on === "true", ...(on === "true" && { "Net.MaxOpenRequests": 1 }) }),
    },
    retries: number("Producer.Retry.Max", "3"),
    [IN_FLIGHT]: unlessIdempotent(number("Net.MaxOpenRequests", "5"), "1"),
    "max.request.size": number("Producer.MaxMessageBytes"),
  },
  kafkajs: {
    acks: number("acks", "all"),
    "enable.idempotence": truth("idempotent", "false"),
    retries: { default: "5", as: (retries) => ({ retry: { retries: Number(retries) } }) },
    [IN_FLIGHT]: number("maxInFlightRequests", "1000000"),
    "request.timeout.ms": number("requestTimeout"),
  },
  platformatic: {
    acks: number("acks", "1"),
    "enable.idempotence": truth("idempotent", "false"),
    retries: number("retries", "3"),
    [IN_FLIGHT]: unlessIdempotent(number("maxInflights", "5"), "1"),
    "request.timeout.ms": number("requestTimeout"),
  },
};

/** Undefined for Java's own library, and for those of other brokers. */
export const javaTermsOf = ({ name }: Library): JavaTerms | undefined => BY_LIBRARY[name];
