import { protocolAPIsById } from "@platformatic/kafka";
import { createHash } from "node:crypto";
import { hostname } from "node:os";
import {
  CLIENT,
  LOOPBACK,
  programsOn,
  zonesOf,
  type LinkSpec,
  type NextPort,
  type NodeSpec,
  type Topology,
  type UpgradePath,
} from "../../runtime/topology.js";
import { UsageError } from "../../support/errors.js";
import { builtModule } from "../../support/package.js";
import { layZooKeeper, type Ensemble } from "../zookeeper/topology.js";
import { javaCommand, LOGGING_FILES, propertiesFile, type Properties } from "./java.js";
import { KAFKA } from "./program.js";

export interface KafkaSettings {
  /** Brokers; one by default. */
  nodes?: number;
  /** Nodes that are controllers and nothing else. */
  controllers?: number;
  /** How many of the brokers are controllers too. By default all, unless other nodes keep the metadata. */
  voters?: number;
  /** ZooKeeper nodes, which take the place of all controllers. Only Kafka 3 has them. */
  zooKeepers?: number;
  /** Server properties for every node. Those that place a node (its id, roles, listeners, folders) can't be changed. */
  config?: Properties;
  /** Feature levels below the release's own, such as `"transaction.version": 1`. Not with ZooKeeper. */
  features?: Record<string, number>;
  /** Each broker's zone, in order. Kafka is told of them, as `broker.rack`, only with `rackAware`. */
  zones?: string[];
  rackAware?: boolean;
  /** Lets `rollingUpgrade` take the brokers and controllers from one version to another. */
  upgrade?: UpgradePath;
  /** Gives every node a disk that can lose power. */
  ownDisks?: boolean;
}

/** A listener, and the port of the link that it advertises. */
export interface Listener {
  port: number;
  linkPort: number;
}

export interface KafkaNode {
  name: string;
  id: number;
  broker?: { client: Listener; peer: Listener; probePort: number };
  controller?: Listener;
}

export type KafkaBroker = KafkaNode & Required<Pick<KafkaNode, "broker">>;
export type Controller = KafkaNode & Required<Pick<KafkaNode, "controller">>;

export interface KafkaLayout extends Topology {
  /** Goes before every node's name. */
  prefix: string;
  brokers: KafkaBroker[];
  controllers: Controller[];
  zooKeeper?: Ensemble;
}

/** Every node resolves this name to a loopback address of its own, so each ordered pair of nodes has its own link. */
export const PEER_HOST = "peers.test";
const dialsAt = ({ id }: KafkaNode): string => `127.0.0.${10 + id}`;

/** Timers and sizes for a small, quick cluster. docs/kafka.md says why none of them changes a verdict. */
function smallAndQuick(brokers: number): Properties {
  const copies = String(Math.min(3, brokers));
  return {
    "offsets.topic.num.partitions": "1",
    "offsets.topic.replication.factor": copies,
    "transaction.state.log.num.partitions": "1",
    "transaction.state.log.replication.factor": copies,
    "transaction.state.log.min.isr": String(Math.min(2, brokers)),
    "broker.heartbeat.interval.ms": "300",
    // A lone broker has nobody to hand over to, so it keeps Kafka's own 9 s.
    ...(brokers > 1 && { "broker.session.timeout.ms": "4000" }),
    "controller.quorum.election.timeout.ms": "500",
    "initial.broker.registration.timeout.ms": "600000",
    "replica.fetch.backoff.ms": "200",
    "replica.fetch.wait.max.ms": "200",
    "auto.leader.rebalance.enable": "false",
    "group.initial.rebalance.delay.ms": "0",
    "group.min.session.timeout.ms": "1000",
    "log.initial.task.delay.ms": "0",
    "log.retention.check.interval.ms": "300",
    "log.cleaner.backoff.ms": "200",
    "log.cleaner.dedupe.buffer.size": "4194304",
    "num.network.threads": "1",
    "num.io.threads": "4",
  };
}

/** A ZooKeeper node, as the brokers reach it. */
interface ZooKeeperListener extends Listener {
  name: string;
}

function inKRaft({ id, broker, controller }: KafkaNode, controllers: Controller[]): Properties {
  return {
    "node.id": String(id),
    "process.roles": [broker && "broker", controller && "controller"].filter(Boolean).join(),
    "controller.listener.names": "CTL",
    "controller.quorum.voters": controllers
      .map((voter) => `${voter.id}@${PEER_HOST}:${voter.controller.linkPort}`)
      .join(),
    "metadata.log.dir": "data",
  };
}

const withZooKeeper = ({ id }: KafkaNode, members: ZooKeeperListener[]): Properties => ({
  "broker.id": String(id),
  "zookeeper.connect": members.map(({ linkPort }) => `${PEER_HOST}:${linkPort}`).join(),
  "zookeeper.connection.timeout.ms": "600000",
});

function placement({ broker, controller }: KafkaNode): Properties {
  const listeners = [
    ...(broker
      ? [
          { name: "CLIENT", port: broker.client.port, advertised: `${LOOPBACK}:${broker.client.linkPort}` },
          { name: "PEER", port: broker.peer.port, advertised: `${PEER_HOST}:${broker.peer.linkPort}` },
          { name: "PROBE", port: broker.probePort, advertised: `${LOOPBACK}:${broker.probePort}` },
        ]
      : []),
    ...(controller ? [{ name: "CTL", port: controller.port, advertised: `${PEER_HOST}:${controller.linkPort}` }] : []),
  ];
  return {
    listeners: listeners.map(({ name, port }) => `${name}://${LOOPBACK}:${port}`).join(),
    "advertised.listeners": listeners.map(({ name, advertised }) => `${name}://${advertised}`).join(),
    "listener.security.protocol.map": "CLIENT:PLAINTEXT,PEER:PLAINTEXT,PROBE:PLAINTEXT,CTL:PLAINTEXT",
    "inter.broker.listener.name": "PEER",
    "log.dirs": "data",
  };
}

