import { readFileSync } from "node:fs";
import { join } from "node:path";
import { PULSAR_CLIENT } from "../../clients/pulsar-client/install.js";
import type { Cluster } from "../../cluster/cluster.js";
import type { Deployment } from "../../runtime/deployment.js";
import { silently } from "../../support/progress.js";
import { condition } from "../../support/wait.js";
import { java } from "./java.js";
import { PulsarProbe } from "./probe.js";
import { PulsarTopic, type PulsarTopicSettings } from "./topic.js";
import type { Bookie, PulsarLayout } from "./topology.js";

const REJOIN_DEADLINE = { withinMs: 120_000 };

export class PulsarCluster implements Cluster<PulsarTopic, PulsarTopicSettings> {
  /** One for each region. */
  readonly probes: PulsarProbe[];
  /** The first region's, where topics are created. */
  readonly probe: PulsarProbe;
  /** Where the application's processes load pulsar-client from. */
  protected clientPath = "";

  constructor(readonly deployment: Deployment<PulsarLayout>) {
    const [first, ...others] = deployment.layout.regions;
    this.probe = new PulsarProbe(deployment, first);
    this.probes = [this.probe, ...others.map((region) => new PulsarProbe(deployment, region))];
  }

  async start(): Promise<this> {
    [this.clientPath] = await Promise.all([PULSAR_CLIENT.install(silently), this.startServers()]);
    // A bookie's cookie and ZooKeeper's first snapshot are never synced. In a real cluster they are long on disk.
    const onOwnDisks = this.deployment.nodes.filter(({ name, spec }) => spec.ownDisk && !name.startsWith("broker"));
    await Promise.all(onOwnDisks.map((node) => node.syncDisk()));
    return this;
  }

  createTopic(name: string, settings: PulsarTopicSettings = {}): Promise<PulsarTopic> {
    return new PulsarTopic(name, settings, { probe: this.probe, clientPath: this.clientPath }).create();
  }

  async startNode(name: string): Promise<void> {
    const { deployment } = this;
    if (this.probe.zooKeeper.has(name)) return this.probe.zooKeeper.startMember(name);
    const node = deployment.node(name);
    for (const probe of this.probes) {
      const server = [...probe.region.bookies, ...probe.region.brokers].find((each) => each.name === name);
      if (!server) continue;
      if (node.lastExit && "id" in server) {
        await probe.zooKeeper.untilServes();
        if (node.isBlank) await this.decommission(server, probe);
      } else if (node.lastExit) {
        // A bookie waits for its old session to expire; a broker exits if it finds one.
        const isGone = async () => !(await probe.registered()).includes(name);
        await deployment.until(condition(`the old session of ${name} has expired`, isGone), REJOIN_DEADLINE);
      }
      probe.starting.add(name);
      await deployment.startNode(name, () => probe.serves(server)).finally(() => probe.starting.delete(name));
    }
  }

  async isHealthy(): Promise<boolean> {
    return (await Promise.all([this.probe.zooKeeper, ...this.probes].map((probe) => probe.isHealthy()))).every(Boolean);
  }

  async versions(): Promise<Record<string, string>> {
    const client = JSON.parse(readFileSync(join(this.clientPath, "package.json"), "utf8")) as { version: string };
    return {
      pulsar: (await this.probe.call("GET", "/admin/v2/brokers/version")).text,
      zookeeper: await this.probe.zooKeeper.version(),
      "pulsar-client": client.version,
    };
  }

  close(): Promise<void> {
    return Promise.resolve();
  }

  protected async startServers(): Promise<void> {
    const { layout } = this.deployment;
    await this.probe.zooKeeper.start();
    // Not sooner: a connection made while ZooKeeper is still starting may never be answered.
    const zooKeeper = this.deployment.node(layout.zooKeepers[0].name);
    await Promise.all(layout.regions.map(({ initialize }) => zooKeeper.runToCompletion(initialize)));
    await Promise.all(layout.nodes.map(({ name }) => this.startNode(name)));
    for (const { id, rack } of this.probe.region.bookies) {
      if (rack !== undefined)
        await this.probe.call("POST", `/admin/v2/bookies/racks-info/${id}?group=default`, { rack });
    }
  }

  /**
   * What an operator does before a bookie may return empty. Were its cookie deleted at once, ledgers would go on
   * counting on copies that it no longer has, and nothing would repair them.
   */
  private async decommission({ name, id }: Bookie, probe: PulsarProbe): Promise<void> {
    const { region, zooKeeper } = probe;
    const isRepaired = () => probe.hasReplaced(name);
    if (region.autoRecovery && region.bookies.length > 2) {
      await this.deployment.until(condition(`auto-recovery has replaced ${name}`, isRepaired), REJOIN_DEADLINE);
    }
    const deleteCookie = ["-server", zooKeeper.directAddresses, "delete", `/${region.name}/ledgers/cookies/${id}`];
    await this.deployment.node(name).runToCompletion(java("org.apache.zookeeper.ZooKeeperMain", 128, ...deleteCookie));
  }
}
