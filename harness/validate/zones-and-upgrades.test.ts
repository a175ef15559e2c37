import { describe, expect, test } from "@jest/globals";
import { zonesPart } from "../brokers/kafka/live/racks.js";
import { assess, explained, valuesOf } from "../config/testing.js";
import { parseDemands } from "../settings/promises.js";

const SAFE_KAFKA = "default.replication.factor=3\nmin.insync.replicas=2\n";
const words = (text) => text.split(" ").filter(Boolean);

const BROKERS = {
  kafka: (own) => [
    { "server.properties": SAFE_KAFKA + own },
    "controllers=3 separate-controllers=true",
    { kafkaVersion: "4.3.1" },
  ],
  pulsar: (own) => [{ "broker.conf": `managedLedgerDefaultAckQuorum=2\n${own}` }, "brokers=2 metadata-nodes=3"],
  redis: (own) => [{ "redis.conf": `appendonly yes\n${own}` }, "sentinels=3 wait=1"],
};

/** What keeps the promise from passing: each flag that a doubt offers first. */
async function heldAgainst(promise, broker, set, { own = "", files: given, ...more } = {}) {
  const [files, counts, flags] = given ? [given, "", { kafkaVersion: "4.3.1" }] : BROKERS[broker](own);
  const assessment = await assess(files, { ...flags, ...more, set: words(`${counts} ${set}`), require: [promise] });
  return assessment
    .doubtsAbout(promise.replace(/=.*/, ""))
    .flatMap((doubt) => doubt.match(/(?<=\(--)[^ ]+ [^ )]*[^ ),]/g) ?? doubt);
}

const VOTERS = "controller.quorum.voters=1@k1.example:9093,2@k2.example:9093,3@k3.example:9093";
const nodeFiles = (...roles) =>
  Object.fromEntries(
    roles.map((own, at) => [
      `server-${at + 1}.properties`,
      `node.id=${at + 1}\n${VOTERS}\n${SAFE_KAFKA}process.roles=${own}\n`,
    ]),
  );

