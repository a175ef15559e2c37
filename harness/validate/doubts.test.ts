// Configs that every fault would pass, and that only a rule keeps from passing.
import { expect, test } from "@jest/globals";
import { assess } from "../config/testing.js";

const kafka = (server, consumer, kafkaVersion, ...set) =>
  assess(
    {
      "server.properties": `default.replication.factor=3\nmin.insync.replicas=2\n${server}`,
      "consumer.properties": `group.id=g\n${consumer}`,
    },
    { kafkaVersion, set: ["controllers=3", ...set], require: ["available"] },
  );
const doubting = (isDoubted, words) => (isDoubted ? [expect.stringContaining(words)] : []);

const PROTOCOLS = "group.coordinator.rebalance.protocols";

test.each([
  ["3.9.2", "consumer", "", false, true],
  ["3.9.2", "CONSUMER", "", true, true],
  ["3.9.2", "consumer", `${PROTOCOLS}=classic,consumer`, true, true],
  ["3.9.2", "consumer", `${PROTOCOLS}=classic, consumer`, false, false],
  ["3.9.2", "classic", "", true, false],
  ["4.3.1", "consumer", "", false, false],
  ["4.3.1", "consumer", `${PROTOCOLS}=classic`, false, true],
])("Kafka %s, group.protocol=%s, %j, ZooKeeper %j: in doubt %j", async (version, protocol, server, zk, isDoubted) => {
  const assessment = await kafka(server, `group.protocol=${protocol}`, version, `zookeeper=${zk}`);
  expect(assessment.doubtsAbout("available")).toEqual(doubting(isDoubted, "--accept group.protocol"));
});

test("the result says that auto.offset.reset=none is not run", async () => {
  const { rig } = await kafka("", "auto.offset.reset=none", "4.3.1");
  expect(rig.notes.join()).toContain("auto.offset.reset=none is not run");
});

test("ZooKeeper nodes need no brokers to run on", async () => {
  const { weaknesses } = await kafka("", "", "3.9.2", "zookeeper=true", "separate-controllers=false", "controllers=5");
  expect(weaknesses).toEqual([]);
});

test.each([
  [1, 1, true],
  [2, 1, true],
  [3, 3, true],
  [3, 2, false],
  [4, 3, false],
])("%i Sentinels with a quorum of %i: no-loss in doubt %j", async (sentinels, quorum, isDoubted) => {
  const set = ["wait=2", `sentinels=${sentinels}`, `quorum=${quorum}`];
  const assessment = await assess({ "redis.conf": "appendonly yes\n" }, { set, require: ["no-loss"] });
  expect(assessment.doubtsAbout("no-loss")).toEqual(doubting(isDoubted, "--accept sentinels"));
});

test.each([
  [1, true],
  [2, true],
  [3, false],
])("Pulsar with %i ZooKeeper nodes: transactions in doubt %j", async (members, isDoubted) => {
  const files = { "broker.conf": "managedLedgerDefaultEnsembleSize=2\ntransactionCoordinatorEnabled=true\n" };
  const assessment = await assess(files, {
    set: ["brokers=2", `metadata-nodes=${members}`],
    require: ["transactions"],
  });
  expect(assessment.doubtsAbout("transactions")).toEqual(doubting(isDoubted, "--accept metadata-nodes"));
});
