import { describe, expect, test } from "@jest/globals";
import { explained, valuesOf } from "../testing.js";

const read = async (files, options = {}) => (await explained(files, options))[0];
const IN_FLIGHT = "max.in.flight.requests.per.connection";

describe("librdkafka", () => {
  const readOwn = (content: string, options = {}) =>
    read({ "client.conf": `metadata.broker.list=k:9092\n${content}` }, options);

  test.each([
    ["", { acks: "all", "enable.idempotence": "false", [IN_FLIGHT]: "1000000", "delivery.timeout.ms": "300000" }],
    ["request.required.acks=1\nmessage.send.max.retries=10", { acks: "1", retries: "10" }],
    ["acks=all\ntopic.request.required.acks=0", { acks: "0" }],
    ["enable.idempotence=1", { "enable.idempotence": "true", [IN_FLIGHT]: "5" }],
    ["transactional.id=t", { "enable.idempotence": "true", [IN_FLIGHT]: "5", "delivery.timeout.ms": "60000" }],
    ["message.timeout.ms=5000\nqueue.buffering.max.ms=0.5", { "linger.ms": "1", "request.timeout.ms": "4999" }],
    [
      "topic.message.timeout.ms=0\ncompression.codec=LZ4",
      { "delivery.timeout.ms": "2147483647", "compression.type": "lz4" },
    ],
    ["partitioner=random", { "partitioner.ignore.keys": "true" }],
    [
      "group.id=g\ntopic.auto.offset.reset=smallest",
      { "auto.offset.reset": "earliest", "isolation.level": "read_committed" },
    ],
    ["enable.auto.offset.store=false", { "enable.auto.commit": "false" }],
    ["topic.enable.auto.commit=false", { "enable.auto.commit": "true" }],
  ])("%j means %j", async (content, values) => {
    const cluster = await readOwn(content);
    expect(valuesOf(cluster)).toMatchObject(values);
    expect(cluster).toMatchObject({
      conflicts: [],
      unread: [],
      notes: [expect.stringContaining("librdkafka's")],
    });
    expect(cluster.untested.filter(({ key }) => key !== "client")).toEqual([]);
  });

  test("what it refuses can't work, and a flag that turns idempotence on can", async () => {
    expect((await readOwn("enable.idempotence=true\nmax.in.flight=6")).conflicts).toHaveLength(1);
    expect((await readOwn("", { set: ["enable.idempotence=true"] })).conflicts).toEqual([]);
  });

  test("what the Java client can't do is unread", async () => {
    expect((await readOwn("queuing.strategy=lifo")).unread).toMatchObject([
      { key: "queuing.strategy", source: "client.conf:2" },
    ]);
  });

  test("its defaults don't hide another file's settings", async () => {
    const files = { "a.properties": "isolation.level=read_uncommitted", "b.conf": "group.id=g\nfetch.wait.max.ms=5" };
    expect(valuesOf(await read(files))).toMatchObject({
      "isolation.level": "read_uncommitted",
      "enable.idempotence": "true",
    });
  });

  test.each([
    ["client.properties", "bootstrap.servers=k:9092\nacks=all", "true"],
    ["librdkafka.conf", "bootstrap.servers=k:9092\nacks=all", "false"],
    ["client.properties", "bootstrap.servers=k:9092\nsasl.username=u", "false"],
    ["client.properties", "sasl.username=u\nkey.serializer=S\nacks=all", "true"],
    ["server.properties", "message.max.bytes=5000\nsocket.timeout.ms=5\nnum.partitions=2\nlog.dirs=/d", "true"],
  ])("%s with %j has idempotence %s", async (name, content, value) => {
    expect(valuesOf(await read({ [name]: content }))["enable.idempotence"]).toBe(value);
  });
});

test.each([
  ["offset.storage.topic=o\nproducer.acks=1", "Kafka Connect"],
  ["bootstrap.servers=k:9092\napplication.id=a", "Kafka Streams"],
  ["clusters=a,b\na->b.enabled=true", "MirrorMaker"],
  ["metadata.broker.list=k:9092\nproducer.type=sync", "Kafka's old Scala producer"],
])("%j is unread as %s", async (content, key) => {
  const cluster = await read({ "a.properties": content });
  expect(cluster.unread).toMatchObject([{ key }]);
  expect(cluster.settings.acks).toBeUndefined();
});

test("too many requests in flight: the conflict says what an older client does", async () => {
  const { conflicts } = await read({ "producer.properties": `${IN_FLIGHT}=10` });
  expect(conflicts).toMatchObject([{ reason: expect.stringContaining("a 3.x client turns idempotence off") }]);
});

test.each([
  ["t.yaml", "Resources:\n  C: { Type: 'AWS::MSK::Cluster', Properties: { Name: !Ref N } }", /CloudFormation/],
  ["terraform.tfstate", '{"version": 4, "terraform_version": "1.9.0", "lineage": "l"}', /terraform show -json/],
  ["application.properties", "mp.messaging.outgoing.a.acks=1", /Quarkus/],
  ["application.yml", "micronaut: { application: { name: a } }\nkafka: { acks: 1 }", /Micronaut/],
  ["node.yaml", "redpanda:\n  data_directory: /d", /Redpanda/],
  ["rabbitmq.conf", "loglevel = info", /RabbitMQ/],
  ["application.yml", "spring.data.redis.host: r", /client of Redis/],
])("%s with %j is refused by name", async (name, content, message) => {
  await expect(read({ [name]: content })).rejects.toThrow(message);
});

test.each([
  ["bootstrap.servers=k:9092\nacks=0\nmin.insync.replicas=2\nretention.ms=9\ncleanup.policy=delete", "0"],
  ["bootstrap.servers=k:9092\nacks=0\nnum.partitions=2\nlog.retention.ms=9\ndefault.replication.factor=3", "0"],
  ["acks=0\nnum.partitions=2\nlog.dirs=/d", "all"],
])("among a topic's or a server's keys, %j has acks %s", async (content, value) => {
  expect(valuesOf(await read({ "kafka.properties": content })).acks).toBe(value);
});

test("a file that could be either client's says how it was read", async () => {
  const notes = async (content: string) => (await read({ "client.properties": content })).notes;
  expect(await notes("acks=all")).toEqual([expect.stringContaining('put "rdkafka" in its name')]);
  expect(await notes("acks=all\nkey.serializer=S")).toEqual([]);
});
