import { readFileSync } from "node:fs";
import { afterAll, beforeAll, expect, test } from "@jest/globals";
import * as kafka from "@platformatic/kafka";
import { explained } from "../../../config/testing.js";
import type { Deployment } from "../../../runtime/deployment.js";
import type { NodeSpec } from "../../../runtime/topology.js";
import { condition } from "../../../support/wait.js";
import { explainedFrom, keysOf, UsersSite, valuesOf, type Explained } from "../../testing.js";
import { ask } from "../ask.js";
import { javaCommand, LOGGING_FILES, propertiesFile } from "../java.js";
import { KAFKA, KAFKA_VERSION } from "../program.js";
import * as requests from "../requests.js";

const SECRET = "r3ader-word";
const site = new UsersSite();
const brokers = [1, 2, 3].map((id) => ({ id, name: `kafka-${id}`, secure: 0, inside: 0, controller: 0 }));
const [first] = brokers;
let deployment: Deployment;

/** The inside listeners have no login, and their anonymous user is the administrator. */
function node({ id, name, secure, inside, controller }: typeof first): NodeSpec {
  const login = (module: string, options = "") => `org.apache.kafka.common.security.${module} required ${options};`;
  const properties = {
    "node.id": String(id),
    "process.roles": "broker,controller",
    "broker.rack": id < 3 ? "east" : "west",
    listeners: `SECURE://127.0.0.1:${secure},INSIDE://127.0.0.1:${inside},CTL://127.0.0.1:${controller}`,
    "listener.security.protocol.map": "SECURE:SASL_SSL,INSIDE:PLAINTEXT,CTL:PLAINTEXT",
    "inter.broker.listener.name": "INSIDE",
    "controller.listener.names": "CTL",
    "controller.quorum.voters": brokers.map((own) => `${own.id}@127.0.0.1:${own.controller}`).join(),
    "log.dirs": "data",
    "log.cleaner.dedupe.buffer.size": "4194304",
    "ssl.keystore.type": "PEM",
    "ssl.keystore.location": "keystore.pem",
    "sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-512",
    "listener.name.secure.plain.sasl.jaas.config": login(
      "plain.PlainLoginModule",
      `user_limited="${SECRET}" user_nobody="${SECRET}"`,
    ),
    "listener.name.secure.scram-sha-512.sasl.jaas.config": login("scram.ScramLoginModule"),
    "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
    "super.users": "User:ANONYMOUS",
    "default.replication.factor": "3",
    "min.insync.replicas": "2",
    "log.retention.hours": "48",
  };
  const logging = propertiesFile({ "logger.requests.name": "kafka.request.logger", "logger.requests.level": "DEBUG" });
  const format = ["format", "--cluster-id=AAAAAAAAAAAAAAAAAAAAAg", "--config=server.properties"];
  return {
    name,
    program: KAFKA,
    files: {
      "log4j2.properties": LOGGING_FILES["log4j2.properties"] + logging,
      "server.properties": propertiesFile(properties),
      "keystore.pem": site.pem.key + site.pem.certificate,
    },
    prepare: [
      javaCommand("kafka.tools.StorageTool", [...format, `--add-scram=SCRAM-SHA-512=[name=reader,password=${SECRET}]`]),
    ],
    command: javaCommand("kafka.Kafka", ["server.properties"]),
    probePorts: [secure, inside],
  };
}

const { DESCRIBE, DESCRIBE_CONFIGS } = kafka.AclOperations;
const { TOPIC, CLUSTER } = kafka.ResourceTypes;

const describing = (user: string, resourceType: number, resourceName: string) =>
  [DESCRIBE, DESCRIBE_CONFIGS].map((operation) => ({
    resourceType,
    resourceName,
    resourcePatternType: kafka.ResourcePatternTypes.LITERAL,
    principal: `User:${user}`,
    host: "*",
    operation,
    permissionType: kafka.AclPermissionTypes.ALLOW,
  }));

