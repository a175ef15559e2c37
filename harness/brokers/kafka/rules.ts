import { isAtLeast } from "../../runtime/install/versions.js";
import { conflictsOf, shownSetting } from "../../settings/conflicts.js";
import { isUnset, putDerived } from "../../settings/derived.js";
import { LAYOUT, positive, takes, trueOrFalse } from "../../settings/kinds.js";
import {
  DEFAULT_SOURCE,
  findSetting,
  type ClusterConfig,
  type Scope,
  type WrittenSetting,
} from "../../settings/model.js";
import { PROMISES } from "../../settings/promises.js";
import type { ConfigRules } from "../../settings/rules.js";
import {
  ANY_VALUE,
  EMPTIED_BY_REBOOT,
  IN_REMOTE_STORE,
  IN_TEMPORARY_FOLDER,
  SWITCHED_ON,
} from "../../settings/untested.js";
import { deriveGeneration, isKafka3 } from "./generation.js";
import { KAFKA_VERSION } from "./program.js";
import { kafkaLimits } from "./retention.js";
import {
  DECIDED_BY_CONTROLLER,
  KAFKA_BROKER,
  KAFKA_CONSUMER,
  KAFKA_PRODUCER,
  KAFKA_TOPIC,
  rolesOf,
} from "./settings.js";
import { kafkaWeaknesses } from "./weaknesses.js";
import { deriveRacks, kafkaZoning, placementInFiles, zonesOfBrokers } from "./zones.js";

const MOST_IN_FLIGHT = 5;

const ON_OLDER_CLIENT =
  " (a 4.x client refuses to start; a 3.x client turns idempotence off, so for one give --set enable.idempotence=false)";

function deriveKafka(config: ClusterConfig, entries: readonly WrittenSetting[]): void {
  const get = (scope: Scope, key: string) => findSetting(config.settings, scope, key);
  const inherited = get("broker", "default.replication.factor");
  if (inherited && isUnset(config, "topic", "replication.factor")) {
    putDerived(config, {
      ...inherited,
      scope: "topic",
      key: "replication.factor",
      because: "from default.replication.factor",
    });
  }
  const idempotence = get("producer", "enable.idempotence");
  const acks = get("producer", "acks");
  // A library whose default is acks=1 doesn't keep that for an idempotent producer.
  if (idempotence?.value === "true" && acks?.source === DEFAULT_SOURCE && acks.value === "1")
    putDerived(config, { ...acks, value: "all", because: "from enable.idempotence" });
  const against = [get("producer", "acks"), get("producer", "retries")].find(
    (setting) => setting?.value === "0" || (setting?.key === "acks" && setting.value === "1"),
  );
  const inFlight = get("producer", "max.in.flight.requests.per.connection");
  // librdkafka lowers its default for an idempotent producer.
  if (idempotence?.value === "true" && inFlight?.source === DEFAULT_SOURCE && Number(inFlight.value) > MOST_IN_FLIGHT)
    putDerived(config, { ...inFlight, value: String(MOST_IN_FLIGHT), because: "from enable.idempotence" });
  if (against && idempotence?.source === DEFAULT_SOURCE && idempotence.value === "true") {
    putDerived(config, {
      ...idempotence,
      value: "false",
      because: `the client turns it off with ${against.key}=${against.value}`,
    });
  }
  deriveGeneration(config, entries);
  deriveRacks(config, entries);
}

function check(config: ClusterConfig, entries: readonly WrittenSetting[]): void {
  const { get, add, atMost, nodes } = conflictsOf(config);
  atMost(get("topic", "replication.factor"), nodes, "the topic can't be created");
  atMost(
    get("broker", "offsets.topic.replication.factor"),
    nodes,
    "the offsets topic can't be created, so no group can consume",
  );
  atMost(
    get("consumer", "heartbeat.interval.ms"),
    get("consumer", "session.timeout.ms"),
    "the consumer refuses to start",
    1,
  );
  const [idempotence, acks, retries, inFlight] = [
    "enable.idempotence",
    "acks",
    "retries",
    "max.in.flight.requests.per.connection",
  ].map((key) => get("producer", key));
  if (idempotence?.value === "true") {
    const aside = idempotence.source === DEFAULT_SOURCE ? ON_OLDER_CLIENT : "";
    if (inFlight && Number(inFlight.value) > MOST_IN_FLIGHT)
      add(
        `idempotence allows at most five requests in flight, not ${shownSetting(inFlight)}${aside}`,
        idempotence,
        inFlight,
      );
    if (acks?.value === "0" || acks?.value === "1")
      add(`idempotence needs acks=all, not ${shownSetting(acks)}`, idempotence, acks);
    if (retries?.value === "0") add("idempotence needs retries, not retries=0", idempotence, retries);
  }
  const transactional = entries.find(({ key, ignored }) => key === "transactional.id" && !ignored);
  if (transactional && idempotence?.value === "false")
    add("a transactional producer must be idempotent", transactional, idempotence);
  const [delivery, request, linger] = ["delivery.timeout.ms", "request.timeout.ms", "linger.ms"].map((key) =>
    get("producer", key),
  );
  if (
    delivery &&
    Number(delivery.value) < Number(request?.value ?? 30_000) + Number(linger?.value ?? (isKafka3(config) ? 0 : 5))
  ) {
    add(
      `${shownSetting(delivery)} is less than linger.ms and request.timeout.ms together: the producer refuses to start`,
      delivery,
      ...[request, linger].flatMap((setting) => setting ?? []),
    );
  }
}

