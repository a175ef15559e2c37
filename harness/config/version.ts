import { brokerNamed } from "../brokers/index.js";
import { compareVersions, isAtLeast } from "../runtime/install/versions.js";
import { DEFAULT_SOURCE, findSetting, layout, type ClusterConfig, type Part } from "../settings/model.js";
import { UsageError } from "../support/errors.js";
import { rulesOf } from "./catalog.js";
import { forkIn } from "./fork.js";

/** Confluent Platform 8.1 is built from Kafka 4.1. */
const CONFLUENT_IS_AHEAD_BY = 4;

function releaseLine(version: string): string {
  const [major = 0, minor = 0] = version.match(/\d+/g)?.map(Number) ?? [];
  return `${major - (version.startsWith("Confluent") ? CONFLUENT_IS_AHEAD_BY : 0)}.${minor}`;
}

/** The version that the files name, without a tag's suffix. A fork may be named with none. */
export const versionIn = (parts: readonly Part[]): string | undefined =>
  [/^(Confluent |Valkey )?\d+(\.\d+)*/, /^Valkey/]
    .flatMap((pattern) => parts.map(({ version = "" }) => pattern.exec(version)?.[0]))
    .find(Boolean);

export function nearestRelease(broker: string, version: string): string {
  const fork = forkIn(broker, version);
  const known = fork?.lines.map((line) => `${fork.program.title} ${line}`) ?? rulesOf(broker).releases.known;
  return known.find((release) => isAtLeast(releaseLine(release), releaseLine(version))) ?? known.at(-1) ?? version;
}

export function versionFlag(broker: string, version: string): string {
  const fork = forkIn(broker, version);
  return `--${fork?.program.name ?? broker}-version ${fork?.number ?? version}`;
}

export const versionInWords = (broker: string, version: string): string =>
  /^\d/.test(version) ? `${brokerNamed(broker).title} ${version}` : version;

/** The release to install for a version as people write it, or why there is none. A flag may try an old one. */
function releaseFor(broker: string, version: string, isChosen: boolean): { release: string } | { obstacle: string } {
  const { oldest, installsLines } = rulesOf(broker).releases;
  const fork = forkIn(broker, version);
  if (fork) return { release: fork.number ? version : `${version} ${fork.lines.at(-1) ?? ""}` };
  if (!/^\d/.test(version)) return { obstacle: `brokerproof runs only ${brokerNamed(broker).title} itself` };
  if (!isChosen && compareVersions(releaseLine(version), oldest) < 0) {
    return { obstacle: `brokerproof runs ${brokerNamed(broker).title} from ${oldest} on` };
  }
  const parts = version.split(".");
  if (installsLines || parts.length > 2) return { release: parts.slice(0, 3).join(".") };
  // A tag such as 4.1 follows its line's newest release.
  const release = rulesOf(broker).releases.known.find((known) => parts.length === 2 && known.startsWith(`${version}.`));
  return release ? { release } : { obstacle: "that names no one release" };
}

const namedBy = ({ isVersionRunning }: ClusterConfig): string => (isVersionRunning ? "the cluster" : "the files");

/** Settles the version that runs: a flag's, or else the files'. */
export function settleVersion(config: ClusterConfig): ClusterConfig {
  const { broker } = config;
  if (config.unresolved.some(({ key }) => key === "version")) return config;
  const chosen = findSetting(config.settings, "layout", "version");
  const [version, source] = [chosen?.value ?? config.version, chosen?.source ?? namedBy(config)];
  const settings = config.settings.filter((setting) => setting !== chosen);
  const unresolved = (reason: string, flag: string): ClusterConfig => ({
    ...config,
    settings,
    unresolved: [...config.unresolved, { key: "version", source: version ? source : DEFAULT_SOURCE, reason, flag }],
  });
  if (version === undefined) {
    const reason = `the files don't say which ${brokerNamed(broker).title} runs, and one version loses events that another keeps`;
    return rulesOf(broker).releases.decidesVerdict ? unresolved(reason, versionFlag(broker, "VERSION")) : config;
  }
  const found = releaseFor(broker, version, chosen !== undefined);
  if ("obstacle" in found) {
    const reason = `${versionInWords(broker, version)}, from ${source}, can't be had, since ${found.obstacle}`;
    return unresolved(reason, `the nearest, ${versionFlag(broker, nearestRelease(broker, version))}`);
  }
  const because = /\d/.test(version) ? undefined : `they name ${version} and no version of it`;
  return { ...config, settings: [layout("version", found.release, source, because), ...settings] };
}

/** Where no version is settled, only the runtime knows whether this one is later. */
export function checkUpgrade(config: ClusterConfig, to: string): void {
  const from = findSetting(config.settings, "layout", "version")?.value;
  if (from !== undefined && isAtLeast(from.replace(/^\D+/, ""), to)) {
    throw new UsageError(
      `--require upgrade=${to}: that is not later than ${versionInWords(config.broker, from)}, which runs first`,
    );
  }
  rulesOf(config.broker).checkUpgrade?.(config, to);
}

/** For the error of an install: if it is one of these versions that can't be had, it gains the nearest. */
export const namingNearest =
  (versions: Partial<Record<string, string>>) =>
  (error: unknown): never => {
    for (const [broker, version] of Object.entries(versions)) {
      if (!(error instanceof UsageError) || version === undefined) continue;
      const [name, nearest] = [versionInWords(broker, version), nearestRelease(broker, version)];
      const image = name.toLowerCase().replace(" ", ":");
      if (nearest === version || ![name, image].some((own) => error.message.includes(own))) continue;
      throw new UsageError(
        `${error.message}\n${name} can't be had here. The nearest is ${versionFlag(broker, nearest)}`,
      );
    }
    throw error;
  };
