import { DECIDED_BY_CONTROLLER, rolesOf } from "../../../brokers/kafka/settings.js";
import { controllerPlacement, zonesOfBrokers } from "../../../brokers/kafka/zones.js";
import { hasHole } from "../../../settings/holes.js";
import { layout, type Part, type WrittenSetting } from "../../../settings/model.js";
import { groupBy } from "../../../support/lists.js";
import { agree } from "../../agree.js";
import { lastOf } from "../../formats/properties.js";
import { LOOPBACK_ONLY, quorumOf } from "../kafka-properties.js";
import { zooKeeperSync } from "../tree-settings.js";
import { differingVersions, sharedData, within, type ContainerCluster } from "./accounting.js";
import { answersAt, countOf, sharedName, type Container } from "./container.js";
import { INSTEAD } from "./files.js";
import { repositoryOf } from "./images.js";
import { clientParts } from "./kafka-clients.js";
import { kafkaNodeOf, type KafkaContainer } from "./kafka-node.js";
import { kafkaToolParts } from "./kafka-tools.js";
import type { ContainerRun } from "./run.js";
import { hasZooKeeperImage, scratchData, unknownVoters } from "./zookeeper.js";

/** Nodes are of one cluster if they name the same controllers or ZooKeeper. */
function clusterKey({ container, entries }: KafkaContainer): string {
  const shared = (quorumOf(entries) ?? lastOf(entries, "zookeeper.connect"))?.value.trim();
  if (!shared || LOOPBACK_ONLY.test(shared)) return container.name;
  return shared
    .split(",")
    .map((member) => member.trim())
    .sort()
    .join();
}

const containersOf = (runs: readonly ContainerRun[]) => runs.map(({ container }) => container);

/** The ensemble is counted only where the brokers name all of the files' ZooKeeper nodes, and no other. */
function ensembleOf(connect: string, members: readonly Container[]): WrittenSetting[] {
  const hosts = connect.split(",").map((address) => address.trim().replace(/[:/].*/, ""));
  const isWhole =
    members.every((member) => hosts.some((host) => answersAt(member, host))) &&
    hosts.every((host) => members.some((member) => answersAt(member, host)));
  return isWhole && members[0] ? [layout("controllers", countOf(members), members[0].source)] : [];
}

function deploymentOf(nodes: KafkaContainer[], all: readonly ContainerRun[]): ContainerCluster {
  const withRole = (role: string) => nodes.filter(({ entries }) => rolesOf(entries).includes(role));
  const [brokers, controllers] = [withRole("broker"), withRole("controller")];
  const [first] = brokers;
  const containers = containersOf(nodes);
  const unread = within(
    ["broker", "topic"],
    nodes.flatMap((node) => node.unread),
  );
  if (!first) {
    const reason =
      "no broker is seen to name the same controllers; give the brokers' files too, and --var for any variable";
    unread.push(
      ...within(
        ["broker", "topic"],
        containers.map(({ source }) => ({ key: "process.roles", source, reason })),
      ),
    );
    return { containers, part: { broker: "kafka", entries: [], unread } };
  }
  const served = agree(
    "kafka",
    brokers.map(({ entries }) => entries),
  );
  const apart = controllers.filter((node) => !brokers.includes(node));
  const decided = [served, ...apart.map(({ entries }) => entries)].map((entries) =>
    entries.filter(({ key }) => DECIDED_BY_CONTROLLER.includes(key)),
  );
  const zooKeeper = lastOf(first.entries, "zookeeper.connect");
  const ensemble = zooKeeper ? containersOf(all).filter(hasZooKeeperImage) : [];
  const unsynced = ensemble
    .flatMap(({ environment }) => zooKeeperSync(environment))
    .filter(({ value }) => value === "false");
  const quorum = controllers[0]
    ? [
        layout("controllers", countOf(containersOf(controllers)), controllers[0].container.source),
        controllerPlacement(brokers, controllers, controllers[0].container.source),
      ]
    : ensembleOf(zooKeeper?.value ?? "", ensemble);
  const maker = hasHole(repositoryOf(first.container)) ? first.image?.maker : undefined;
  const part: Part = {
    broker: "kafka",
    name: sharedName(containersOf(brokers)),
    aliases: containers.map(({ name }) => name),
    version: first.image?.version,
    usesZooKeeper: zooKeeper !== undefined,
    ofOtherNodes: apart.flatMap(({ entries }) => entries),
    entries: [
      ...served,
      ...(apart.length > 0 ? agree("kafka", decided) : []),
      layout("nodes", countOf(containersOf(brokers)), first.container.source),
      ...quorum,
      ...zonesOfBrokers(brokers.map(({ entries }) => entries)),
      ...brokers.flatMap(({ persistence }) => persistence),
      ...scratchData(ensemble),
    ],
    unread: [...unread, ...differingVersions(nodes), ...sharedData(nodes), ...unknownVoters(ensemble, "controllers")],
    untested: unsynced.map(({ source }) => ({
      key: "forceSync",
      source,
      promises: ["power-loss"],
      reason: "ZooKeeper doesn't sync the metadata to disk",
    })),
    notes: maker ? [`The image isn't named; its variables are read as the ${maker} image reads them.`] : [],
  };
  return { part, containers };
}

/** A node that isn't read, and isn't seen to name a quorum, may be any cluster's node or may make its topics. */
function unplaced(nodes: readonly KafkaContainer[]): Part[] {
  const reason = `it isn't read, and may belong to another cluster; leave it out, or ${INSTEAD}`;
  const remarks = nodes
    .filter((node) => nodes.length > 1 && node.unread.length > 0 && clusterKey(node) === node.container.name)
    .map(({ container: { source } }) => ({ key: "quorum", source, reason }));
  return remarks.length > 0 ? [{ broker: "kafka", entries: [], unread: within(["broker", "topic"], remarks) }] : [];
}

export function kafkaParts(runs: readonly ContainerRun[]): Part[] {
  const nodes = runs.flatMap((run) => kafkaNodeOf(run) ?? []);
  const deployments = groupBy(nodes, clusterKey).map((members) => deploymentOf(members, runs));
  const others = runs.filter(({ container }) => !nodes.some((node) => node.container === container));
  return [
    ...deployments.map(({ part }) => part),
    ...unplaced(nodes),
    ...kafkaToolParts(runs, deployments),
    ...clientParts(containersOf(others)),
  ];
}
