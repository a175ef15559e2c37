import { readFile } from "node:fs/promises";
import type { Cluster } from "../../cluster/cluster.js";
import type { Deployment } from "../../runtime/deployment.js";
import { packageVersion } from "../../support/package.js";
import { condition } from "../../support/wait.js";
import type { ZooKeeperProbe } from "../zookeeper/probe.js";
import { isPassedOver, KafkaProbe } from "./probe.js";
import * as requests from "./requests.js";
import { KafkaTopic, type KafkaTopicSettings } from "./topic.js";
import type { KafkaLayout, KafkaNode } from "./topology.js";

const REJOIN_DEADLINE = { withinMs: 120_000 };

export class KafkaCluster implements Cluster<KafkaTopic, KafkaTopicSettings> {
  readonly probe: KafkaProbe;
  private topics: KafkaTopic[] = [];
  private version = "unknown";

  /** `layout` may be one of several in the deployment; `region` then goes before its partitions' names. */
  constructor(
    readonly deployment: Deployment,
    readonly layout: KafkaLayout,
    private readonly region?: string,
  ) {
    this.probe = new KafkaProbe(deployment, layout);
  }

  async start(): Promise<this> {
    const { nodes, brokers } = this.layout;
    await this.probe.zooKeeper?.start();
    await Promise.all(nodes.map(({ name }) => this.deployment.node(name).start()));
    await Promise.all(nodes.map(({ name }) => this.startNode(name)));
    await this.deployment.until(condition("the brokers know each other", () => this.isHealthy()));
    const logged = () => this.loggedVersion(brokers[0]?.name ?? "");
    this.version = await this.deployment.until(condition("Kafka has logged its version", logged));
    // ZooKeeper's first snapshot is never synced. In a real cluster it is long on disk.
    const onOwnDisks = (this.layout.zooKeeper?.nodes ?? []).filter(({ ownDisk }) => ownDisk);
    await Promise.all(onOwnDisks.map(({ name }) => this.deployment.node(name).syncDisk()));
    return this;
  }

  createTopic(name: string, settings: KafkaTopicSettings = {}): Promise<KafkaTopic> {
    const topic = new KafkaTopic(name, settings, this.probe, this.region);
    this.topics = [...this.topics.filter(({ isRemoved }) => !isRemoved), topic];
    return topic.create();
  }

  async startNode(name: string): Promise<void> {
    const { zooKeeper } = this.probe;
    if (zooKeeper?.has(name)) return zooKeeper.startMember(name);
    const node = [...this.layout.brokers, ...this.layout.controllers].find((candidate) => candidate.name === name);
    if (!node) throw new Error(`There is no Kafka node named ${name}`);
    return zooKeeper ? this.startWithZooKeeper(node, zooKeeper) : this.startInKRaft(node);
  }

  isHealthy(): Promise<boolean> {
    return this.probe.isHealthy();
  }

  versions(): Promise<Record<string, string>> {
    return Promise.resolve({ kafka: this.version, kafkajs: packageVersion("kafkajs") });
  }

  /** An earlier case may have taken the node's log, and with it the version that all nodes began on. */
  async versionOf(name: string): Promise<string> {
    return (await this.loggedVersion(name)) ?? this.version;
  }

  /** The probe's connections close by themselves. */
  close(): Promise<void> {
    return Promise.resolve();
  }

  /** No request gives a node's version, but it logs it as the last step of each start. */
  private async loggedVersion(name: string): Promise<string | undefined> {
    const log = await readFile(this.deployment.node(name).logPath, "utf8");
    return [...log.matchAll(/Kafka version: (\S+)\s/g)].at(-1)?.[1];
  }

  /** A broker exits if it finds its old session, and a supervisor would start it again until that has expired. */
  private async startWithZooKeeper({ id, name }: KafkaNode, zooKeeper: ZooKeeperProbe): Promise<void> {
    const node = this.deployment.node(name);
    const mayStart = async () => !node.lastExit || !(await zooKeeper.ephemeralPaths()).includes(`/brokers/ids/${id}`);
    await this.deployment.until(condition(`the old session of ${name} has expired`, mayStart), REJOIN_DEADLINE);
    await this.deployment.startNode(name, () => this.probe.ask(id, requests.apiVersions()));
  }

  /** A node can't serve without a majority of the controllers, so until they run this only starts it. */
  private async startInKRaft(node: KafkaNode): Promise<void> {
    const [{ name }, { controllers }] = [node, this.layout];
    const isRunning = (other: KafkaNode) => this.deployment.node(other.name).isRunning;
    const lacksQuorum = () => controllers.filter(isRunning).length <= controllers.length / 2;
    const { isBlank, lastExit } = this.deployment.node(name);
    const lostAllMetadata = isBlank && controllers.length === 1 && controllers[0] === node;
    await this.deployment.startNode(name, () => lacksQuorum() || this.probe.ask(node.id, requests.apiVersions()));
    // As an operator would, since its topics went with the only copy of the metadata.
    if (lostAllMetadata) {
      for (const topic of this.topics) if (!topic.isRemoved) await topic.create();
    } else if (isBlank && lastExit && node.broker) await this.restartIfPassedOver(node);
  }

  /**
   * A wiped broker may be unfenced before the controller knows of its new disk. It is then passed over as a leader, and
   * no election follows until it joins again.
   */
  private async restartIfPassedOver({ id, name }: KafkaNode): Promise<void> {
    const view = await this.probe.ask(id, requests.metadata([])).catch(() => undefined);
    if (!view || !isPassedOver(id, view)) return;
    await this.deployment.node(name).stopGracefully();
    await this.startNode(name);
  }
}