const clientFile = (user: string, password = SECRET, mechanism = user === "reader" ? "SCRAM-SHA-512" : "PLAIN") =>
  site.write(
    `${user}.properties`,
    `security.protocol=SASL_SSL\nsasl.mechanism=${mechanism}\nssl.truststore.type=PEM\nssl.truststore.location=certificate.pem
sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required \\\n  username="${user}" password="${password}";\n`,
  );

const url = () => `kafka://127.0.0.1:${first.secure}`;
const readAs = (user: string, flags = {}) => explainedFrom(url(), { fromConfig: clientFile(user), ...flags });
const topic = (clusters: Explained[], name: string) => clusters.filter((own) => own.name === `kafka/${name}`)[0];

beforeAll(async () => {
  deployment = await site.deploy(KAFKA, (nextPort) => {
    for (const own of brokers) Object.assign(own, { secure: nextPort(), inside: nextPort(), controller: nextPort() });
    return { nodes: brokers.map(node), links: [] };
  });
  const seesAll = async (port: number) => (await ask(port, requests.metadata([]))).brokers.length === 3;
  await Promise.all(brokers.map(({ name, inside }) => deployment.startNode(name, () => seesAll(inside))));
  const acls = [
    ...describing("reader", TOPIC, "*"),
    ...describing("limited", TOPIC, "orders"),
    ...["reader", "limited"].flatMap((user) => describing(user, CLUSTER, "kafka-cluster")),
  ];
  await ask(first.inside, ({ send }) => send(kafka.createAclsV3, acls as never));
  await ask(first.inside, requests.createTopic("orders", 2, 3, {}));
  await ask(
    first.inside,
    requests.createTopic("clicks", 1, 1, { "min.insync.replicas": "1", "cleanup.policy": "compact,delete" }),
  );
  await ask(first.inside, requests.createTopic("__consumer_offsets", 3, 2, {}));
  const isSettled = async () => (await readAs("limited")).length === 2 && (await readAs("reader")).length === 2;
  await deployment.until(condition("the brokers have the topics and the ACLs", isSettled));
});

afterAll(() => site.close());

test("a user who may only describe reads it all, and the brokers log nothing but questions", async () => {
  const clusters = await readAs("reader");
  const [orders, clicks] = [topic(clusters, "orders"), topic(clusters, "clicks")];
  expect(valuesOf(orders)).toMatchObject({
    nodes: "3",
    controllers: "3",
    "separate-controllers": "false",
    "replication.factor": "3",
    partitions: "2",
    "min.insync.replicas": "2",
    "log.retention.hours": "48",
    "offsets.topic.replication.factor": "2",
  });
  expect(valuesOf(clicks)).toMatchObject({
    "replication.factor": "1",
    "min.insync.replicas": "1",
    "cleanup.policy": "compact,delete",
  });
  expect(orders).toMatchObject({
    unread: [],
    untested: [],
    conflicts: [],
    version: /^\d+\.\d+/.exec(KAFKA_VERSION)?.[0],
  });
  expect(keysOf(orders.unresolved)).toEqual(["version"]);
  expect(orders.notes.join()).toContain("east (broker 1, broker 2), west (broker 3)");
  expect(valuesOf(orders)).toMatchObject({ zones: "east,east,west", "rack-aware": "true" });
  expect(JSON.stringify(clusters)).not.toContain(SECRET);
  expect(topic(await readAs("reader", { kafkaVersion: KAFKA_VERSION }), "orders").unresolved).toEqual([]);

  const logged = brokers
    .flatMap(({ name }) => readFileSync(deployment.node(name).logPath, "utf8").split("\n"))
    .filter((line) => line.includes('"listener":"SECURE"'))
    .map((line) => /"requestApiKeyName":"(\w+)"/.exec(line)?.[1]);
  const questions = [
    "API_VERSIONS",
    "DESCRIBE_CONFIGS",
    "DESCRIBE_LOG_DIRS",
    "DESCRIBE_QUORUM",
    "LIST_PARTITION_REASSIGNMENTS",
    "METADATA",
  ];
  expect([...new Set(logged)].sort()).toEqual(questions);
});

