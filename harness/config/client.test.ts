import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "@jest/globals";
import { LIBRARIES } from "../clients/libraries/index.js";
import { javaTermsOf } from "../clients/libraries/java-terms.js";
import { parseDemands } from "../settings/promises.js";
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
  [[KAFKA], "aiokafka", ["enable.idempotence=true", "retries=2"], "retries", /aiokafka has no such setting/],
  [[KAFKA], "kafkajs", ["enable.idempotence=true"], "client", /it has a defect/],
  [[REDIS], "redis-py", ["deduplicate=true"], "deduplicate", /redis-py has no such setting/],
])(
  "%#: what no fault may show keeps a promise from passing until it is accepted",
  async (files, client, set, key, why) => {
    const doubts = async (accept) => (await assess(files, { client, set, accept })).doubtsAbout("no-duplicates").join();
    expect(await doubts([])).toMatch(why);
    expect(await doubts([key])).not.toMatch(why);
  },
);

test("another broker's library is refused", async () => {
  await expect(assess([KAFKA], { client: "redis-py" })).rejects.toThrow(/no kafka library named "redis-py"/);
});
