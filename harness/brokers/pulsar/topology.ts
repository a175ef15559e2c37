import {
  CLIENT,
  LOOPBACK,
  zonesOf,
  type Command,
  type LinkSpec,
  type NextPort,
  type NodeSpec,
  type Topology,
} from "../../runtime/topology.js";
import { builtModule } from "../../support/package.js";
import { layZooKeeper, type Ensemble } from "../zookeeper/topology.js";
import { BOOKIE_DEFAULTS, BROKER_DEFAULTS, configFile, type Config } from "./config.js";
import { java, LOG_FILES } from "./java.js";
import { OFFLOADER_CONFIG, offloaderBuild } from "./offloader.js";
import { PULSAR } from "./program.js";

export interface PulsarSettings {
  /** 1 by default. With more, each runs auto-recovery. */
  bookies?: number;
  /** 1 by default. */
  brokers?: number;
  /** 1 by default. */
  zooKeepers?: number;
  /** For every broker's `broker.conf`. Addresses, ports and folders can't be set. */
  brokerConfig?: Config;
  /** For every bookie's `bookkeeper.conf`, likewise. */
  bookieConfig?: Config;
  /** Each bookie's zone, in order. Pulsar is told of them, as racks, only with `rackAware`. */
  zones?: string[];
  rackAware?: boolean;
  /** Gives every node a disk that can lose power. */
  ownDisks?: boolean;
  /** Gives the broker a remote tier in its own folder, so it suits a cluster with one broker. */
  offloader?: boolean;
}

export interface Bookie {
  name: string;
  /** The address of its link, by which ledgers name it. */
  id: string;
  /** What the brokers are told. */
  rack?: string;
  webPort: number;
}

export interface PulsarBroker {
  name: string;
  webPort: number;
  /** The listener that no fault touches, for probes and for the broker's own clients. */
  directPort: number;
  /** The port of each dialler's link. A client that enters by one is sent on to the owner's link for that dialler. */
  linkPorts: Record<string, number>;
}

/** What Pulsar calls a cluster: brokers and bookies, with their metadata under `/name` in ZooKeeper. */
export interface Region {
  name: string;
  bookies: Bookie[];
  brokers: PulsarBroker[];
  autoRecovery: boolean;
  /** Writes its metadata, once. */
  initialize: Command;
}

export interface PulsarLayout extends Topology {
  zooKeepers: Ensemble["members"];
  regions: [Region, ...Region[]];
}

export interface RegionPlan extends PulsarSettings {
  name: string;
  /** Ends its nodes' names, as in `broker-1-a`. */
  suffix?: string;
  /** Who has a link to each broker besides the application, such as another region. */
  diallers?: string[];
}

/** The dialler of the one link that brokers and other bookies share to reach a bookie. */
export const PEERS = "peers";

const address = (port: number): string => `${LOOPBACK}:${port}`;
export const serviceUrl = (ports: number[]): string => `pulsar://${ports.map(address).join()}`;
export const webUrl = (port: number): string => `http://${address(port)}`;

/** Adds one region's nodes and links to a topology. */
class RegionBuilder {
  constructor(
    private readonly plan: RegionPlan,
    private readonly topology: Topology,
    private readonly zooKeepers: Ensemble["members"],
    private readonly nextPort: NextPort,
  ) {}

  build(): Region {
    const { name, suffix = "", bookies: bookieCount = 1, brokers: brokerCount = 1, bookieConfig } = this.plan;
    const names = (role: string, length: number) => Array.from({ length }, (_, at) => `${role}-${at + 1}${suffix}`);
    const autoRecovery = String(bookieConfig?.autoRecoveryDaemonEnabled ?? bookieCount > 1) === "true";
    const zones = zonesOf(bookieCount, this.plan.zones);
    const bookies = names("bookie", bookieCount).map((node, at) => this.addBookie(node, at, zones[at], autoRecovery));
    const brokers = names("broker", brokerCount).map((node) => this.addBroker(node, Math.min(2, bookieCount)));
    const [first] = brokers;
    if (!first || bookies.length === 0) throw new Error("A Pulsar cluster needs a broker and a bookie");
    const store = `zk:${this.zooKeepers.map(({ clientPort }) => address(clientPort)).join()}/${name}`;
    const initialize = java(
      "org.apache.pulsar.PulsarClusterMetadataSetup",
      256,
      `--cluster=${name}`,
      `--metadata-store=${store}`,
      `--configuration-store=${store}`,
      `--web-service-url=${webUrl(first.webPort)}`,
      `--broker-service-url=${serviceUrl([first.directPort])}`,
      "--default-namespace-bundle-number=1",
      "--initial-num-transaction-coordinators=1",
    );
    return { name, bookies, brokers, autoRecovery, initialize };
  }