test("a file changes a static setting, but neither a dynamic one nor a topic's own", async () => {
  const files = [site.write("server.properties", "min.insync.replicas=3\nlog.retention.hours=1\nnode.id=1\n")];
  const orders = topic(await readAs("reader", { files }), "orders");
  // From 4.1 on a cluster keeps its minimum as a dynamic setting.
  expect(valuesOf(orders)).toMatchObject({ "min.insync.replicas": "2", "log.retention.hours": "1", nodes: "3" });
  expect(orders.notes.join()).toContain("server.properties:1 has no effect");
  const minimums = async (set: string) =>
    (await readAs("reader", { set: [set] })).map((own) => valuesOf(own)["min.insync.replicas"]);
  expect(await minimums("min.insync.replicas=3")).toEqual(["1", "3"]);
  expect(await minimums("topic.min.insync.replicas=3")).toEqual(["3", "3"]);
});

test("topics that an ACL hides are unread", async () => {
  const clusters = await readAs("limited");
  expect(keysOf(topic(clusters, "clicks").unread)).toEqual(["__consumer_offsets", "clicks"]);
  expect(keysOf(topic(clusters, "orders").unread)).toEqual(["__consumer_offsets"]);
  expect(topic(clusters, "orders").settings).not.toHaveProperty(["offsets.topic.replication.factor"]);
});

test("a user with no ACL gets no setting at all", async () => {
  const [cluster] = await readAs("nobody");
  expect(Object.values(cluster.settings).filter(({ scope }) => scope !== "producer")).toEqual([]);
  expect(keysOf(cluster.unread)).toEqual(expect.arrayContaining(["settings", "topics"]));
  expect(keysOf(cluster.unresolved)).toContain("controllers");
});

test("the environment and the URL can stand in for the client file", async () => {
  const variables = { CA: site.certificate, MECHANISM: "scram-sha-512" };
  expect(await explainedFrom(url().replace("//", `//reader:${SECRET}@`), { variables })).toHaveLength(2);
});

test("a wrong password, an unknown certificate and a missing login are named", async () => {
  for (const user of ["reader", "limited"]) {
    await expect(explainedFrom(url(), { fromConfig: clientFile(user, "wrong") })).rejects.toThrow("refused the login");
  }
  await expect(explainedFrom(url().replace(":", "+ssl:"))).rejects.toThrow("its certificate is not trusted");
  await expect(explainedFrom(url())).rejects.toThrow("--from-config");
});

test("what Kafka's own tools print reads as the cluster does", async () => {
  const printed = async (name: string, main: string, args: string) => {
    const command = javaCommand(main, [
      `--bootstrap-server=127.0.0.1:${first.inside}`,
      "--describe",
      ...args.split(" "),
    ]);
    const files = { "log4j2.properties": "rootLogger.level=OFF\n" };
    await (
      await deployment.runTool({ name, program: KAFKA, files, command })
    ).exited;
    return readFileSync(`${deployment.logFolder}/${name}.log`, "utf8");
  };
  const configs = "kafka.admin.ConfigCommand";
  const [all, dynamic, ownOfTopics, allOfTopics, topics] = [
    await printed("all", configs, "--entity-type brokers --all"),
    await printed("dynamic", configs, "--entity-type brokers"),
    await printed("own-of-topics", configs, "--entity-type topics"),
    await printed("all-of-topics", configs, "--entity-type topics --all"),
    await printed("topics", "org.apache.kafka.tools.TopicCommand", "--topic .*"),
  ];
  const settingsOf = (clusters: Explained[], name: string) => valuesOf({ ...topic(clusters, name), layout: {} });
  const live = await readAs("reader");
  for (const ofTopics of [ownOfTopics, allOfTopics]) {
    const saved = await explained({ all, dynamic, ofTopics, topics });
    for (const name of ["orders", "clicks"]) {
      expect(settingsOf(saved, name)).toEqual(settingsOf(live, name));
      expect(topic(saved, name).unread).toEqual([]);
    }
  }
});

test("a broker that is down is counted, and unread", async () => {
  await deployment.node("kafka-3").stopGracefully();
  const orders = topic(await readAs("reader"), "orders");
  expect(orders.nodes).toBe(3);
  expect(orders.unread).toMatchObject([{ source: "broker 3" }]);
});
