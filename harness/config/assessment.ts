import { brokerNamed } from "../brokers/index.js";
import { sendingWith } from "../brokers/library-sender.js";
import { nodesOf } from "../runtime/topology.js";
import type { Rig } from "../scenarios/rig.js";
import type { Scenario } from "../scenarios/scenario.js";
import { DEFAULT_SOURCE, type ClusterConfig, type Untested } from "../settings/model.js";
import { withOtherLosses, type Demands, type PromiseName } from "../settings/promises.js";
import { Values } from "../settings/values.js";
import type { Weakness } from "../settings/weakness.js";
import type { Zoning } from "../settings/zoning.js";
import { UsageError } from "../support/errors.js";
import { rulesOf } from "./catalog.js";
import { flagFor } from "./resolve.js";
import { weaknessesOf } from "./weaknesses.js";

const MOST_NODES = 16;
/** A rig sends with the Java client that comes with its broker, which needs no toolchain. */
const BROKERS_OWN = "java";

/** A config as it is put to the test: its rig, and what is left to hold against it once the accepted risks are out. */
export class Assessment {
  readonly rig: Rig;
  /** Without those that are accepted, by their setting or by every fault that could show them. */
  readonly weaknesses: Weakness[];
  readonly zoning: Zoning;
  private readonly allWeaknesses: Weakness[];
  private readonly untested: Untested[];

  constructor(
    readonly config: ClusterConfig,
    readonly demands: Demands,
  ) {
    this.zoning = rulesOf(config.broker).zoning(new Values(config));
    this.allWeaknesses = weaknessesOf(config, demands);
    this.untested = config.untested
      .map((setting) => ({ ...setting, promises: withOtherLosses(setting.promises) }))
      .filter(({ promises }) => promises.some((own) => demands.promises.includes(own)));
    const standing = this.allWeaknesses.filter(({ key }) => !this.isAccepted(key));
    const { broker, client = BROKERS_OWN } = config;
    const rig = brokerNamed(broker).rig(new Values(config), demands, standing);
    this.rig = client === BROKERS_OWN ? rig : sendingWith(rig, broker, client, new Values(config));
    if (nodesOf(this.rig.setup.cluster).length > MOST_NODES) {
      throw new UsageError(
        `With its replication settings kept, this cluster needs more than the limit of ${MOST_NODES} processes`,
      );
    }
    this.weaknesses = standing.flatMap((weakness) => {
      const promises = weakness.promises.filter((promise) => {
        const showing = this.rig.scenarios.filter((scenario) => canShow(scenario, weakness, promise));
        return showing.length === 0 || !showing.every(({ name }) => this.isAccepted(name));
      });
      return promises.length > 0 || weakness.promises.length === 0 ? [{ ...weakness, promises }] : [];
    });
  }

  /** The version to run, unless it is the runtime's own. */
  get version(): string | undefined {
    return new Values(this.config).text("layout", "version");
  }

  /** The weak settings that only accepted faults could show, as `key=value`. Accepting those faults takes their risk too. */
  get waivedSettings(): string[] {
    const threats = (weaknesses: readonly Weakness[], key: string) =>
      weaknesses.flatMap((own) => (own.key === key ? own.promises : [])).length;
    const waived = this.allWeaknesses.filter(
      ({ key }) => !this.isAccepted(key) && threats(this.allWeaknesses, key) > threats(this.weaknesses, key),
    );
    return [...new Set(waived.map(({ scope, key }) => `${key}=${new Values(this.config).text(scope, key) ?? ""}`))];
  }

  /** The demanded promises for which a scenario counts. An accepted setting takes out the faults that would show it. */
  judgedIn(scenario: Scenario): PromiseName[] {
    const accepted = this.allWeaknesses.filter(({ key }) => this.isAccepted(key));
    return this.demandedIn(scenario).filter(
      (promise) =>
        !this.isAccepted(scenario.name) && !accepted.some((weakness) => canShow(scenario, weakness, promise)),
    );
  }

