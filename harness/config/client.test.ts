import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "@jest/globals";
import { sending } from "../brokers/kafka/sending.js";
import { LIBRARIES, librariesNamed } from "../clients/libraries/index.js";
import { javaTermsOf } from "../clients/libraries/java-terms.js";
import { parseDemands } from "../settings/promises.js";
import { Values } from "../settings/values.js";
import { Assessment } from "./assessment.js";
import { loadCluster } from "./groups.js";

const scratch = mkdtempSync(join(tmpdir(), "client-"));
afterAll(() => rmSync(scratch, { recursive: true }));
const file = (name, text) => (writeFileSync(join(scratch, name), text), join(scratch, name));

const KAFKA = file(
  "server.properties",
  "process.roles=broker\ndefault.replication.factor=3\nmin.insync.replicas=2\nlog.dirs=/data\n",
);
const REDIS = file("redis.conf", "appendonly yes\nappendfsync always\n");

const IN_FLIGHT = "max.in.flight.requests.per.connection";

async function assess(files, { set = [], ...flags } = {}) {
  const layout = files.includes(KAFKA)
    ? { nodes: 3, set: ["controllers=3", ...set], kafkaVersion: "4.3.1" }
    : { nodes: 1, set };
  const options = { ...flags, ...layout, require: ["no-loss,no-duplicates"] };
  return new Assessment((await loadCluster(files, options)).config, parseDemands(options));
}

test("each of Kafka's libraries but Java's gives its defaults for the settings that decide a promise", () => {
  for (const library of LIBRARIES.filter(({ broker, name }) => broker === "kafka" && name !== "java")) {
    for (const key of ["acks", "enable.idempotence", "retries", "max.in.flight.requests.per.connection"]) {
      expect([library.name, javaTermsOf(library)?.[key]?.default]).toEqual([library.name, expect.any(String)]);
    }
  }
});

test("a library is judged on its own defaults, not on Java's", async () => {
  const sarama = await assess([KAFKA], { client: "sarama" });
  expect(sarama.rig.client).toMatch(/^sarama [\d.]+ on its defaults$/);
  expect(sarama.doubtsAbout("no-loss").join()).toMatch(/--set acks=all/);
  expect((await assess([KAFKA], { client: "java" })).doubtsAbout("no-loss")).toEqual([]);
});

test("idempotence brings the settings that it needs", async () => {
  const { config, rig } = await assess([KAFKA], { client: "sarama", set: ["enable.idempotence=true"] });
  expect(config.conflicts).toEqual([]);
  expect(rig.client).toMatch(/Producer.RequiredAcks=-1, Producer.Idempotent=true, Net.MaxOpenRequests=1$/);
});

test("a librdkafka file is tested on librdkafka, unless another library is named", async () => {
  const files = [KAFKA, file("producer.conf", "request.required.acks=1\nmessage.timeout.ms=60000\n")];
  expect((await assess(files)).rig.client).toMatch(/^confluent-kafka [\d.]+ with acks=1, delivery.timeout.ms=60000$/);
  expect((await assess(files, { client: "java" })).rig.client).toMatch(/^Kafka's Java producer \(acks=1/);
});

test.each([
  [[KAFKA], "aiokafka", ["enable.idempotence=true", "retries=2"], "retries", /aiokafka can't be set that way/],
  [[KAFKA], "sarama", ["enable.idempotence=true", `${IN_FLIGHT}=5`], IN_FLIGHT, /sarama can't be set that way/],
  [[KAFKA], "java@2.8.2", ["acks=all", "retries=9", `${IN_FLIGHT}=1`], "enable.idempotence", /java 2.8.2 is not known/],
  [[KAFKA], "kafkajs", ["enable.idempotence=true"], "client", /it has a defect/],
  [[REDIS], "redis-py", ["deduplicate=true"], "deduplicate", /redis-py can't be set that way/],
])(
  "%#: what no fault may show keeps a promise from passing until it is accepted",
  async (files, client, set, key, why) => {
    const doubts = async (accept) => (await assess(files, { client, set, accept })).doubtsAbout("no-duplicates").join();
    expect(await doubts([])).toMatch(why);
    expect(await doubts([key])).not.toMatch(why);
  },
);

test("librdkafka gets its own numbers as they are written, and nothing else of its file", async () => {
  const text =
    "bootstrap.servers=example.invalid:9092\nsasl.password=5\nrequest.timeout.ms=900\nbatch.num.messages=7\n";
  const files = [KAFKA, file("rdkafka.conf", text)];
  const { rig, config } = await assess(files);
  expect(rig.client).toMatch(/ with request.timeout.ms=900, socket.timeout.ms=60000, batch.num.messages=7$/);
  expect(config.notApplied.map(({ key }) => key)).not.toContain("batch.num.messages");
  expect((await assess(files, { set: ["request.timeout.ms=800"] })).rig.client).toMatch(/ request.timeout.ms=800,/);
  const inJava = await assess(files, { client: "java" });
  expect(inJava.config.notApplied.map(({ key }) => key)).toContain("batch.num.messages");
});

test("another version keeps its own defaults, and is given every setting that is written", async () => {
  expect((await assess([KAFKA], { client: "java@2.8.2" })).rig.client).toMatch(/2\.8\.2 on its defaults$/);
  const older = await assess([KAFKA], { client: "kafka-python@2.0.2", set: ["acks=all"] });
  expect(older.rig.client).toMatch(/ with acks=-1$/);
  expect(older.doubtsAbout("no-loss").join()).toMatch(/enable.idempotence .* is not known/);
  const settled = await assess([KAFKA], { client: "java@2.8.2", set: ["enable.idempotence=true"] });
  expect(settled.doubtsAbout("no-loss")).toEqual([]);
});

test("a version's own defect is held against it, and not against the one that mends it", async () => {
  const doubts = async (client) =>
    (await assess([KAFKA], { client, set: ["enable.idempotence=true"] })).doubtsAbout("no-loss").join();
  expect(await doubts("platformatic@2.2.3")).toMatch(/advances its sequence number only at a reply/);
  expect(await doubts("platformatic@2.4.0")).toBe("");
});

test("a transaction gets the config's settings, under those that it needs", async () => {
  const { config } = await assess([KAFKA], { client: "sarama", set: ["acks=1", "retries=7"] });
  expect(sending(librariesNamed("sarama")[0], new Values(config), "transactions").settings).toEqual({
    "Producer.Retry.Max": 7,
    "Producer.Idempotent": true,
    "Producer.RequiredAcks": -1,
    "Net.MaxOpenRequests": 1,
  });
});

test("another broker's library is refused", async () => {
  await expect(assess([KAFKA], { client: "redis-py" })).rejects.toThrow(/no kafka library named "redis-py"/);
});
