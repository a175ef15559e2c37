// The offsets topic and the transaction log have copies of their own, which no fault destroys. So these are computed.
import type { PromiseName } from "../../settings/promises.js";
import type { Values } from "../../settings/values.js";
import { when, type FindWeaknesses, type Weakness } from "../../settings/weakness.js";
import { kafkaZoning } from "./zones.js";

interface InternalTopic {
  factor: string;
  minimum: string;
  /** What follows once its records are lost. */
  harm: string;
}

const OFFSETS: InternalTopic = {
  factor: "offsets.topic.replication.factor",
  minimum: "min.insync.replicas",
  harm: "a group that loses its offsets skips events unless it has auto.offset.reset=earliest",
};

const TRANSACTION_LOG: InternalTopic = {
  factor: "transaction.state.log.replication.factor",
  minimum: "transaction.state.log.min.isr",
  harm: "a commit that the transaction log loses may never reach the consumers",
};

/** The loss of every copy always counts. That of the newest records counts where the clients are known to need them. */
function exposure(values: Values, topic: InternalTopic, promise: PromiseName, isNeeded: boolean): Weakness[] {
  const own = (key: string) => values.number("broker", key);
  const [zoning, copies] = [kafkaZoning(values), own(topic.factor)];
  const isZone = promise === "zone-loss";
  // That is a weakness of its own, and more copies wouldn't mend it.
  if (isZone && zoning.isOneZone) return [];
  const lost = isZone ? zoning.mostInOneZone(copies) : 1;
  const where = isZone ? "one zone" : "one disk";
  if (lost >= copies) {
    return when(true, promise, ["broker", topic.factor, lost + 1], `${where} may hold every copy, and ${topic.harm}`);
  }
  return [
    ...when(
      isNeeded && own(topic.minimum) <= lost,
      promise,
      ["broker", topic.minimum, lost + 1],
      `${where} may hold the only copies of a commit, and ${topic.harm}`,
    ),
    ...when(
      isNeeded && values.text("broker", "unclean.leader.election.enable") === "true",
      promise,
      ["broker", "unclean.leader.election.enable", false],
      `a coordinator that is behind may take over, and ${topic.harm}`,
    ),
  ];
}

export const internalTopicWeaknesses: FindWeaknesses = (values, { promises }) => {
  const reset = values.text("consumer", "auto.offset.reset");
  const skips = /^(latest|by_duration)/.test(reset ?? "");
  const needsLog =
    promises.includes("transactions") ||
    values.text("consumer", "isolation.level") === "read_committed" ||
    values.number("broker", TRANSACTION_LOG.minimum) < 2;
  // Accepting new-group takes the risk of a group's first start, and not this one.
  const onOneDisk = skips ? exposure(values, OFFSETS, "no-loss", true) : [];
  // A consumer of which nothing is known may have Kafka's default, which is latest.
  const inOneZone = reset === "earliest" ? [] : exposure(values, OFFSETS, "zone-loss", reset !== undefined);
  return [
    ...onOneDisk,
    // What one disk can lose already counts for a zone.
    ...inOneZone.filter(({ key, to }) => !onOneDisk.some((own) => own.key === key && own.to === to)),
    ...exposure(values, TRANSACTION_LOG, "zone-loss", needsLog),
  ];
};
