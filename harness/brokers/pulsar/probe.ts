import type { Deployment } from "../../runtime/deployment.js";
import { LOOPBACK } from "../../runtime/topology.js";
import { ZooKeeperProbe } from "../zookeeper/probe.js";
import { allowing, request, type Answer, type Method } from "./http.js";
import type { Bookie, PulsarBroker, PulsarLayout, Region } from "./topology.js";

export interface LedgerMetadata {
  state: "OPEN" | "IN_RECOVERY" | "CLOSED";
  ensembleSize: number;
  writeQuorumSize: number;
  ackQuorumSize: number;
  lastEntryId: number;
  /** The bookies' names, from each entry on at which they changed. */
  ensembles: { firstEntry: number; bookies: string[] }[];
}

export const hasCopyOn = ({ ensembles }: LedgerMetadata, bookie: string): boolean =>
  ensembles.some(({ bookies }) => bookies.includes(bookie));

type RawMetadata = Omit<LedgerMetadata, "ensembles"> & { allEnsembles: Record<string, { id: string }[]> };

/** Direct questions to one region's brokers and bookies, and to ZooKeeper. */
export class PulsarProbe {
  readonly zooKeeper: ZooKeeperProbe;
  /** The nodes whose process exists but doesn't serve yet. */
  readonly starting = new Set<string>();

  constructor(
    readonly deployment: Deployment<PulsarLayout>,
    readonly region: Region,
  ) {
    this.zooKeeper = new ZooKeeperProbe(deployment, deployment.layout.zooKeepers);
  }

  /** Any broker will do, since it redirects to the one that is in charge. */
  call(method: Method, path: string, body?: unknown): Promise<Answer> {
    return this.askAny(this.region.brokers, method, path, body);
  }

  async get<T>(path: string): Promise<T> {
    return JSON.parse((await this.call("GET", path)).text) as T;
  }

  /** A broker's own time, rounded down to the second. In an engine's virtual machine it may lag ours. */
  async clockMs(): Promise<number> {
    return Date.parse((await this.call("GET", "/admin/v2/brokers/ready")).headers.get("date") ?? "");
  }

  async serves(node: Bookie | PulsarBroker): Promise<boolean> {
    await request(node.webPort, "GET", "id" in node ? "/api/v1/bookie/is_ready" : "/admin/v2/brokers/ready");
    return (await this.registered()).includes(node.name);
  }

  /** The writable bookies and the brokers that hold a session. A dead one stays here until its session expires. */
  async registered(): Promise<string[]> {
    const { name, bookies, brokers } = this.region;
    const paths = await this.zooKeeper.ephemeralPaths();
    return [
      ...bookies.filter(({ id }) => paths.includes(`/${name}/ledgers/available/${id}`)),
      ...brokers.filter(({ webPort }) => paths.includes(`/${name}/loadbalance/brokers/${LOOPBACK}:${webPort}`)),
    ].map((node) => node.name);
  }

  async liveBookies(): Promise<string[]> {
    const registered = await this.registered();
    return this.region.bookies.map(({ name }) => name).filter((name) => registered.includes(name));
  }

  /** From BookKeeper, since a broker goes on reporting an ensemble that has been replaced. Undefined once deleted. */
  async ledger(id: number): Promise<LedgerMetadata | undefined> {
    const answer = await this.askBookie<Record<string, RawMetadata>>(`ledger/metadata?ledger_id=${id}`).catch(
      async (error: unknown) => {
        // A bookie answers for a deleted ledger with the status that it gives to any failure.
        if ((await this.ledgerIds()).includes(id)) throw error;
      },
    );
    const metadata = answer?.[id];
    if (!metadata) return undefined;
    const nameOf = ({ id: bookieId }: { id: string }) =>
      this.region.bookies.find((bookie) => bookie.id === bookieId)?.name ?? bookieId;
    const ensembles = Object.entries(metadata.allEnsembles).map(([firstEntry, bookies]) => ({
      firstEntry: Number(firstEntry),
      bookies: bookies.map(nameOf),
    }));
    return { ...metadata, ensembles };
  }

  async ledgerIds(): Promise<number[]> {
    return Object.keys(await this.askBookie<object>("ledger/list/")).map(Number);
  }

  /** The bookie that looks for lost copies. */
  async auditor(): Promise<string | undefined> {
    const { bookies } = this.region;
    const { text } = await this.askAny(bookies, "GET", "/api/v1/autorecovery/who_is_auditor");
    return bookies.find(({ id }) => text.trim().endsWith(id))?.name;
  }

  /** The ledgers that the auditor has marked for auto-recovery. */
  async underReplicated(): Promise<number[]> {
    return (await this.askBookie<number[]>("autorecovery/list_under_replicated_ledger").catch(allowing(404))) ?? [];
  }

  /** Those of the ledgers that have a second copy to repair from, and a spare bookie to repair to. */
  async repairable(ids: number[]): Promise<LedgerMetadata[]> {
    const ledgers = await Promise.all(ids.map((id) => this.ledger(id)));
    return ledgers
      .filter((ledger) => ledger !== undefined)
      .filter(({ writeQuorumSize, ensembleSize }) => writeQuorumSize > 1 && ensembleSize < this.region.bookies.length);
  }

  /** No ledger that auto-recovery can repair has a copy on this bookie any more. */
  async hasReplaced(bookie: string): Promise<boolean> {
    return !(await this.repairable(await this.ledgerIds())).some((ledger) => hasCopyOn(ledger, bookie));
  }

  async isHealthy(): Promise<boolean> {
    const { bookies, brokers, autoRecovery } = this.region;
    const serving = await Promise.all([...bookies, ...brokers].map((node) => this.serves(node)));
    if (!serving.every(Boolean)) return false;
    return !autoRecovery || (await this.repairable(await this.underReplicated())).length === 0;
  }

  private isCutOff({ name }: Bookie | PulsarBroker): boolean {
    return this.deployment
      .links(({ from, to }) => from === name && this.zooKeeper.has(to))
      .every((link) => link.isImpaired);
  }

  private async askBookie<T>(path: string): Promise<T> {
    // The bookie would wait for it, and so would the probe.
    if (!this.zooKeeper.hasMajority) throw new Error("zookeeper is down");
    if (this.region.bookies.every((bookie) => this.isCutOff(bookie))) throw new Error("zookeeper is cut off");
    return JSON.parse((await this.askAny(this.region.bookies, "GET", `/api/v1/${path}`)).text) as T;
  }

  private async askAny(
    nodes: (Bookie | PulsarBroker)[],
    method: Method,
    path: string,
    body?: unknown,
  ): Promise<Answer> {
    // A node that can't reach ZooKeeper leaves the request hanging, so it comes last.
    for (const { name, webPort } of nodes.toSorted((a, b) => Number(this.isCutOff(a)) - Number(this.isCutOff(b)))) {
      const node = this.deployment.node(name);
      if (node.isRunning && !this.starting.has(name) && !(nodes.length > 1 && (await node.isPaused()))) {
        return request(webPort, method, path, body);
      }
    }
    throw new Error(`${nodes.map(({ name }) => name).join(", ")}: down`);
  }
}
