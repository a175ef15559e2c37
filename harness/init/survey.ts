import { basename } from "node:path";
import { BROKER_NAMES } from "../brokers/index.js";
import { findBrokerFiles, type BrokerFiles } from "./broker-files.js";
import { contentOf, projectFiles } from "./files.js";
import type { ProjectManifest } from "./manifest.js";

const DEPENDENCY_LIST = /^(requirements.*\.txt|pyproject\.toml|Pipfile|go\.mod|pom\.xml|build\.gradle(\.kts)?)$/;
/** The libraries that don't have their broker's name in their own. */
const ALSO_NAMED: Partial<Record<string, RegExp>> = { kafka: /sarama|franz-go/, redis: /jedis|lettuce|valkey/ };

/** What a project's files say of it. */
export interface Survey {
  brokerFiles?: BrokerFiles;
  /** The brokers that it has a client library for. */
  clientsOf: string[];
  /** Starts its service. */
  command?: string[];
  /** SQL files that create tables. */
  schemas: string[];
}

async function brokersWithClients(paths: readonly string[], manifest?: ProjectManifest): Promise<string[]> {
  const lists = await Promise.all(paths.filter((path) => DEPENDENCY_LIST.test(path)).map(contentOf));
  const text = [...Object.keys(manifest?.dependencies ?? {}), ...lists].join("\n").toLowerCase();
  return BROKER_NAMES.filter((broker) => text.includes(broker) || ALSO_NAMED[broker]?.test(text));
}

async function schemasIn(paths: readonly string[]): Promise<string[]> {
  const schemas = [];
  for (const path of paths.filter((own) => own.endsWith(".sql"))) {
    if (/\bcreate\s+table\b/i.test(await contentOf(path))) schemas.push(path);
  }
  const named = schemas.filter((path) => /^(schema|structure)\.sql$/.test(basename(path)));
  return named.length > 0 ? named : schemas;
}

/** It only reads: it starts nothing and dials nothing. */
export async function surveyProject(manifest?: ProjectManifest): Promise<Survey> {
  const paths = projectFiles();
  const clientsOf = await brokersWithClients(paths, manifest);
  return {
    brokerFiles: await findBrokerFiles(paths, [...clientsOf, ...BROKER_NAMES]),
    clientsOf,
    command: manifest?.scripts.start ? [manifest.manager.name, "start"] : undefined,
    schemas: await schemasIn(paths),
  };
}
