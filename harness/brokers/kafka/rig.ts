import { needing, type TopicOn } from "../../cluster/cluster.js";
import { leader } from "../../cluster/roles.js";
import type { Run } from "../../runner/run.js";
import { consumerAway } from "../../scenarios/consumer-away.js";
import { cutOff } from "../../scenarios/cut-off.js";
import { diskLost } from "../../scenarios/disk-lost.js";
import { killed, killedInTransactions, restarted } from "../../scenarios/node-down.js";
import { powerCut } from "../../scenarios/power-cut.js";
import { replyLost } from "../../scenarios/reply-lost.js";
import { requestsLost } from "../../scenarios/requests-lost.js";
import { scaled, shortened, type Confirmed, type Rig, type RiggedScenario } from "../../scenarios/rig.js";
import { inTransactions, pooled } from "../../scenarios/sender.js";
import { upgraded } from "../../scenarios/upgraded.js";
import { zoneLost } from "../../scenarios/zone-lost.js";
import type { Demands } from "../../settings/promises.js";
import type { Values } from "../../settings/values.js";
import type { ScenarioName, Weakness } from "../../settings/weakness.js";
import type { KafkaCluster } from "./cluster.js";
import type { Properties } from "./java.js";
import { kafkaJavaProducer } from "./java-client.js";
import { kafka } from "./plan.js";
import { outlives, ownFaultOf, quorumNotes, quorumOf, STAND_IN } from "./quorum.js";
import { brokerConfig } from "./requests.js";
import { activeController, followersDropOut, quorumLeaderKilled } from "./scenarios.js";
import { KAFKA_BROKER } from "./settings.js";
import { kafkaTimers } from "./timers.js";
import type { KafkaSettings } from "./topology.js";
import { forTopic } from "./weaknesses.js";
import { kafkaZoning } from "./zones.js";

const OFFSETS = "__consumer_offsets";
const DEFAULT_SIZE_LIMIT = 2 ** 20;

/** What the test itself needs of a cluster. */
const REPLACED = {
  "offsets.topic.num.partitions": "1",
  "transaction.state.log.num.partitions": "1",
  "delete.topic.enable": "true",
  "group.min.session.timeout.ms": "1000",
  "group.max.session.timeout.ms": "1800000",
};

const leaderOf = (topic: string) => ({
  find: async ({ cluster: { probe } }: TopicOn<KafkaCluster>) =>
    probe.nameOf((await probe.partitions(topic))[0]?.leader ?? -1),
});

const javaSender = (properties: Properties) => (run: Run<KafkaCluster>) =>
  run.startPublisher({ client: kafkaJavaProducer(run.topic, properties) });

async function readBack(
  run: Run<KafkaCluster>,
  config: Properties,
  topic: Properties,
  replicas: number,
): Promise<Confirmed[]> {
  const { probe, layout } = run.cluster;
  const compared = (owner: string, expected: Properties, actual: Record<string, string | undefined>) =>
    Object.entries(expected).map(([key, value]) => ({ name: `${owner} ${key}`, expected: value, actual: actual[key] }));
  const confirmed: Confirmed[] = [];
  for (const { id, name } of layout.brokers) {
    const actual = await probe.ask(id, brokerConfig(id));
    // Kafka doesn't report its internal settings. None of them decides a promise.
    const reported = Object.entries(config).filter(
      ([key]) => key in actual || KAFKA_BROKER[key]?.default !== undefined,
    );
    confirmed.push(...compared(name, Object.fromEntries(reported), actual));
  }
  const copiesOf = async (name: string) => String((await probe.partitions(name))[0]?.replicas.length);
  return [
    ...confirmed,
    ...compared("topic", topic, await run.topic.config()),
    { name: "topic replicas", expected: String(replicas), actual: await copiesOf(run.topic.name) },
    {
      name: `${OFFSETS} replicas`,
      expected: config["offsets.topic.replication.factor"] ?? "",
      actual: await copiesOf(OFFSETS),
    },
  ];
}

/** The lower of the topic's limit on a batch and the producer's on a request. */
export function largestMessageBytes(values: Values): number {
  const ofTopic = Number(values.ofTopic("max.message.bytes", "message.max.bytes")?.value ?? DEFAULT_SIZE_LIMIT);
  return Math.min(ofTopic, values.number("producer", "max.request.size", DEFAULT_SIZE_LIMIT));
}

