import { rename } from "node:fs/promises";
import { join } from "node:path";
import { messageOf, UsageError } from "../../support/errors.js";
import type { Progress } from "../../support/progress.js";
import type { Program } from "../program.js";
import { offeredVersions } from "./debian.js";
import { ensureEntry, findEntry, type CacheEntry } from "./entry.js";
import { GO_BUILD_ENV, goFrom } from "./go.js";
import { oncePerCache } from "./once.js";
import { run } from "./run.js";
import { fromPackages } from "./tool.js";

const VERSION = "2.11.0";
const MODULE = "github.com/Shopify/toxiproxy/v2";
const ENTRY = `toxiproxy-${VERSION}`;
const SERVER = "toxiproxy-server";

const GO = fromPackages({
  name: "go",
  title: "Go",
  ...goFrom("1.22"),
  debian: (offered) =>
    offeredVersions(offered, /^golang-([\d.]+)-go$/, "1.22")
      .slice(-1)
      .flatMap((version) => [`golang-${version}-go`, `golang-${version}-src`]),
});

async function buildToxiproxy(progress: Progress): Promise<CacheEntry> {
  const go = await GO.install(progress);
  const build = async (folder: string) => {
    const env = { ...go.env, ...GO_BUILD_ENV, GOBIN: folder };
    // Every first result waits for this build, which is quicker with no debugging data and few garbage collections.
    const args = ["install", "-trimpath", "-gcflags=all=-dwarf=false", `-ldflags=-s -X ${MODULE}.Version=${VERSION}`];
    await run(go.executable("go"), [...args, `${MODULE}/cmd/server@v${VERSION}`], {
      cwd: folder,
      env: { ...env, GOGC: "400" },
    }).catch((error: unknown) => {
      throw new UsageError(`Go could not build Toxiproxy. Check the network and GOPROXY.\n${messageOf(error)}`);
    });
    await rename(join(folder, "server"), join(folder, SERVER));
    return "source, built with Go";
  };
  return ensureEntry({ name: ENTRY, title: `Building Toxiproxy ${VERSION}`, build }, progress);
}

export const TOXIPROXY: Program = {
  name: "toxiproxy",
  title: "Toxiproxy",
  installedWith: GO,
  install: oncePerCache(async (progress) => {
    const { folder } = findEntry(ENTRY) ?? (await buildToxiproxy(progress));
    return { executable: (name) => join(folder, name), env: {}, home: folder };
  }),
  inspect() {
    const entry = findEntry(ENTRY);
    return Promise.resolve(
      entry
        ? { state: "installed", version: VERSION, source: entry.source, path: join(entry.folder, SERVER) }
        : { state: "installable", how: `${VERSION}, built with Go` },
    );
  },
  // Shopify/toxiproxy, Dockerfile: two static binaries on scratch, and no users.
  image: {
    repository: "ghcr.io/shopify/toxiproxy",
    version: VERSION,
    user: "65534:65534",
    executables: { [SERVER]: "/toxiproxy" },
    hasShell: false,
  },
};