  private addBookie(name: string, at: number, zone: string | undefined, autoRecovery: boolean): Bookie {
    const [port, webPort] = [this.nextPort(), this.nextPort()];
    const rack = this.plan.rackAware ? zone : undefined;
    // BookKeeper looks a rack up by the host alone.
    const listenHost = rack === undefined ? LOOPBACK : `127.0.0.${11 + at}`;
    const id = `${listenHost}:${this.addLink({ from: PEERS, to: name, listenHost, targetPort: port })}`;
    const config = {
      ...BOOKIE_DEFAULTS,
      ...this.plan.bookieConfig,
      autoRecoveryDaemonEnabled: autoRecovery,
      metadataServiceUri: `zk+hierarchical://${this.metadataFor(name, ";")}/ledgers`,
      bookieId: id,
      bookieAddressResolverEnabled: false,
      bookiePort: port,
      advertisedAddress: LOOPBACK,
      listeningInterface: "lo",
      allowLoopback: true,
      journalDirectories: "data/journal",
      ledgerDirectories: "data/ledgers",
      httpServerEnabled: true,
      httpServerClass: "org.apache.bookkeeper.http.vertx.VertxHttpServer",
      httpServerHost: LOOPBACK,
      httpServerPort: webPort,
    };
    this.addNode({
      name,
      files: { "bookkeeper.conf": configFile(config) },
      command: java("org.apache.bookkeeper.server.Main", 256, "-c", "bookkeeper.conf"),
      probePorts: [webPort],
      zone,
    });
    return { name, id, rack, webPort };
  }

  private addBroker(name: string, copies: number): PulsarBroker {
    const [directPort, webPort] = [this.nextPort(), this.nextPort()];
    const listeners = [CLIENT, ...(this.plan.diallers ?? [])].map((from) => {
      const targetPort = this.nextPort();
      return { from, targetPort, listenPort: this.addLink({ from, to: name, targetPort }) };
    });
    const offloader = this.plan.offloader ? offloaderBuild() : undefined;
    const store = `zk:${this.metadataFor(name, ",")}`;
    const config = {
      ...BROKER_DEFAULTS,
      managedLedgerDefaultEnsembleSize: copies,
      managedLedgerDefaultWriteQuorum: copies,
      managedLedgerDefaultAckQuorum: copies,
      ...(this.plan.rackAware && { bookkeeperClientRackawarePolicyEnabled: true }),
      ...this.plan.brokerConfig,
      ...(offloader && OFFLOADER_CONFIG),
      clusterName: this.plan.name,
      metadataStoreUrl: store,
      configurationMetadataStoreUrl: store,
      bindAddress: LOOPBACK,
      advertisedAddress: LOOPBACK,
      brokerServicePort: directPort,
      webServicePort: webPort,
      internalListenerName: "direct",
      advertisedListeners: [{ from: "direct", listenPort: directPort }, ...listeners]
        .map(({ from, listenPort }) => `${from}:${serviceUrl([listenPort])}`)
        .join(),
      bindAddresses: listeners.map(({ from, targetPort }) => `${from}:${serviceUrl([targetPort])}`).join(),
      bookkeeper_bookieAddressResolverEnabled: false,
    };
    this.addNode({
      name,
      files: { "broker.conf": configFile(config), ...offloader?.files },
      prepare: offloader?.prepare,
      command: java("org.apache.pulsar.PulsarBrokerStarter", 512, "--broker-conf", "broker.conf"),
      probePorts: [webPort, directPort],
    });
    const linkPorts = Object.fromEntries(listeners.map(({ from, listenPort }) => [from, listenPort]));
    return { name, webPort, directPort, linkPorts };
  }

  /** Each node has a link of its own to each ZooKeeper. */
  private metadataFor(from: string, separator: string): string {
    const ports = this.zooKeepers.map(({ name, clientPort }) =>
      this.addLink({ from, to: name, targetPort: clientPort }),
    );
    return `${ports.map(address).join(separator)}/${this.plan.name}`;
  }

  private addLink(link: Omit<LinkSpec, "listenPort">): number {
    const listenPort = this.nextPort();
    this.topology.links.push({ ...link, listenPort });
    return listenPort;
  }

  private addNode(node: Omit<NodeSpec, "program">): void {
    const files = { ...LOG_FILES, ...node.files };
    this.topology.nodes.push({ ...node, program: PULSAR, files, ownDisk: this.plan.ownDisks });
  }
}

/** One or more regions that share a ZooKeeper and nothing else. */
export function layPulsar([first, ...others]: [RegionPlan, ...RegionPlan[]], nextPort: NextPort): PulsarLayout {
  const { members, nodes } = layZooKeeper(
    {
      members: first.zooKeepers,
      ownDisks: first.ownDisks,
      program: PULSAR,
      java: (main, args) => java(main, 256, ...args),
      files: LOG_FILES,
    },
    nextPort,
  );
  const topology: Topology = { nodes, links: [] };
  const build = (plan: RegionPlan) => new RegionBuilder(plan, topology, members, nextPort).build();
  const regions: PulsarLayout["regions"] = [build(first), ...others.map(build)];
  const protocol = {
    module: builtModule("brokers/pulsar/framing"),
    writes: ["SEND"],
    receipts: ["SEND_RECEIPT"],
    transactionEnd: "END_TXN",
  };
  return { ...topology, protocol, zooKeepers: members, regions };
}