describe("zone-loss", () => {
  const ENFORCED = "bookkeeperClientEnforceMinNumRacksPerWriteQuorum";
  const TWO_COPIES = "default.replication.factor=2";
  const [OFFSETS, STATE] = ["offsets.topic.replication.factor", "transaction.state.log"];
  const [LATEST, EARLIEST] = ["latest", "earliest"].map((to) => `auto.offset.reset=${to} enable.auto.commit=false`);

  test.each([
    ["kafka", "zones=a,b,c", "", []],
    ["kafka", "", "", ["set zones=a,b,c"]],
    ["kafka", "zones=a,b", "", ["set zones=a,b,c"]],
    ["kafka", "zones=a,a,a", "", ["set zones=a,b,c"]],
    ["kafka", "zones=a,a,b rack-aware=true", "", ["set min.insync.replicas=3"]],
    ["kafka", "zones=a,a,b min.insync.replicas=3", "", []],
    ["kafka", `zones=a,a,b ${TWO_COPIES}`, "", ["set rack-aware=true"]],
    ["kafka", `zones=a,a,b ${TWO_COPIES}`, "broker.rack=a", ["set rack-aware=true"]],
    ["kafka", `zones=a,a,b ${TWO_COPIES} rack-aware=true`, "", []],
    ["kafka", "nodes=6 zones=a,b,c,a,b,c rack-aware=true", "", []],
    ["kafka", "nodes=6 zones=a,b,c,a,b,c", "", ["set rack-aware=true"]],
    ["kafka", "zones=a,b,c metadata-zones=a,a,b", "", ["set metadata-zones=a,b,c"]],
    ["kafka", "zones=a,b,c separate-controllers=false metadata-zones=a,a,a", "", ["set metadata-zones=a,b,c"]],
    ["kafka", `zones=a,b,c ${OFFSETS}=1`, "", [`set ${OFFSETS}=2`]],
    ["kafka", `zones=a,b,c ${OFFSETS}=1 ${LATEST}`, "", [`set ${OFFSETS}=2`]],
    ["kafka", `zones=a,b,c ${OFFSETS}=1 ${EARLIEST}`, "", []],
    ["kafka", `zones=a,b,c ${LATEST}`, "", []],
    ["kafka", `zones=a,a,b min.insync.replicas=3 ${OFFSETS}=2`, "", [`set ${OFFSETS}=3`]],
    ["kafka", `zones=a,a,b min.insync.replicas=3 ${OFFSETS}=2 rack-aware=true`, "", []],
    [
      "kafka",
      `zones=a,b,c topic.min.insync.replicas=2 ${LATEST}`,
      "min.insync.replicas=1",
      ["set min.insync.replicas=2"],
    ],
    ["kafka", `zones=a,b,c ${STATE}.replication.factor=1`, "", [`set ${STATE}.replication.factor=2`]],
    ["kafka", `zones=a,b,c ${STATE}.min.isr=1`, "", [`set ${STATE}.min.isr=2`]],
    ["kafka", "zones=a,b,c auto.offset.reset=earliest processing=asynchronous", "", ["set enable.auto.commit=false"]],
    ["kafka", "zones=a,b,c acks=1", "", ["set acks=all"]],
    ["pulsar", "zones=a,b,c", "", []],
    ["pulsar", "zones=a,a,b", "", ["set rack-aware=true"]],
    ["pulsar", "zones=a,a,b rack-aware=true", "", [`accept ${ENFORCED}`]],
    ["pulsar", "zones=a,a,b rack-aware=true", `${ENFORCED}=true`, []],
    ["pulsar", `zones=a,a,b rack-aware=true ${ENFORCED}=true`, `${ENFORCED}=false`, []],
    ["pulsar", `zones=a,a,b rack-aware=true ${ENFORCED}=false`, `${ENFORCED}=true`, [`accept ${ENFORCED}`]],
    [
      "pulsar",
      "zones=a,a,b rack-aware=true",
      `${ENFORCED}=true\nbookkeeperClientRackawarePolicyEnabled=false`,
      ["accept bookkeeperClientRackawarePolicyEnabled"],
    ],
    ["redis", "zones=a,b,c", "", []],
    ["redis", "zones=a,a,b", "", ["set wait=2"]],
    ["redis", "zones=a,b,c sentinels=5", "", ["set metadata-zones=a,b,c,a,b"]],
    ["redis", "zones=a,b,c sentinels=5 metadata-zones=a,a,b,b,c quorum=4", "", ["set metadata-zones=a,b,c,a,b"]],
    ["redis", "zones=a,b,c", "aclfile /etc/users.acl", ["accept aclfile"]],
  ])("%s with %j and %j is held to %j", async (...[broker, set, own, expected]) => {
    const nodes = Number(/^nodes=(\d+)/.exec(set)?.[1] ?? 3);
    expect(await heldAgainst("zone-loss", broker, `metadata-zones=a,b,c ${set}`, { own, nodes })).toEqual(expected);
  });

  test.each(Object.keys(BROKERS))("%s can't pass while its metadata nodes have no zones", async (broker) => {
    expect(await heldAgainst("zone-loss", broker, "zones=a,b,c")).toEqual(["set metadata-zones=a,b,c"]);
  });

  const pools = (...own) => ({
    "kafka.yaml": [
      "apiVersion: kafka.strimzi.io/v1beta2\nkind: Kafka\nmetadata: {name: k}\nspec: {kafka: {config: {default.replication.factor: 3, min.insync.replicas: 2}}}",
      ...own.map(
        ([replicas, roles], at) =>
          `apiVersion: kafka.strimzi.io/v1beta2\nkind: KafkaNodePool\nmetadata: {name: p${at}, labels: {strimzi.io/cluster: k}}\nspec: {replicas: ${replicas}, roles: [${roles}], storage: {type: persistent-claim, size: 1Gi}}`,
      ),
    ].join("\n---\n"),
  });
  const BOTH = "broker,controller";
  const ASKED = ["set metadata-zones=a,b,c"];

  test.each([
    ["no roles", { "server.properties": SAFE_KAFKA }, ASKED],
    ["one node's roles", nodeFiles(BOTH), ASKED],
    ["mixed pools", pools([1, BOTH], [2, "broker"], [2, "controller"]), ASKED],
    ["both roles in every file", nodeFiles(BOTH, BOTH, BOTH), []],
    ["both roles in every pool", pools([1, BOTH], [2, BOTH]), []],
  ])("with %s, metadata-zones counts, and is asked for unless every node is both", async (_, files, unsaid) => {
    const held = (set) => heldAgainst("zone-loss", "kafka", `controllers=3 zones=a,b,c ${set}`, { files });
    expect(await held("")).toEqual(unsaid);
    expect(await held("metadata-zones=a,b,c")).toEqual([]);
    expect(await held("metadata-zones=a,a,b")).toEqual(ASKED);
    expect(await held("metadata-zones=a,b")).toEqual(ASKED);
  });

  test("where the brokers are the controllers, metadata-zones can't excuse their zones", async () => {
    const set = "zones=a,a,b metadata-zones=a,b,c min.insync.replicas=3";
    expect(await heldAgainst("zone-loss", "kafka", set, { files: pools([3, BOTH]) })).toEqual(["set zones=a,b,c"]);
  });

  test("accepting new-group doesn't take the risk of the offsets' one disk", async () => {
    const held = (set) => heldAgainst("no-loss", "kafka", `${LATEST} ${set}`, { accept: ["new-group"] });
    expect(await held("")).toEqual([]);
    expect(await held(`${OFFSETS}=1`)).toEqual([`set ${OFFSETS}=2`]);
  });

  const brokerFiles = (...racks) =>
    Object.fromEntries(
      racks.map((rack, at) => [`server-${at}.properties`, `node.id=${at}\n${SAFE_KAFKA}broker.rack=${rack}\n`]),
    );
  const strimzi = (label) => ({
    "kafka.yaml": `apiVersion: kafka.strimzi.io/v1beta2\nkind: Kafka\nmetadata: {name: k}\nspec: {kafka: {replicas: 3, rack: {topologyKey: ${label}}}}`,
  });
  const service = (id, rack) =>
    `  k${id}: {image: "apache/kafka:4.3.1", environment: {KAFKA_NODE_ID: ${id}, KAFKA_PROCESS_ROLES: "broker,controller", KAFKA_CONTROLLER_QUORUM_VOTERS: "1@k1:9093,2@k2:9093", KAFKA_BROKER_RACK: ${rack}}}\n`;
  const msk = `resource "aws_msk_cluster" "k" {\n kafka_version = "3.9.x"\n number_of_broker_nodes = 4\n broker_node_group_info {\n client_subnets = ["s1", "s2"]\n }\n}\n`;

  test.each([
    ["each broker's file", brokerFiles("a", "a", "b"), [], "a,a,b", "true"],
    ["files with a rack that is filled in later", brokerFiles("a", "${ZONE}", "b"), [], undefined, undefined],
    ["files of which one has no rack", brokerFiles("a", "", "b"), [], undefined, undefined],
    ["files whose racks are not the zones", brokerFiles("r1", "r2", "r3"), ["zones=a,a,b"], "a,a,b", undefined],
    ["Compose", { "compose.yml": `services:\n${service(1, "a")}${service(2, "b")}` }, [], "a,b", "true"],
    ["Strimzi", strimzi("topology.kubernetes.io/zone"), ["zones=a,a,b"], "a,a,b", "true"],
    ["Strimzi with a rack for each machine", strimzi("kubernetes.io/hostname"), [], undefined, "false"],
    ["MSK", { "main.tf": msk }, [], "subnet-1,subnet-2,subnet-1,subnet-2", "true"],
  ])("racks are read from %s", async (...[, files, set, zones, aware]) => {
    const values = valuesOf((await explained(files, { set }))[0]);
    expect([values.zones, values["rack-aware"]]).toEqual([zones, aware]);
  });

  test("a running cluster's topic that ignores the racks is a doubt", () => {
    const brokers = ["a", "a", "b"].map((rack, at) => ({ id: at + 1, rack }));
    const doubts = (...replicas) => zonesPart(brokers, [{ name: "orders", replicas }], "kafka://").untested;
    expect(doubts([1, 3], [2, 3])).toEqual([]);
    expect(doubts([1, 3], [1, 2])).toMatchObject([{ key: "placement", promises: ["zone-loss"] }]);
  });
});