  /** The faults that don't count for a promise, because of what is accepted. */
  waivedFor(promise: PromiseName): string[] {
    return this.rig.scenarios
      .filter((scenario) => scenario.threatens.includes(promise) && !this.judgedIn(scenario).includes(promise))
      .map(({ name }) => name);
  }

  /** Why no fault can put the promise to its test: the broker lacks what it is about, or the zones are unknown. */
  whyUnjudgeable(promise: PromiseName): string[] {
    return [
      ...[this.rig.untestable?.[promise] ?? []].flat(),
      ...(promise === "zone-loss" && this.zoning.doubt ? [this.zoning.doubt] : []),
    ];
  }

  /** Why the promise can't pass, even if it holds through every fault. */
  doubtsAbout(promise: PromiseName): string[] {
    const { broker, unread } = this.config;
    const bears = ({ promises }: { promises: readonly PromiseName[] }) => promises.includes(promise);
    return [
      ...this.whyUnjudgeable(promise),
      ...(promise === "upgrade" ? this.upgradeDoubts : []),
      ...unread.map(({ key, source, reason }) => `${key} at ${source} could change it, and ${reason}`),
      ...this.untested
        .filter((setting) => bears(setting) && !this.isAccepted(setting.key))
        .map(({ key, source, reason }) => `${key} at ${source} can't be tested, and ${reason} (--accept ${key})`),
      ...this.weaknesses.filter(bears).map((weakness) => {
        const { key, to, reason } = weakness;
        return `no fault showed it, but with this ${key} ${reason} (${flagFor(broker, weakness, to)}, or --accept ${key})`;
      }),
    ];
  }

  /** The faults that `--accept` can name. */
  get riskyFaults(): string[] {
    return this.rig.scenarios.filter((scenario) => this.demandedIn(scenario).length > 0).map(({ name }) => name);
  }

  /** The settings that `--accept` can name. */
  get riskySettings(): string[] {
    const threats = [...this.allWeaknesses, ...this.untested].filter(({ promises }) => promises.length > 0);
    return [...threats, ...this.unmetByUpgrade].map(({ key }) => key);
  }

  /** The servers' settings that the new version never reads here. It may refuse any of them, and then no node starts. */
  private get unmetByUpgrade(): ClusterConfig["withheld"] {
    const { config, demands, rig } = this;
    if (demands.upgradeTo === undefined || rig.untestable?.upgrade) return [];
    const replaced = config.settings.filter(
      ({ scope, key, source }) => scope === "broker" && source !== DEFAULT_SOURCE && rig.replaced?.includes(key),
    );
    return [...config.withheld, ...replaced];
  }

  private get upgradeDoubts(): string[] {
    const unmet = this.unmetByUpgrade.filter(({ key }) => !this.isAccepted(key));
    if (unmet.length === 0) return [];
    const named = unmet.map(({ key, source }) => `${key} at ${source}`).join(", ");
    const flag = `--accept ${unmet.map(({ key }) => key).join()}`;
    return [
      `${this.demands.upgradeTo ?? ""} may refuse a setting that the test cluster isn't given: ${named}. Check each against that version (${flag})`,
    ];
  }

  private demandedIn(scenario: Scenario): PromiseName[] {
    return scenario.threatens.filter((promise) => this.demands.promises.includes(promise));
  }

  private isAccepted(name: string): boolean {
    return this.demands.accepted.includes(name);
  }
}

/** A misspelt name, or one that is left over from an older config, would hide nothing yet seem to. */
export function refuseIdleAcceptance({ accepted }: Demands, risks: readonly string[]): void {
  const idle = accepted.find((name) => !risks.includes(name));
  if (idle === undefined) return;
  const choices = risks.length > 0 ? `Choose from: ${[...new Set(risks)].join(", ")}` : "There is none to accept";
  throw new UsageError(`--accept ${idle}: that is no risk of this config and these promises. ${choices}`);
}

export const canShow = (
  scenario: Pick<Scenario, "name" | "threatens">,
  weakness: Weakness,
  promise: PromiseName,
): boolean =>
  weakness.faults.includes(scenario.name) &&
  weakness.promises.includes(promise) &&
  scenario.threatens.includes(promise);