const link = (from: KafkaNode, to: { name: string }, purpose: string, { port, linkPort }: Listener): LinkSpec => ({
  from: from.name,
  to: to.name,
  purpose,
  listenHost: dialsAt(from),
  listenPort: linkPort,
  targetPort: port,
});

const linksBetween = (from: KafkaNode, to: KafkaNode): LinkSpec[] => [
  ...(from.broker && to.broker ? [link(from, to, "peer", to.broker.peer)] : []),
  ...(to.controller ? [link(from, to, "controller", to.controller)] : []),
];

/** One cluster. Another with a different `prefix` can share its deployment. */
export function layKafka(settings: KafkaSettings, nextPort: NextPort, prefix = ""): KafkaLayout {
  const { nodes: brokerCount = 1, controllers: controllerCount = 0, zooKeepers = 0, config, ownDisks } = settings;
  const { voters = controllerCount + zooKeepers === 0 ? brokerCount : 0 } = settings;
  const features = Object.entries(settings.features ?? {}).map(([name, level]) => `--feature=${name}=${level}`);
  if (features.length > 0 && zooKeepers > 0) throw new UsageError("Kafka with ZooKeeper takes no features");
  const zones = zonesOf(brokerCount, settings.zones);
  const zoneOf = ({ id }: KafkaNode): string | undefined => zones[id - 1];
  const listener = (): Listener => ({ port: nextPort(), linkPort: nextPort() });
  const brokers = Array.from({ length: brokerCount }, (_, at): KafkaBroker => ({
    name: `${prefix}kafka-${at + 1}`,
    id: at + 1,
    broker: { client: listener(), peer: listener(), probePort: nextPort() },
    controller: at < voters ? listener() : undefined,
  }));
  const separate = Array.from({ length: controllerCount }, (_, at): Controller => ({
    name: `${prefix}controller-${at + 1}`,
    id: brokerCount + at + 1,
    controller: listener(),
  }));
  const all: KafkaNode[] = [...separate, ...brokers];
  const controllers = all.filter((node): node is Controller => node.controller !== undefined);
  const clusterId = createHash("sha256").update(prefix).digest().toString("base64url", 0, 16);
  const format = javaCommand("kafka.tools.StorageTool", [
    "format",
    `--cluster-id=${clusterId}`,
    "--config=server.properties",
    ...features,
  ]);
  const programs = programsOn(settings.upgrade, KAFKA);
  const zooKeeper =
    zooKeepers > 0
      ? layZooKeeper(
          { members: zooKeepers, program: programs.program, java: javaCommand, files: LOGGING_FILES, ownDisks },
          nextPort,
        )
      : undefined;
  const members = (zooKeeper?.members ?? []).map(({ name, clientPort }) => ({
    name,
    port: clientPort,
    linkPort: nextPort(),
  }));

  const specOf = (node: KafkaNode): NodeSpec => ({
    name: node.name,
    ...programs,
    files: {
      ...LOGGING_FILES,
      hosts: `${dialsAt(node)} ${PEER_HOST}\n${LOOPBACK} localhost ${hostname()}\n`,
      "server.properties": propertiesFile({
        ...smallAndQuick(brokerCount),
        ...config,
        ...(settings.rackAware && node.broker && { "broker.rack": zoneOf(node) ?? "" }),
        ...placement(node),
        ...(zooKeeper ? withZooKeeper(node, members) : inKRaft(node, controllers)),
      }),
    },
    ...(!zooKeeper && {
      prepare: [format],
      preparedAs: [`${node.name}, node ${node.id} of ${clusterId}`, ...features].join(" "),
    }),
    command: javaCommand("kafka.Kafka", ["server.properties"], ["-Djdk.net.hosts.file=hosts"]),
    probePorts: [node.broker?.probePort, node.controller?.port].filter((port) => port !== undefined),
    ownDisk: ownDisks,
    zone: zoneOf(node),
  });
  const clientLinks = brokers.map(({ name, broker: { client } }): LinkSpec => ({
    from: CLIENT,
    to: name,
    listenPort: client.linkPort,
    targetPort: client.port,
  }));
  return {
    prefix,
    brokers,
    controllers,
    zooKeeper,
    protocol: {
      module: builtModule("brokers/kafka/framing"),
      names: protocolAPIsById,
      writes: ["Produce"],
      transactionEnd: "EndTxn",
    },
    nodes: [...(zooKeeper?.nodes ?? []), ...all.map(specOf)],
    links: [
      ...clientLinks,
      ...all.flatMap((from) => all.flatMap((to) => linksBetween(from, to))),
      ...brokers.flatMap((from) => members.map((to) => link(from, to, "metadata", to))),
    ],
  };
}

/** The brokers as the application dials them, through its links. */
export const bootstrapServers = ({ brokers }: KafkaLayout): string[] =>
  brokers.map(({ broker }) => `${LOOPBACK}:${broker.client.linkPort}`);
