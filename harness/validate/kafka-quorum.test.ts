import { join } from "node:path";
import { describe, expect, test } from "@jest/globals";
import { Assessment } from "../config/assessment.js";
import { loadClusters } from "../config/load.js";
import { folderWith } from "../config/testing.js";
import { nodesOf } from "../runtime/topology.js";
import { parseDemands } from "../settings/promises.js";
import { Values } from "../settings/values.js";
import { describeVerdicts } from "./result.js";

const ZOOKEEPER = "zookeeper.connect=zk.example:2181";
const BROKERS = "kafka-1 kafka-2 kafka-3";

async function load(lines, kafkaVersion, ...set) {
  using folder = folderWith({ "server.properties": `default.replication.factor=3\nmin.insync.replicas=2\n${lines}` });
  const options = { nodes: 3, kafkaVersion, set: ["controllers=3", ...set] };
  return (await loadClusters([join(folder.path, "server.properties")], options))[0].config;
}

const rigOf = (config, flags) => new Assessment(config, parseDemands(flags)).rig;
const namesIn = (plan) =>
  nodesOf(plan)
    .map(({ name }) => name)
    .join(" ");

describe("the quorum", () => {
  test.each([
    ["", "4.3.1", [], BROKERS],
    ["", "4.3.1", ["controllers=5"], `controller-1 controller-2 controller-3 ${BROKERS}`],
    ["", "4.3.1", ["separate-controllers=true", "controllers=2"], `controller-1 controller-2 ${BROKERS}`],
    [ZOOKEEPER, "4.3.1", [], `controller-1 controller-2 controller-3 ${BROKERS}`],
    [ZOOKEEPER, "3.9.2", ["controllers=5"], `zookeeper-1 zookeeper-2 zookeeper-3 ${BROKERS}`],
    ["", "3.9.2", ["zookeeper=true", "controllers=1"], `zookeeper ${BROKERS}`],
    [`${ZOOKEEPER}\nprocess.roles=broker,controller`, "3.9.2", [], BROKERS],
  ])("of %j on %s with %j runs as %s", async (lines, version, set, names) => {
    expect(namesIn(rigOf(await load(lines, version, ...set)).setup.cluster)).toBe(names);
  });

  test("says that it is scaled down", async () => {
    expect(rigOf(await load(ZOOKEEPER, "3.9.2", "controllers=5")).notes.join()).toContain(
      "from 5 ZooKeeper nodes to 3",
    );
  });

  test.each([
    [[], "disk-lost, zone-loss"],
    [["controllers=2"], "cut-off, disk-lost, zone-loss"],
    [["separate-controllers=true"], ""],
  ])("with %j has a stand-in in %j, which the notes name", async (set, expected) => {
    const { scenarios, notes } = rigOf(await load("", "4.3.1", ...set), { require: ["no-loss,zone-loss"] });
    const stoodIn = scenarios.filter(
      ({ setup }) => setup?.cluster && namesIn(setup.cluster) === `controller-1 ${BROKERS}`,
    );
    expect(
      stoodIn
        .map(({ name }) => name)
        .sort()
        .join(", "),
    ).toBe(expected);
    expect(/In (.*), one separate controller/.exec(notes.join("\n"))?.[1] ?? "").toBe(expected);
  });

  test.each([
    ["", "4.3.1", [], "killed"],
    ["", "4.3.1", ["separate-controllers=true"], "controller-killed"],
    [ZOOKEEPER, "3.9.2", [], "zookeeper-killed"],
  ])("of two, for %j on %s with %j, is put to %s", async (lines, version, set, fault) => {
    const { weaknesses, rig } = new Assessment(await load(lines, version, ...set, "controllers=2"), parseDemands());
    expect(weaknesses.find(({ key }) => key === "controllers").faults).toContain(fault);
    expect(rig.scenarios.map(({ name }) => name)).toContain(fault);
  });
});

describe("Kafka 3.9", () => {
  test("needs to be told where its metadata is", async () => {
    expect((await load("", "3.9.2")).unresolved).toMatchObject([{ flag: expect.stringContaining("zookeeper=true") }]);
  });

  test.each([
    [ZOOKEEPER, "3.9.2", [], "on Kafka 3.9.2 and ZooKeeper, with"],
    [ZOOKEEPER, "3.9.2", ["zookeeper=false"], "on Kafka 3.9.2 (the files are for ZooKeeper), with"],
    [ZOOKEEPER, "4.3.1", [], "on Kafka 4.3.1 (the files are for ZooKeeper), with"],
    ["", "4.3.1", ["zookeeper=true"], "on Kafka 4.3.1 (the files are for ZooKeeper), with"],
    ["process.roles=broker", "3.9.2", [], "on Kafka 3.9.2, with"],
  ])("the verdict for %j on %s with %j is %s", async (lines, kafka, set, words) => {
    const config = await load(lines, kafka, ...set);
    const verdicts = { config, topics: [], promises: [], accepted: [], waivedSettings: [], notes: [] };
    const run = { outcome: "pass", versions: { kafka } };
    expect(describeVerdicts(run, [verdicts]).validation.verdict).toContain(words);
  });

  test.each([
    [`${ZOOKEEPER}\nbroker.session.timeout.ms=1000`, 38_000],
    [`${ZOOKEEPER}\nzookeeper.session.timeout.ms=6000`, 26_000],
    ["process.roles=broker\nzookeeper.session.timeout.ms=6000", 29_000],
  ])("with %j may take %i ms to resume", async (lines, ms) => {
    expect(rigOf(await load(lines, "3.9.2")).resumesWithinMs).toBe(ms);
  });

  test("turns idempotence off with six requests in flight, which Kafka 4 refuses", async () => {
    const six = "max.in.flight.requests.per.connection=6";
    const [older, newer] = [await load(ZOOKEEPER, "3.9.2", six), await load("", "4.3.1", six)];
    expect([new Values(older).text("producer", "enable.idempotence"), older.conflicts]).toEqual(["false", []]);
    expect(newer.conflicts).toHaveLength(1);
  });

  test.each(["zookeeper.metadata.migration.enable=true", "log.message.format.version=0.10.2"])(
    "can't test %s",
    async (line) => {
      expect((await load(`${ZOOKEEPER}\n${line}`, "3.9.2")).untested).toMatchObject([{ key: line.split("=")[0] }]);
    },
  );
});
