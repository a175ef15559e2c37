import { mkdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { messageOf, UsageError } from "../../support/errors.js";
import type { Progress } from "../../support/progress.js";
import { cacheFolder } from "./cache.js";
import { INSTALL_MICROMAMBA, installFromConda, micromamba } from "./conda.js";
import { debianEnv, hasApt, unpackFromDebian } from "./debian.js";
import { ensureEntry, findEntry, fingerprint, type Entry } from "./entry.js";
import { locateOnMachine, locateUnder, type Located } from "./locate.js";
import { onPath, type Env } from "./run.js";
import type { Tool } from "./tools.js";

export interface FoundTool extends Located {
  source: string;
  env: Env;
  /** Its folder in the cache, unless it is the machine's own. */
  home?: string;
}

interface Source {
  name: string;
  install(root: string): Promise<void>;
}

const MACHINE = "this machine";
const DEBIAN = "Debian's packages";

/** Where this machine could get the tool, best first. */
export function sourcesOf({ conda, debian }: Tool): Source[] {
  const sources: Source[] = [];
  if (process.platform !== "linux") return sources;
  if (conda && micromamba()) sources.push({ name: "conda-forge", install: (root) => installFromConda(root, conda) });
  if (hasApt()) sources.push({ name: DEBIAN, install: (root) => unpackFromDebian(root, debian) });
  return sources;
}

/** What the user can run when no source can supply the tool. */
export function adviceFor({ system }: Tool): string {
  if (process.platform !== "linux") return "Off Linux, servers run in containers: use --runtime docker";
  if (onPath("dnf")) return `Run: sudo dnf install ${system.dnf}`;
  if (system.apt) return `Run: sudo apt-get install ${system.apt}`;
  return `Run: ${INSTALL_MICROMAMBA}`;
}

const entryName = ({ name, fixedInPlace }: Tool): string =>
  fixedInPlace ? `${name}-${fingerprint(cacheFolder())}` : name;
const rootOf = (folder: string): string => join(folder, "root");

async function locateInEntry(tool: Tool, { folder, source }: Entry, env: Env): Promise<FoundTool | undefined> {
  const home = rootOf(folder);
  const ownEnv = source === DEBIAN ? await debianEnv(home) : {};
  const located = await locateUnder(home, tool, { ...ownEnv, ...env });
  return located && { ...located, source, env: ownEnv, home };
}

/** The machine's own if it is good enough, else the cache's. `env` is what it needs to run at all. */
export async function findTool(tool: Tool, env: Env = {}): Promise<FoundTool | undefined> {
  const own = await locateOnMachine(tool, env);
  if (own) return { ...own, source: MACHINE, env: {} };
  const entry = findEntry(entryName(tool));
  return entry && locateInEntry(tool, entry, env);
}

export async function provideTool(tool: Tool, progress: Progress, env: Env = {}): Promise<FoundTool> {
  const found = await findTool(tool, env);
  if (found) return found;
  const build = (folder: string) => installFromFirstSource(tool, folder, env);
  const entry = await ensureEntry({ name: entryName(tool), title: `Installing ${tool.title}`, build }, progress);
  const installed = await locateInEntry(tool, entry, env);
  if (installed) return installed;
  throw new Error(`${tool.title} in ${entry.folder} no longer runs. Run: brokerproof clean --cache`);
}

async function installFromFirstSource(tool: Tool, folder: string, env: Env): Promise<string> {
  const failures: string[] = [];
  for (const source of sourcesOf(tool)) {
    try {
      await source.install(rootOf(folder));
      if (await locateInEntry(tool, { folder, source: source.name }, env)) return source.name;
      failures.push(`${source.name}: what it has is another version, or doesn't run here`);
    } catch (error) {
      failures.push(`${source.name}: ${messageOf(error)}`);
    }
    await rm(folder, { recursive: true, force: true });
    await mkdir(folder);
  }
  const reason = failures.length > 0 ? "installing it failed" : "there is no micromamba or apt-get to get it with";
  throw new UsageError(
    [
      `${tool.title} ${tool.pinned ?? `${tool.minimum} or later`} is needed, and ${reason}.`,
      ...failures.map((failure) => `  ${failure.replaceAll("\n", "\n    ")}`),
      tool.pinned ? "Put that version on the PATH, or use --runtime docker" : adviceFor(tool),
    ].join("\n"),
  );
}
