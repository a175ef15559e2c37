import { readdirSync, readFileSync } from "node:fs";
import { cp, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { ensureEntry, findEntry, fingerprint } from "../../../runtime/install/entry.js";
import { GO_BUILD_ENV, goFrom } from "../../../runtime/install/go.js";
import { locateOnMachine } from "../../../runtime/install/locate.js";
import { oncePerCache } from "../../../runtime/install/once.js";
import { run } from "../../../runtime/install/run.js";
import type { Installable } from "../../../runtime/program.js";
import { messageOf, UsageError } from "../../../support/errors.js";
import { packagePath } from "../../../support/package.js";
import type { DriverProgram } from "../../protocol.js";
import type { Library } from "../library.js";
import { oncePerVersion } from "../per-version.js";

interface GoModule {
  /** Its driver's folder in fixtures/drivers/go. */
  name: string;
  path: string;
  /** What the pinned version's go.mod asks for. */
  minimumGo: string;
}

const SHARED = "protocol";
const EXECUTABLE = "driver";
const GO_MOD = "module driver\n\ngo 1.23\n";

const sourceFolder = (name: string): string => packagePath("fixtures", "drivers", "go", name);

const sourceOf = (name: string): string[] =>
  readdirSync(sourceFolder(name)).map((file) => readFileSync(join(sourceFolder(name), file), "utf8"));

const adviceFor = ({ minimumGo }: GoModule): string =>
  `Put Go ${minimumGo} or later on the PATH, from https://go.dev/dl or with: micromamba install -c conda-forge go`;

/** Each driver is a module of its own, so that it needs no other library and shifts no version of its library's. */
async function buildDriver(module: GoModule, version: string, folder: string): Promise<string> {
  const { name, path, minimumGo } = module;
  const located = await locateOnMachine(goFrom(minimumGo));
  if (!located) throw new UsageError(`${name} is built with Go. ${adviceFor(module)}`);
  const go = (failure: string, ...args: string[]) =>
    run(join(located.bin, "go"), args, { cwd: folder, env: GO_BUILD_ENV }).catch((error: unknown) => {
      throw new UsageError(`${failure}\n${messageOf(error)}`);
    });
  await cp(sourceFolder(name), folder, { recursive: true });
  await cp(sourceFolder(SHARED), join(folder, SHARED), { recursive: true });
  await writeFile(join(folder, "go.mod"), GO_MOD);

  const wanted = `${path}@v${version}`;
  await go(`Go could not get ${wanted}. Check the version, the network and GOPROXY.`, "get", wanted);
  const flags = ["-mod=mod", "-buildvcs=false", "-ldflags=-s", "-o", EXECUTABLE];
  await go(`The driver of ${name} could not be built on ${version}.`, "build", ...flags);
  // Go takes 1.22 to mean the newest 1.22.x, and may move to a version that has a missing package.
  const linked = await go(`The driver of ${name} can't be read.`, "version", "-m", EXECUTABLE);
  const got = linked.split(`\tdep\t${path}\tv`)[1]?.split(/\s/)[0];
  if (got !== version) throw new UsageError(`Go chose ${name} ${got} for ${version}. Give a version in full.`);
  return `source, built with Go ${located.version}`;
}

function installableOf(module: GoModule, version: string): Installable<DriverProgram> {
  const title = `${module.name} ${version}`;
  const source = fingerprint([GO_MOD, ...sourceOf(SHARED), ...sourceOf(module.name)].join());
  const name = `${module.name}-${version}-${source}-${process.platform}-${process.arch}`;
  const build = (folder: string) => buildDriver(module, version, folder);
  return {
    name: module.name,
    title,
    install: oncePerCache(async (progress) => {
      const { folder } = await ensureEntry({ name, title: `Building the driver of ${title}`, build }, progress);
      return { command: [join(folder, EXECUTABLE)] };
    }),
    async inspect() {
      const entry = findEntry(name);
      if (entry) return { state: "installed", version, source: entry.source, path: join(entry.folder, EXECUTABLE) };
      return (await locateOnMachine(goFrom(module.minimumGo)))
        ? { state: "installable", how: `${version}, built with Go` }
        : { state: "missing", how: adviceFor(module) };
    },
  };
}

export const goDriver = (module: GoModule): Library["driver"] =>
  oncePerVersion((version) => installableOf(module, version));
