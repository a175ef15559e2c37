import { chosenInEnvironment } from "../runtime/choose.js";
import { releaseNumber } from "../settings/kinds.js";
import { layout, type ClusterConfig, type Scope, type WrittenSetting } from "../settings/model.js";
import { parseDemands, type DemandFlags } from "../settings/promises.js";
import { unknownTraffic } from "../settings/retention.js";
import { Values } from "../settings/values.js";
import { UsageError } from "../support/errors.js";
import { behaviourOf, rulesOf, scopesOf } from "./catalog.js";
import { clientPart, doubtsOfClient } from "./client.js";
import { combine, type Combined } from "./combine.js";
import { readRunning } from "./from.js";
import { flaggedVersion } from "./fork.js";
import { whyNotApplied } from "./not-applied.js";
import { readFiles } from "./readers/read-files.js";
import { resolve } from "./resolve.js";
import { replacedPolicies, underFiles } from "./running.js";
import { checkUpgrade, settleVersion } from "./version.js";

export interface ConfigFlags extends DemandFlags, Partial<Record<`${string}Version`, string>> {
  /** `key=value`, or `scope.key=value` where a key is in several scopes. */
  set?: readonly string[];
  /** `name=value`, for Compose's, Terraform's and Spring's variables. */
  var?: readonly string[];
  profile?: readonly string[];
  nodes?: number;
  cluster?: string;
  /** The library that sends: `NAME` or `NAME@VERSION`. */
  client?: string;
  /** The URL of a running cluster, which may hold a password. */
  from?: string;
  /** The client file that says how to log in to it. */
  fromConfig?: string;
}

/** One cluster of the files. */
export interface LoadedCluster {
  config: ClusterConfig;
  variant?: Combined["variant"];
  /** The same cluster with some settings changed. */
  changed: (changes: readonly WrittenSetting[]) => ClusterConfig;
}

function splitAssignment(flag: string, assignment: string): [string, string] {
  const at = assignment.indexOf("=");
  if (at < 1) throw new UsageError(`${flag} takes name=value`);
  return [assignment.slice(0, at).trim(), assignment.slice(at + 1)];
}

/**
 * A plain key is set wherever it is a behaviour of the servers, so that a topic's own value in a file can't hide it.
 * A topic that exists keeps its own, as it would when its broker changes.
 */
function overridesFor({ broker, parts }: Combined, assignment: string): WrittenSetting[] {
  const [name, value] = splitAssignment("--set", assignment);
  const scopes = scopesOf(broker);
  const judged = new Map(Object.entries(rulesOf(broker).judged ?? {}));
  const settable = (scope: Scope, key: string) =>
    behaviourOf(broker, scope, key) ?? (scope === "broker" ? judged.get(key) : undefined);
  const qualified = scopes.find(
    (scope) => name.startsWith(`${scope}.`) && settable(scope, name.slice(scope.length + 1)),
  );
  const key = qualified ? name.slice(qualified.length + 1) : name;
  const scope = qualified ?? scopes.find((candidate) => settable(candidate, key));
  if (!scope) return [];
  const kind = settable(scope, key)?.kind;
  if (kind?.read(value.trim()) === undefined) throw new UsageError(`--set ${key} must be ${kind?.expects ?? ""}`);
  const isInTopic =
    scope === "broker" &&
    !qualified &&
    parts.some(
      ({ entries, isRunning }) => !isRunning && entries.some((own) => own.scope === "topic" && own.key === key),
    );
  return [scope, ...(isInTopic ? ["topic" as const] : [])].map((own) => ({ scope: own, key, value, source: "--set" }));
}

function refuseSetting(broker: string, assignment: string): never {
  const [key, value] = splitAssignment("--set", assignment);
  const remark = whyNotApplied(broker, { scope: "broker", key, value, source: "--set" });
  throw new UsageError(`--set ${remark.key} can't be applied: ${remark.reason}`);
}

function choose(clusters: Combined[], wanted: string | undefined): Combined[] {
  if (wanted === undefined) return clusters;
  const named = clusters.filter(({ name }) => name === wanted);
  const chosen = named.length > 0 ? named : clusters.filter(({ aliases }) => aliases.includes(wanted));
  if (chosen.length > 0) return chosen;
  throw new UsageError(`There is no cluster ${wanted}. The files have: ${clusters.map(({ name }) => name).join(", ")}`);
}

/** Reads config files into the clusters that they describe. It starts nothing, and dials only for `from`. */
export async function loadClusters(paths: readonly string[], options: ConfigFlags = {}): Promise<LoadedCluster[]> {
  const demands = parseDemands(options);
  const { client } = options;
  const variables = new Map(options.var?.map((assignment) => splitAssignment("--var", assignment)));
  const parts = await readFiles(paths, { variables, profiles: options.profile ?? [] }).catch((error: unknown) => {
    throw error instanceof RangeError ? new UsageError(`Can't read ${paths.join(", ")}: nested too deeply`) : error;
  });
  const running = options.from === undefined ? [] : await readRunning(options.from, options.fromConfig);
  const clusters = choose(combine([...running, ...parts]), options.cluster).map((cluster) => ({
    ...cluster,
    parts: [...(client === undefined ? [] : [clientPart(cluster.broker, client)]), ...underFiles(cluster.parts)],
  }));
  const assignments = options.set ?? [];
  const unused = assignments.find((assignment) =>
    clusters.every((cluster) => overridesFor(cluster, assignment).length === 0),
  );
  if (unused !== undefined) refuseSetting(clusters[0]?.broker ?? "", unused);
  return clusters.map((cluster) => {
    const overrides = assignments.flatMap((assignment) => overridesFor(cluster, assignment));
    if (options.nodes !== undefined) overrides.push(layout("nodes", options.nodes, "--nodes"));
    const { broker } = cluster;
    const rules = rulesOf(broker);
    const [flagged, ambient] = [flaggedVersion(broker, options), chosenInEnvironment(broker)];
    if (flagged) overrides.push(flagged);
    else if (ambient && releaseNumber.read(ambient)) overrides.unshift(layout("version", ambient, "the environment"));
    // An image, or a tag that is no version, is run as it is.
    const runsImage = ambient !== undefined && !overrides.some(({ key }) => key === "version");
    const changed = (changes: readonly WrittenSetting[]) => {
      const resolved = resolve(cluster, [...overrides, ...changes]);
      return runsImage ? resolved : settleVersion(resolved);
    };
    const config = changed([]);
    config.untested.push(...replacedPolicies(cluster.parts, overrides), ...doubtsOfClient(config));
    config.unresolved.push(...unknownTraffic(rules.limits?.(new Values(config), demands) ?? [], demands));
    if (demands.promises.includes("transactions")) rules.checkTransactions?.(config);
    if (demands.upgradeTo !== undefined) checkUpgrade(config, demands.upgradeTo);
    return { config, variant: cluster.variant, changed };
  });
}
