import { basename, dirname } from "node:path";
import { loadClusters } from "../config/load.js";
import { readFiles } from "../config/readers/read-files.js";
import { DEFAULT_SOURCE } from "../settings/model.js";
import { uniqueBy } from "../support/lists.js";
import { someOf } from "../support/words.js";
import { unlessRefused } from "./files.js";

const MAY_BE_CONFIG = /\.(properties|conf|ya?ml|tf)$/;
const COMPOSE = /compose[^/]*\.ya?ml$/;
/** Each describes only a part of the cluster of the server's file beside it. */
const COMPANION = /^(sentinel|bookkeeper)\.conf$/;

/** What `validate` would read. */
export interface BrokerFiles {
  broker: string;
  files: string[];
  /** Those that it could read too, but that may be for another cluster or application. */
  others: string[];
  /** Clients' files of which the user must choose, since they may be those of different applications. */
  rivalClients: string[];
  /** Some file configures a producer. */
  hasProducer: boolean;
  /** What the files leave open, and the flag that says it. */
  gaps: { reason: string; flag: string }[];
}

interface Candidate {
  path: string;
  broker: string;
  isClients: boolean;
  /** Those for which it sets something. */
  scopes: string[];
}

async function candidate(path: string): Promise<Candidate[]> {
  const parts = (await unlessRefused(() => readFiles([path], { variables: new Map(), profiles: [] }))) ?? [];
  return uniqueBy(parts, ({ broker }) => broker).map(({ broker }) => ({
    path,
    broker,
    isClients: parts.every(
      ({ broker: own, name, entries }) =>
        own !== broker || (!name && entries.every(({ scope }) => scope === "producer" || scope === "consumer")),
    ),
    scopes: parts
      .filter((part) => part.broker === broker)
      .flatMap(({ entries }) => entries.filter(({ source }) => source !== DEFAULT_SOURCE).map(({ scope }) => scope)),
  }));
}

/** A producer's file and a consumer's describe one application. Two for the same side may not. */
const rivalsAmong = (clients: readonly Candidate[]): Candidate[] =>
  clients.filter((one) =>
    clients.some((other) => other !== one && other.scopes.some((scope) => one.scopes.includes(scope))),
  );

async function gapsIn(files: string[]): Promise<BrokerFiles["gaps"] | undefined> {
  const clusters = await unlessRefused(() => loadClusters(files));
  if (!clusters) return undefined;
  const names = [...new Set(clusters.map(({ config, variant }) => (variant?.of ?? config).name))];
  const several = { reason: `the files have several clusters: ${someOf(names)}`, flag: "--cluster NAME" };
  const unresolved = clusters.flatMap(({ config }) => config.unresolved);
  return names.length > 1 ? [several] : uniqueBy(unresolved, ({ key }) => key);
}

/** Prefers the files of `brokers`, in that order, and then any others to Compose's, which are often for a laptop. */
export async function findBrokerFiles(
  paths: readonly string[],
  brokers: readonly string[],
): Promise<BrokerFiles | undefined> {
  const candidates: Candidate[] = [];
  for (const path of paths.filter((own) => MAY_BE_CONFIG.test(own))) candidates.push(...(await candidate(path)));
  const rankOf = ({ path, broker }: Candidate) =>
    4 * brokers.indexOf(broker) + 2 * Number(COMPANION.test(basename(path))) + Number(COMPOSE.test(path));
  for (const server of candidates.filter(({ isClients }) => !isClients).sort((a, b) => rankOf(a) - rankOf(b))) {
    const rest = candidates.filter(({ path, broker }) => broker === server.broker && path !== server.path);
    const companions = rest.filter(
      ({ path }) =>
        server.path.endsWith(".conf") && COMPANION.test(basename(path)) && dirname(path) === dirname(server.path),
    );
    const clients = rest.filter(({ isClients }) => isClients);
    const rivalClients = rivalsAmong(clients).map(({ path }) => path);
    const files = [server, ...companions, ...clients].flatMap(({ path }) => (rivalClients.includes(path) ? [] : path));
    const others = [...new Set(candidates.map(({ path }) => path))].filter((path) => !files.includes(path));
    const gaps = await gapsIn(files);
    const hasProducer = [server, ...clients].some(({ scopes }) => scopes.includes("producer"));
    if (gaps) return { broker: server.broker, files, others, rivalClients, hasProducer, gaps };
  }
  return undefined;
}