describe("upgrade", () => {
  test.each(["upgrade", "upgrade=latest", "upgrade=8.2,upgrade=8.8"])("--require %s is refused", (promise) => {
    expect(() => parseDemands({ require: [promise] })).toThrow("takes one version");
  });

  test.each(["4.3.1", "4.2.1"])("Kafka 4.3.1 can't be upgraded to %s", async (version) => {
    await expect(heldAgainst(`upgrade=${version}`, "kafka", "")).rejects.toThrow("not later than Kafka 4.3.1");
  });

  test.each([
    ["kafka", "", "remote.log.manager.copier.thread.pool.size=-1", "remote.log.manager.copier.thread.pool.size"],
    ["kafka", "", "zookeeper.session.timeout.ms=9000", "zookeeper.session.timeout.ms"],
    ["kafka", "", "group.min.session.timeout.ms=7000", "group.min.session.timeout.ms"],
    ["redis", "wait=2", "io-threads 4\nport 6379", "io-threads,port"],
  ])("%s with %j and %j can't pass until %s, which the new version never reads, is accepted", async (...row) => {
    const [broker, set, own, keys] = row;
    expect(await heldAgainst("upgrade=99.0.0", broker, set, { own })).toEqual([`accept ${keys}`]);
    expect(await heldAgainst("upgrade=99.0.0", broker, set, { own, accept: [keys] })).toEqual([]);
  });

  test("a controller's own settings count too, and a client's don't", async () => {
    const files = {
      ...nodeFiles("controller\nnum.io.threads=2", "broker", "broker", "broker"),
      "producer.properties": "acks=all\nclient.id=orders",
    };
    const accept = ["node.id,process.roles,controller.quorum.voters"];
    expect(await heldAgainst("upgrade=99.0.0", "kafka", "", { files, accept })).toEqual(["accept num.io.threads"]);
  });

  test("ZooKeeper rules Kafka 4 out", async () => {
    const conflictsFor = async (to) => {
      const flags = { nodes: 3, kafkaVersion: "3.9.1", set: ["zookeeper=true"], require: [`upgrade=${to}`] };
      return (await explained({ "server.properties": SAFE_KAFKA }, flags))[0].conflicts;
    };
    expect(await conflictsFor("3.9.2")).toEqual([]);
    expect(await conflictsFor("4.3.1")).toMatchObject([{ reason: expect.stringContaining("migrate to KRaft") }]);
  });

  test.each([
    ["redis", "wait=2", []],
    ["redis", "wait=1", ["set wait=2"]],
    ["redis", "wait=2 appendonly=no", []],
    ["redis", "wait=2 appendonly=no save=", ["set appendonly=yes"]],
    ["kafka", "", []],
    ["kafka", "acks=1", ["set acks=all"]],
    ["kafka", "persistent=false", ["set persistent=true"]],
    ["pulsar", "", ["brokerproof upgrades only Kafka and Redis"]],
  ])("%s with %j is held to %j", async (broker, set, expected) => {
    expect(await heldAgainst("upgrade=99.0.0", broker, set)).toEqual(expected);
  });
});
