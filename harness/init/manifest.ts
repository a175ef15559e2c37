import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { foldersUpTo } from "../support/folders.js";
import { readJsonFile } from "../support/json.js";

const byName = z.record(z.string(), z.string()).default({});
const shape = z.object({ scripts: byName, dependencies: byName, devDependencies: byName });

const MANAGERS = [
  { name: "npm", lock: "package-lock.json", install: "npm ci" },
  { name: "pnpm", lock: "pnpm-lock.yaml", install: "corepack enable && pnpm install --frozen-lockfile" },
  { name: "yarn", lock: "yarn.lock", install: "corepack enable && yarn install --frozen-lockfile" },
];

/** The working folder's package.json, and how its packages are installed. */
export interface ProjectManifest extends z.infer<typeof shape> {
  manager: { name: string; install: string };
  /** Where the package gets brokerproof from, if it does. */
  source?: string;
}

export function readManifest(): ProjectManifest | undefined {
  if (!existsSync("package.json")) return undefined;
  const manifest = readJsonFile("package.json", "a package's manifest", shape);
  // A workspace's lock file is above its packages.
  const locked = foldersUpTo([".git"]).flatMap((folder) =>
    MANAGERS.filter(({ lock }) => existsSync(join(folder, lock))),
  );
  return {
    ...manifest,
    manager: locked[0] ?? { name: "npm", install: "npm install" },
    source: manifest.devDependencies.brokerproof ?? manifest.dependencies.brokerproof,
  };
}
