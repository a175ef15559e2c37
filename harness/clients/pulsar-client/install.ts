import { readFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { join } from "node:path";
import { z } from "zod";
import { ensureEntry, findEntry } from "../../runtime/install/entry.js";
import { oncePerCache } from "../../runtime/install/once.js";
import { run, start } from "../../runtime/install/run.js";
import type { Installable } from "../../runtime/program.js";
import { messageOf, UsageError } from "../../support/errors.js";
import { packagePath } from "../../support/package.js";
import { compileBinding, NODE_API_HEADERS } from "./compile.js";

const NAME = "pulsar-client";
const VERSION = z
  .object({ optionalDependencies: z.object({ [NAME]: z.string() }) })
  .parse(JSON.parse(readFileSync(packagePath("package.json"), "utf8"))).optionalDependencies[NAME];
const ENTRY = `${NAME}-${VERSION}-${process.platform}-${process.arch}`;
const PREBUILT_TIMEOUT_MS = 5 * 60_000;

const clientIn = (folder: string): string => join(folder, "node_modules", NAME);

/** In a process of its own, since a native module can't be unloaded and a bad one can crash its host. */
const load = (path: string) => run(process.execPath, ["-e", "require(process.argv[1])", path], { timeoutMs: 60_000 });

/** Installing gives the path of a package that loads. */
export const PULSAR_CLIENT: Installable<string> = {
  name: NAME,
  title: NAME,
  install: oncePerCache(async (progress) => {
    const { folder } = await ensureEntry({ name: ENTRY, title: `Installing ${NAME} ${VERSION}`, build }, progress);
    return clientIn(folder);
  }),
  inspect() {
    const entry = findEntry(ENTRY);
    return Promise.resolve(
      entry
        ? { state: "installed", version: VERSION, source: entry.source, path: clientIn(entry.folder) }
        : { state: "installable", how: `${VERSION}, as Apache's prebuilt binary, or else compiled here` },
    );
  },
};

async function build(folder: string): Promise<string> {
  const dependencies = { [NAME]: VERSION, "node-api-headers": NODE_API_HEADERS };
  await writeFile(join(folder, "package.json"), JSON.stringify({ private: true, dependencies }));
  const flags = ["--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error", "--global=false"];
  await run("npm", ["install", "--prefix", folder, ...flags], { cwd: folder });

  const client = clientIn(folder);
  let source = "Apache's prebuilt binary";
  try {
    await downloadBinding(client);
    await load(client);
  } catch (prebuiltError) {
    source = "source, compiled here";
    await compileBinding(folder, client).catch((compileError: unknown) => {
      throw new UsageError(
        `pulsar-client's prebuilt binary can't be had, and ${messageOf(compileError)}\nThe prebuilt binary: ${messageOf(prebuiltError)}`,
      );
    });
    await load(client);
  }
  await run(process.execPath, ["GenCertFile.js"], { cwd: client });
  return source;
}

/** The first half of the package's install script, without its fallback, which needs libpulsar on the system. */
async function downloadBinding(client: string): Promise<void> {
  const preGyp = createRequire(join(client, "index.js")).resolve("@mapbox/node-pre-gyp/bin/node-pre-gyp");
  const args = [preGyp, "install", "--fallback-to-build=false"];
  const { failed, timedOut, all } = await start(process.execPath, args, {
    cwd: client,
    timeoutMs: PREBUILT_TIMEOUT_MS,
  });
  if (!failed) return;
  // It names the cause first, and ends on a stack and on facts about the system.
  const cause = /(?:ERR!|error\]?) +(?:install|stack) +(\S.*)/i.exec(all)?.[1] ?? all.trim().slice(-500);
  throw new Error(`its download ${timedOut ? "timed out" : `failed: ${cause}`}`);
}
