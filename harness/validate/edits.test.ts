import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { loadCluster } from "../config/groups.js";
import { folderWith } from "../config/testing.js";
import { parseDemands } from "../settings/promises.js";
import { describeVerdicts } from "./result.js";
import { Validation } from "./validation.js";

/** What `validate` says of the files if every fault loses an event, with paths from their folder. */
async function failing(files, flags) {
  using folder = folderWith(files);
  const options = { require: ["no-loss"], ...flags };
  const paths = Object.keys(files).map((name) => join(folder.path, name));
  const [validation] = Validation.of([await loadCluster(paths, options)], parseDemands(options));
  const lose = async ({ id }) => ({ id, outcome: "fail", anomalies: { "lost-event": ["E4"] }, claims: [] });
  const described = describeVerdicts({ outcome: "fail", versions: {} }, [await validation.run(lose, { prove: false })]);
  const { sections, validation: own } = JSON.parse(JSON.stringify(described).replaceAll(`${folder.path}/`, ""));
  const places = own.annotations.map(({ title, file, line }) => [title.split(" ")[0], file, line]);
  return { change: sections[1].lines.join("\n"), places, annotations: own.annotations };
}

const KAFKA = { nodes: 3, kafkaVersion: "4.3.1", set: ["controllers=3"] };
const REDIS = { nodes: 3, set: ["sentinels=3", "wait=2"] };
const SAFE = "default.replication.factor=3\nmin.insync.replicas=2\n";

const COMPOSE = `services:
  kafka:
    image: apache/kafka:4.3.1
    environment:
      KAFKA_DEFAULT_REPLICATION_FACTOR: 3
      KAFKA_MIN_INSYNC_REPLICAS: "1" # for now
`;
const CONFIG_MAP = `apiVersion: v1
kind: ConfigMap
metadata: { name: kafka }
data:
  server.properties: |
    default.replication.factor=3

    min.insync.replicas=1
`;
const SPRING = "spring:\n  kafka:\n    producer:\n      acks: 1\n";

test.each([
  [
    { "server.properties": "\uFEFF# ours\r\ndefault.replication.factor=3\r\nmin.insync.replicas = 1\r\n" },
    ["min.insync.replicas", "server.properties", 3],
    "- min.insync.replicas = 1\n  + min.insync.replicas = 2",
  ],
  [
    { "compose.yml": COMPOSE },
    ["min.insync.replicas", "compose.yml", 6],
    '- KAFKA_MIN_INSYNC_REPLICAS: "1"\n  + KAFKA_MIN_INSYNC_REPLICAS: "2"',
  ],
  [
    { "map.yaml": CONFIG_MAP },
    ["min.insync.replicas", "map.yaml", 8],
    "- min.insync.replicas=1\n  + min.insync.replicas=2",
  ],
  [
    { "server.properties": SAFE, "application.yml": SPRING },
    ["acks", "application.yml", 4],
    "- acks: 1\n  + acks: all",
  ],
])("the line at fault is annotated, and rewritten in its own syntax: %#", async (files, place, lines) => {
  const { change, places } = await failing(files, KAFKA);
  expect(places).toContainEqual(place);
  expect(change).toContain(`In ${place[1]}:${place[2]}\n  ${lines}\n`);
});

test("a default is said of the flat file that leaves it out, and added there", async () => {
  const { change, places } = await failing({ "redis.conf": "appendfsync always\n" }, REDIS);
  expect(places).toEqual([["appendonly", "redis.conf", undefined]]);
  expect(change).toContain("In redis.conf\n  + appendonly yes\n");
});

test("a line that holds more than the setting is never quoted", async () => {
  const command = "redis-server --requirepass hunter2 --masterauth hunter2 --appendonly no";
  const said = await failing(
    { "compose.yml": `services:\n  redis:\n    image: redis:8.8\n    command: ${command}\n` },
    REDIS,
  );
  expect(said.change).toContain("In compose.yml:4\n  set appendonly to yes, in place of no\n");
  expect(JSON.stringify(said)).not.toContain("hunter2");
});

test("a flag has no line, and a failure that no setting explains gets the verdict", async () => {
  const flagged = await failing({ "server.properties": SAFE }, { ...KAFKA, set: ["controllers=3", "acks=1"] });
  expect(flagged.places).toEqual([["acks", undefined, undefined]]);
  expect(flagged.change).toContain("In the producer (given by --set)\n  set acks to all, in place of 1\n");
  expect((await failing({ "server.properties": SAFE }, KAFKA)).annotations).toEqual([
    {
      level: "error",
      title: expect.stringMatching(/^FAIL no-loss/),
      message: expect.stringContaining("lost-event E4"),
    },
  ]);
});
