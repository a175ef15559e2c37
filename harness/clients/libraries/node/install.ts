import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { ensureEntry, findEntry } from "../../../runtime/install/entry.js";
import { oncePerCache } from "../../../runtime/install/once.js";
import { onPath, run } from "../../../runtime/install/run.js";
import type { Installable } from "../../../runtime/program.js";
import { messageOf, UsageError } from "../../../support/errors.js";
import { builtModule } from "../../../support/package.js";
import type { DriverProgram } from "../../protocol.js";

const FLAGS = ["--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error", "--global=false", "--dry-run=false"];

const packages = new Map<string, Installable<string>>();

/** Installing gives the path of the package, which has a folder of its own in the cache. */
export function npmPackage(packageName: string, version: string): Installable<string> {
  const title = `${packageName} ${version}`;
  const name = `npm-${packageName.replace("@", "").replace("/", "-")}-${version}-${process.platform}-${process.arch}`;
  const pathIn = (folder: string) => join(folder, "node_modules", packageName);

  async function build(folder: string): Promise<string> {
    const manifest = { private: true, dependencies: { [packageName]: version } };
    await writeFile(join(folder, "package.json"), JSON.stringify(manifest));
    await run("npm", ["install", "--prefix", folder, ...FLAGS], { cwd: folder }).catch((error: unknown) => {
      const why = messageOf(error);
      throw new UsageError(why.includes("ETARGET") ? `npm has no ${title}.` : `Can't install ${title}: ${why}`);
    });
    // npm takes 2.2 for a range.
    const got = JSON.parse(await readFile(join(pathIn(folder), "package.json"), "utf8")) as { version: string };
    if (got.version !== version) throw new UsageError(`npm has no ${title}. Give a whole version, as ${got.version}.`);
    return "npm";
  }

  const installable: Installable<string> = packages.get(name) ?? {
    name,
    title,
    install: oncePerCache(async (progress) => {
      const { folder } = await ensureEntry({ name, title: `Installing ${title}`, build }, progress);
      return pathIn(folder);
    }),
    inspect() {
      const entry = findEntry(name);
      if (entry) return Promise.resolve({ state: "installed", version, source: "npm", path: pathIn(entry.folder) });
      return Promise.resolve(
        onPath("npm")
          ? { state: "installable", how: "from npm" }
          : { state: "missing", how: "Put npm on the PATH, as with: apt-get install npm" },
      );
    },
  };
  packages.set(name, installable);
  return installable;
}

/** A module of `drivers/` on an installed library. It runs on our own Node, unless a package supplies another. */
export const nodeLibraryDriver = (
  module: string,
  library: Installable<string>,
  node?: Installable<string>,
): Installable<DriverProgram> => ({
  ...library,
  runsOn: node,
  async install(progress) {
    const executable = node ? join(await node.install(progress), "bin", "node") : process.execPath;
    const modules = ["node-driver-process", `libraries/node/drivers/${module}`].map((path) => `clients/${path}`);
    return { command: [executable, ...modules.map(builtModule), await library.install(progress)] };
  },
});
