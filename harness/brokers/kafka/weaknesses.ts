import { isAtLeast } from "../../runtime/install/versions.js";
import type { Scope, Setting } from "../../settings/model.js";
import type { Values } from "../../settings/values.js";
import { NODE_DOWN, when, type FindWeaknesses } from "../../settings/weakness.js";
import { consumerWeaknesses } from "./consumer.js";
import { runsZooKeeper } from "./generation.js";
import { internalTopicWeaknesses } from "./internal-topics.js";
import { KAFKA_VERSION } from "./program.js";
import { ownFaultOf, quorumOf } from "./quorum.js";

/** Before this release, a leader that comes back empty is elected again when its followers had fallen behind. */
const SPARES_EMPTY_LEADER = "4.3.0";

/** As `Values.ofTopic`, for a setting that has a default. */
export function forTopic(values: Values, key: string, brokerKey = key): Setting {
  const setting = values.ofTopic(key, brokerKey);
  if (!setting) throw new Error(`${brokerKey} is not resolved`);
  return setting;
}

const to = ({ scope, key }: Setting, value: string | number | boolean): [Scope, string, string] => [
  scope,
  key,
  String(value),
];

const serverWeaknesses: FindWeaknesses = (values, { promises }) => {
  const { nodes } = values;
  const broker = (key: string) => values.number("broker", key);
  const factor = forTopic(values, "replication.factor", "default.replication.factor");
  const minimum = forTopic(values, "min.insync.replicas");
  const unclean = forTopic(values, "unclean.leader.election.enable");
  const flush = forTopic(values, "flush.messages", "log.flush.interval.messages");
  const [copies, inSync] = [Number(factor.value), Math.min(Number(minimum.value), Number(factor.value))];
  const canLower = copies > (promises.includes("no-loss") ? 2 : 1);
  const [offsetCopies, stateCopies] = [
    broker("offsets.topic.replication.factor"),
    broker("transaction.state.log.replication.factor"),
  ];
  const stateInSync = broker("transaction.state.log.min.isr");
  // Where the topic's own minimum is about to be lowered, the offsets topic's is lowered with it.
  const offsetsInSync =
    minimum.scope === "broker" && inSync === copies && canLower ? copies - 1 : broker("min.insync.replicas");
  const mostCopies = Math.max(copies, offsetCopies, promises.includes("transactions") ? stateCopies : 0);
  const controllers = values.number("layout", "controllers");
  const isCombined = !runsZooKeeper(values) && values.text("layout", "separate-controllers") === "false";
  const quorumFault = ownFaultOf(quorumOf(values, nodes));
  const version = values.text("layout", "version");
  const serving = ["available", "transactions"] as const;
  return [
    ...when(copies < 2, ["no-loss", ...serving], to(factor, 2), "one broker holds the only copy", [
      "disk-lost",
      ...NODE_DOWN,
    ]),
    ...when(
      Number(minimum.value) < 2,
      "no-loss",
      to(minimum, 2),
      "a leader whose followers are behind acknowledges alone",
      ["disk-lost"],
    ),
    ...when(unclean.value === "true", "no-loss", to(unclean, false), "a replica that is behind may take over", [
      "disk-lost",
    ]),
    ...when(
      copies > 1 && version !== undefined && !isAtLeast(version, SPARES_EMPTY_LEADER),
      "no-loss",
      ["layout", "version", KAFKA_VERSION],
      `this Kafka elects a leader that has lost its disk, if its followers had fallen behind${runsZooKeeper(values) ? "; Kafka 4 needs a migration to KRaft first" : ""}`,
      ["disk-lost"],
    ),
    ...when(
      copies > 1 && inSync === copies,
      [...serving],
      canLower ? to(minimum, copies - 1) : to(factor, copies + 1),
      "with a broker down, fewer copies than min.insync.replicas are left",
      NODE_DOWN,
    ),
    ...when(
      offsetCopies <= offsetsInSync,
      "available",
      ["broker", "offsets.topic.replication.factor", offsetsInSync + 1],
      "with a broker down, groups can't commit their progress",
      NODE_DOWN,
    ),
    ...when(
      stateCopies <= stateInSync,
      "transactions",
      ["broker", "transaction.state.log.replication.factor", stateInSync + 1],
      "with a broker down, the transaction log takes no writes",
      NODE_DOWN,
    ),
    ...when(nodes < mostCopies, [], ["layout", "nodes", mostCopies], "each copy needs a broker"),
    ...when(
      controllers < 2,
      "no-loss",
      ["layout", "controllers", 3],
      "one node holds the only copy of the metadata",
      nodes === 1 && isCombined ? ["disk-lost", ...NODE_DOWN] : [],
    ),
    ...when(
      controllers < 3,
      [...serving],
      ["layout", "controllers", 3],
      "the metadata quorum doesn't outlive one of its nodes",
      quorumFault ? [quorumFault] : NODE_DOWN,
    ),
    ...when(isCombined && nodes < controllers, [], ["layout", "nodes", controllers], "each controller is a broker too"),
    ...when(flush.value !== "1", "power-loss", to(flush, 1), "an event is acknowledged before it is synced", [
      "power-loss",
    ]),
  ];
};

const clientWeaknesses: FindWeaknesses = (values) => {
  const acks = values.text("producer", "acks");
  const isIdempotent = values.text("producer", "enable.idempotence") === "true";
  const resends = !isIdempotent && values.number("producer", "retries") > 0 && acks !== "0";
  const inFlight = values.number("producer", "max.in.flight.requests.per.connection");
  const idempotence: [Scope, string, boolean] = ["producer", "enable.idempotence", true];
  return [
    ...when(
      acks === "0" || acks === "1",
      ["no-loss", "power-loss", "upgrade"],
      ["producer", "acks", "all"],
      "the producer doesn't wait for a second copy",
      ["cut-off", "disk-lost", "power-loss", "rolling-upgrade", ...NODE_DOWN],
    ),
    ...when(resends, "no-duplicates", idempotence, "a batch that the producer sends again is stored again", [
      "reply-lost",
      ...NODE_DOWN,
    ]),
    ...when(resends && inFlight > 1, "ordered", idempotence, "a batch that is sent again lands behind later ones", [
      "requests-lost",
      ...NODE_DOWN,
    ]),
    ...when(
      values.text("producer", "partitioner.ignore.keys") === "true",
      "ordered",
      ["producer", "partitioner.ignore.keys", false],
      "a key's events are spread over partitions",
    ),
    ...when(!isIdempotent, "transactions", idempotence, "a transactional producer must be idempotent"),
    ...when(isIdempotent && acks !== "all" && acks !== "-1", [], ["producer", "acks", "all"], "idempotence needs it"),
    ...when(
      isIdempotent && inFlight > 5,
      [],
      ["producer", "max.in.flight.requests.per.connection", 5],
      "idempotence needs it",
    ),
  ];
};

export const kafkaWeaknesses: FindWeaknesses = (values, demands) => [
  ...serverWeaknesses(values, demands),
  ...clientWeaknesses(values, demands),
  ...consumerWeaknesses(values, demands),
  ...internalTopicWeaknesses(values, demands),
];
