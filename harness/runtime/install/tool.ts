import { join } from "node:path";
import { messageOf, UsageError } from "../../support/errors.js";
import type { Progress } from "../../support/progress.js";
import type { Installable, Installed } from "../program.js";
import { hasMicromamba, installFromConda } from "./conda.js";
import { debianEnv, hasApt, unpackFromDebian, type DebianPackages } from "./debian.js";
import { ensureEntry, findEntry, type CacheEntry } from "./entry.js";
import { locateOnMachine, locateUnder, type Located, type Wanted } from "./locate.js";
import { oncePerCache } from "./once.js";
import type { Env } from "./run.js";

/** A program that the machine may have, and that Debian's packages supply if it doesn't. */
export interface Tool extends Wanted {
  name: string;
  title: string;
  debian: DebianPackages;
  /** Taken in place of Debian's where there is micromamba, for a program whose version matters to a verdict. */
  conda?: string;
}

interface FoundTool extends Located {
  source: string;
  env: Env;
  home?: string;
}

const DEBIAN = "Debian's packages";

function sourceOf({ conda, debian }: Tool): { name: string; unpack(root: string): Promise<void> } | undefined {
  if (process.platform !== "linux") return undefined;
  if (conda && hasMicromamba()) return { name: "conda-forge", unpack: (root) => installFromConda(root, [conda]) };
  return hasApt() ? { name: DEBIAN, unpack: (root) => unpackFromDebian(root, debian) } : undefined;
}

const wantedInWords = ({ title, pinned, minimum }: Tool): string => `${title} ${pinned ?? `${minimum} or later`}`;

function adviceFor(tool: Tool): string {
  if (process.platform !== "linux") return "Off Linux, servers run in containers: use --runtime docker";
  const orMicromamba = tool.conda && !hasMicromamba() ? ", or micromamba," : "";
  return `Put ${wantedInWords(tool)}${orMicromamba} on the PATH, or use --runtime docker`;
}

async function locateInEntry(tool: Tool, { folder, source }: CacheEntry): Promise<FoundTool | undefined> {
  const home = join(folder, "root");
  const env = source === DEBIAN ? await debianEnv(home) : {};
  const located = await locateUnder(home, tool, env);
  return located && { ...located, source, env, home };
}

/** The machine's own if it is good enough, else the cache's. */
async function findTool(tool: Tool): Promise<FoundTool | undefined> {
  const own = await locateOnMachine(tool);
  if (own) return { ...own, source: "this machine", env: {} };
  const entry = findEntry(tool.name);
  return entry && locateInEntry(tool, entry);
}

async function installTool(tool: Tool, progress: Progress): Promise<FoundTool> {
  const refusal = (why: string) => new UsageError(`${wantedInWords(tool)} is needed, and ${why}\n${adviceFor(tool)}`);
  const build = async (folder: string) => {
    const source = sourceOf(tool);
    if (!source) throw refusal("there is no apt-get to get it with.");
    await source.unpack(join(folder, "root")).catch((error: unknown) => {
      throw refusal(`getting it from ${source.name} failed: ${messageOf(error)}`);
    });
    if (await locateInEntry(tool, { folder, source: source.name })) return source.name;
    throw refusal(`the one from ${source.name} is another version, or doesn't run here.`);
  };
  const entry = await ensureEntry({ name: tool.name, title: `Installing ${tool.title}`, build }, progress);
  const installed = await locateInEntry(tool, entry);
  if (installed) return installed;
  throw new Error(`${tool.title} in ${entry.folder} no longer runs. Run: brokerproof clean --cache`);
}

export const fromPackages = (tool: Tool): Installable => ({
  name: tool.name,
  title: tool.title,
  install: oncePerCache(async (progress): Promise<Installed> => {
    const { bin, env, home } = (await findTool(tool)) ?? (await installTool(tool, progress));
    return { executable: (name) => join(bin, name), env, home };
  }),
  async inspect() {
    const found = await findTool(tool);
    if (found) {
      const { version, source, bin } = found;
      return { state: "installed", version, source, path: join(bin, tool.executables[0]) };
    }
    const source = sourceOf(tool);
    // Debian has one version, which is unlikely to be the one.
    if (!source || (tool.pinned && source.name === DEBIAN)) return { state: "missing", how: adviceFor(tool) };
    return { state: "installable", how: `from ${source.name}` };
  },
});