export function kafkaRig(values: Values, demands: Demands, weaknesses: readonly Weakness[]): Rig<KafkaCluster> {
  const own = (key: string, fallback?: number) => values.number("broker", key, fallback);
  const { "replication.factor": factor, partitions = "1", ...topicConfig } = values.all("topic");
  const replicas = Number(factor);
  const stateCopies = demands.promises.includes("transactions") ? own("transaction.state.log.replication.factor") : 0;
  const nodes = Math.min(values.nodes, Math.max(3, replicas, own("offsets.topic.replication.factor"), stateCopies));
  const { timing, timers, cut } = kafkaTimers(values, demands, nodes);
  const config = {
    // Kafka's own, where a test cluster would otherwise have a quicker one.
    "log.retention.check.interval.ms": "300000",
    ...values.all("broker"),
    ...REPLACED,
    ...timers,
  };
  const inEffect = Object.fromEntries(
    ["min.insync.replicas", "unclean.leader.election.enable"].map((key) => [key, forTopic(values, key).value]),
  );

  const producer = values.all("producer");
  const outage = { timing, keepsDisks: values.isPersistent };
  const quorum = quorumOf(values, nodes);
  const plan = (own: KafkaSettings, ownDisks?: boolean) =>
    needing(kafka({ nodes, ...own, config, ownDisks }), "java-sources");
  // A fault that is aimed at the brokers' data would show nothing if it stopped the elections too.
  const stoodIn = new Set<ScenarioName>();
  const takingOut = <S extends { name: ScenarioName }>(brokers: number, scenario: S, ownDisks?: boolean) => {
    const needsStandIn = nodes > 1 && !outlives(quorum, brokers);
    if (needsStandIn) stoodIn.add(scenario.name);
    return { ...scenario, setup: { cluster: plan(needsStandIn ? STAND_IN : quorum, ownDisks) } };
  };
  const transactional = { ...producer, acks: "all", "enable.idempotence": "true", "transactional.id": "validate" };
  const replaced = Object.entries(REPLACED).filter(([key, value]) => (values.text("broker", key) ?? value) !== value);
  const topic = { replicas, config: topicConfig };
  const readUncommitted = values.text("consumer", "isolation.level") === "read_uncommitted";
  const quorumFault = ownFaultOf(quorum);
  const first = quorumFault === "controller-killed" ? [leader] : [activeController, leader];
  // The longest failover: the broker's successor is elected by a controller that has first to be elected itself.
  const withController = { topic: { ...topic, ledByController: true } };
  const inZone = kafkaZoning(values).copiesInOneZone;
  const scenarios: RiggedScenario<KafkaCluster>[] = [
    ...(nodes > 1 ? [takingOut(1, cutOff(replicas > 1, timing.detectionMs))] : []),
    takingOut(replicas, diskLost(replicas > 1 ? followersDropOut(timing.detectionMs) : undefined)),
    takingOut(
      replicas,
      zoneLost({ copies: inZone }, inZone < replicas ? followersDropOut(timing.detectionMs) : undefined),
    ),
    replyLost(producer.acks !== "0"),
    requestsLost(values.number("producer", "linger.ms", 0)),
    consumerAway(weaknesses, demands.retentionMs),
    { ...killed([...first, leaderOf(OFFSETS)], outage), setup: withController },
    { ...restarted(outage), setup: withController },
    ...(quorumFault ? [quorumLeaderKilled(quorumFault, timing)] : []),
    {
      ...killedInTransactions(
        [...first, leaderOf("__transaction_state")],
        outage,
        inTransactions(javaSender(transactional)),
      ),
      setup: { topic: { ...withController.topic, readUncommitted } },
    },
    takingOut(values.isPersistent ? 0 : replicas, powerCut(values.isPersistent), true),
    { ...upgraded(values.isPersistent), setup: { cluster: plan({ ...quorum, upgrade: { to: demands.upgradeTo } }) } },
  ];
  // Each change of cluster is a start, so one that is not expected to find anything waits until the end.
  const waits = ({ name }: RiggedScenario<KafkaCluster>) =>
    stoodIn.has(name) && !weaknesses.some(({ faults }) => faults.includes(name));
  const toRun = scenarios
    .filter(
      ({ name, threatens }) =>
        !demands.accepted.includes(name) && threatens.some((own) => demands.promises.includes(own)),
    )
    .map(({ name }) => name);
  return {
    setup: { cluster: plan(quorum), topic },
    startSender: pooled(javaSender(producer), values.producers),
    room: { mostPadding: Math.floor(largestMessageBytes(values) / 4) },
    client: `Kafka's Java producer (${["acks", "enable.idempotence"].map((key) => `${key}=${producer[key] ?? ""}`).join(", ")})`,
    scenarios: scenarios.toSorted((one, other) => Number(waits(one)) - Number(waits(other))),
    readBack: (run) => readBack(run, config, { ...topicConfig, ...inEffect }, replicas),
    replaced: Object.entries({ ...REPLACED, ...timers })
      .filter(([key, value]) => (values.text("broker", key) ?? value) !== value)
      .map(([key]) => key),
    resumesWithinMs: timing.statedMs,
    notes: [
      ...scaled("brokers", values.nodes, nodes),
      ...scaled("partitions", Math.max(Number(partitions), own("num.partitions")), 1),
      ...quorumNotes(
        values,
        quorum,
        toRun.filter((name) => stoodIn.has(name)),
      ),
      ...shortened(cut),
      ...(replaced.length > 0
        ? [`Replaced for the test: ${replaced.map((entry) => entry.join("=")).join(", ")}.`]
        : []),
    ],
  };
}
