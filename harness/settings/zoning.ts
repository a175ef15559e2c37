import { groupBy } from "../support/lists.js";
import type { Scope } from "./model.js";
import type { Values } from "./values.js";
import { when, type Weakness } from "./weakness.js";

/** How a broker keeps an event and its metadata. */
export interface Keeping {
  copies: number;
  /** The fewest copies that an acknowledged event may have, and the change that makes them this many. */
  acknowledgedBy: number;
  toAcknowledgeBy(copies: number): [Scope, string, number];
  /** Over how many zones it spreads the copies once it is told of racks. Left out where it has no racks. */
  spreadsOver?: number;
  /** The nodes that elect: the setting that gives their zones, and how many must be left, if more than a majority. */
  metadata: { what: string; key: "zones" | "metadata-zones"; count: number; quorum?: number };
}

const inThreeZones = (nodes: number): string => Array.from({ length: nodes }, (_, at) => "abc"[at % 3]).join();

/** What a config says about zones, and what follows for the loss of one. */
export class Zoning {
  /** The nodes in each zone, the largest first. Undefined unless every node's zone is known. */
  private readonly sizes: number[] | undefined;
  private readonly rackAware: string | undefined;

  constructor(
    private readonly values: Values,
    private readonly keeping: Keeping,
  ) {
    this.sizes = this.sizesOf("zones", values.nodes);
    this.rackAware = values.text("layout", "rack-aware");
  }

  /** The most of an event's copies that the broker may put there. What is unknown counts at its best, and is a doubt. */
  get copiesInOneZone(): number {
    return this.crowding(this.rackAware !== "false");
  }

  get sharesZones(): boolean {
    return (this.sizes?.[0] ?? 1) > 1;
  }

  /** What must be known before `zone-loss` can pass. */
  get doubt(): string | undefined {
    const { what, key, count } = this.keeping.metadata;
    const needsOwn = key !== "zones" || this.values.find("layout", "metadata-zones") !== undefined;
    const give = (setting: string, nodes: number, whose: string) =>
      `nothing gives a zone for each of the ${nodes} ${whose} (--set ${setting}=${inThreeZones(nodes)})`;
    const doubts = [
      !this.sizes && give("zones", this.values.nodes, "nodes that store events"),
      needsOwn && count > 0 && !this.sizesOf("metadata-zones", count) && give("metadata-zones", count, what),
      this.rackAware === undefined &&
        this.needsRacks &&
        "nothing says that each node's rack is its zone (--set rack-aware=true)",
    ];
    return doubts.filter(Boolean).join("; ") || undefined;
  }

  get weaknesses(): Weakness[] {
    const { keeping, values } = this;
    const crowded = this.crowding(true);
    const shown = (holds: boolean, change: [Scope, string, string | number | boolean], reason: string) =>
      when(holds, "zone-loss", change, reason, ["zone-loss"]);
    return [
      ...shown(this.isOneZone, ["layout", "zones", inThreeZones(values.nodes)], "every copy is in one zone"),
      ...shown(
        this.rackAware === "false" && this.needsRacks,
        ["layout", "rack-aware", true],
        "the broker doesn't know the zones, and may put an event's copies in one",
      ),
      ...shown(
        crowded > 1 && crowded < keeping.copies && crowded >= keeping.acknowledgedBy,
        keeping.toAcknowledgeBy(crowded + 1),
        "the copies in one zone are enough for an acknowledgement",
      ),
      ...(keeping.metadata.key === "zones" && !this.isOneZone ? this.quorumWeakness("zones") : []),
      // It counts even where the other nodes' zones would have done.
      ...this.quorumWeakness("metadata-zones"),
    ];
  }

  get notes(): string[] {
    const { copies } = this.keeping;
    const zones = this.values.find("layout", "zones");
    if (!this.sizes || !zones) return [];
    return [
      `The zones are ${zones.value} (${zones.because ?? zones.source}). zone-loss destroys ${this.copiesInOneZone} of ${copies} copies, the most that the broker may put in one. It doesn't cover copies that were placed by hand, or before the racks were set.`,
    ];
  }

  /** Of a log with this many copies, the most that may be in one zone. Racks count only where they are known. */
  mostInOneZone(copies: number): number {
    return this.crowding(this.rackAware === "true", copies);
  }

  get isOneZone(): boolean {
    return this.sizes?.length === 1;
  }

  private quorumWeakness(key: Keeping["metadata"]["key"]): Weakness[] {
    const { what, count, quorum = 0 } = this.keeping.metadata;
    const [largest] = this.sizesOf(key, count) ?? [];
    return when(
      largest !== undefined && (largest >= count / 2 || count - largest < quorum),
      "zone-loss",
      ["layout", key, inThreeZones(count)],
      `too few of the ${what} are outside one zone to carry on without it`,
    );
  }

  /** Without racks one zone could acknowledge alone, and they would put fewer copies there. */
  private get needsRacks(): boolean {
    return this.crowding(false) > this.crowding(true) && this.crowding(false) >= this.keeping.acknowledgedBy;
  }

  private crowding(knowsRacks: boolean, copies = this.keeping.copies): number {
    const { spreadsOver = 1 } = this.keeping;
    const { sizes = [1] } = this;
    const spread = knowsRacks ? Math.min(spreadsOver, sizes.length, copies) : 1;
    return Math.min(sizes[0] ?? 1, copies - spread + 1);
  }

  private sizesOf(key: string, nodes: number): number[] | undefined {
    const zones = this.values.text("layout", key)?.split(",");
    if (zones?.length !== nodes) return undefined;
    return groupBy(zones, (zone) => zone)
      .map(({ length }) => length)
      .sort((one, other) => other - one);
  }
}