export const kafkaRules: ConfigRules = {
  behaviours: {
    layout: {
      ...LAYOUT,
      controllers: takes(positive),
      "separate-controllers": takes(trueOrFalse),
      zookeeper: takes(trueOrFalse),
      "rack-aware": takes(trueOrFalse),
    },
    broker: KAFKA_BROKER,
    topic: KAFKA_TOPIC,
    producer: KAFKA_PRODUCER,
    consumer: KAFKA_CONSUMER,
  },
  openEnded: /^(listener\.name|config\.providers|confluent|rsm\.config|rlmm\.config|zookeeper\.ssl|sasl|ssl)\./,
  counts: { nodes: "brokers", controllers: "controllers or ZooKeeper nodes" },
  nodeFiles: {
    storesData: (entries) => rolesOf(entries).includes("broker"),
    decidedByAnyNode: DECIDED_BY_CONTROLLER,
    zonesIn: (brokers) => [...zonesOfBrokers(brokers), ...placementInFiles(brokers)],
  },
  releases: { known: ["3.9.2", "4.0.2", "4.1.2", "4.2.1", KAFKA_VERSION], oldest: "3.9", decidesVerdict: true },
  untested: [
    [/^(metadata\.)?log\.dirs?$/, IN_TEMPORARY_FOLDER, ["power-loss"], EMPTIED_BY_REBOOT],
    [/^remote\.storage\.enable$/, SWITCHED_ON, ["retention"], IN_REMOTE_STORE],
    [/^confluent\.tier\.enable$/, SWITCHED_ON, ["retention"], IN_REMOTE_STORE],
    [
      /^confluent\.(log\.|offsets\.topic\.)?placement\.constraints$/,
      ANY_VALUE,
      PROMISES,
      "it sets the copies, in place of the replication factor",
    ],
    [/^offsets\.commit\.required\.acks$/, /^[01]$/, ["available"], "a group's progress may be on one broker alone"],
    [/^zookeeper\.metadata\.migration\.enable$/, SWITCHED_ON, PROMISES, "the cluster is between ZooKeeper and KRaft"],
    [
      /^(inter\.broker\.protocol|(log\.)?message\.format)\.version$/,
      /^([01]\.|2\.0)/,
      PROMISES,
      "replicas of so old a protocol can diverge",
    ],
    [/^partitioner\.class$/, ANY_VALUE, ["ordered"], "a partitioner may spread a key's events over partitions"],
    [
      /^(request\.required\.acks|message\.(send\.max\.retries|timeout\.ms)|max\.in\.flight|producer\.(override\.)?(acks|retries|enable\.idempotence))$/,
      ANY_VALUE,
      PROMISES,
      "it is for a client other than Kafka's Java producer",
    ],
  ],
  derive: deriveKafka,
  check,
  checkTransactions(config) {
    const { get, atMost, nodes } = conflictsOf(config);
    atMost(get("broker", "transaction.state.log.replication.factor"), nodes, "the transaction log can't be created");
  },
  checkUpgrade(config, version) {
    const { get, add } = conflictsOf(config);
    const zooKeeper = get("layout", "zookeeper");
    if (zooKeeper?.value === "true" && isAtLeast(version, "4"))
      add(`Kafka ${version} has no ZooKeeper, so the cluster must first migrate to KRaft`, zooKeeper);
  },
  weaknesses: kafkaWeaknesses,
  zoning: kafkaZoning,
  limits: kafkaLimits,
};
