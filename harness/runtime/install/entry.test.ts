import { afterEach, beforeEach, expect, test } from "@jest/globals";
import { execaNode } from "execa";
import { existsSync } from "node:fs";
import { chmod, mkdir, mkdtemp, readdir, readFile, rm, truncate, utimes, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { pathToFileURL } from "node:url";
import { UsageError } from "../../support/errors.js";
import { builtModule } from "../../support/package.js";
import { silently } from "../../support/progress.js";
import { condition, until, within } from "../../support/wait.js";
import { identify, isAlive } from "../cleanup/processes.js";
import { cacheFolder, entriesFolder, removeCache } from "./cache.js";
import { ensureEntry, findEntry } from "./entry.js";

let scratch: string;
let builds: number;

beforeEach(async () => {
  scratch = await mkdtemp(join(tmpdir(), "brokerproof-test-"));
  process.env.BROKERPROOF_CACHE = join(scratch, "my cäche");
  builds = 0;
});
afterEach(() => rm(scratch, { recursive: true, force: true }));

const recipe = {
  name: "thing",
  title: "Installing a thing",
  async build(folder: string) {
    builds++;
    await mkdir(join(folder, "bin"));
    await writeFile(join(folder, "bin/thing"), "whole", { mode: 0o755 });
    await utimes(join(folder, "bin/thing"), 1000, 1000);
    return "a test";
  },
};

const attempts = async () => (await readdir(entriesFolder())).filter((name) => name.includes("@"));
const logged = async () => (await readFile(join(scratch, "log"), "utf8")).trim().split("\n");

/** Another process installs the thing by running a shell script, and prints the folder that it was given. */
async function installerRunning(script: string) {
  const module = (name: string) => JSON.stringify(pathToFileURL(builtModule(`runtime/install/${name}`)));
  const file = join(await mkdtemp(join(scratch, "installer-")), "main.mjs");
  await writeFile(
    file,
    `import { ensureEntry } from ${module("entry")};
     import { run } from ${module("run")};
     const build = (cwd) => run("sh", ["-c", ${JSON.stringify(script)}], { cwd });
     console.log((await ensureEntry({ name: "thing", title: "", build }, (_, work) => work())).folder);`,
  );
  return { installer: execaNode(file, { env: { ...process.env, LOG: join(scratch, "log") }, reject: false }) };
}

test("runs that race build once and share the result", async () => {
  const script = 'echo built >> "$LOG"; sleep 0.5; echo whole > thing';
  const racers = await Promise.all([1, 2, 3].map(() => installerRunning(script)));
  const folders = await Promise.all(racers.map(async ({ installer }) => (await installer).stdout));
  expect(await logged()).toEqual(["built"]);
  expect(folders).toEqual(Array(3).fill(findEntry("thing")?.folder));
});

test("a killed installer leaves no process, no entry and no lock that lasts", async () => {
  const { installer } = await installerRunning('echo half > thing; sleep 60 & echo $! > "$LOG"; wait');
  const grandchild = await until(condition("the build has begun", async () => identify(Number((await logged())[0]))));
  installer.kill("SIGKILL");
  await installer;
  await until(
    condition("the build's processes are gone", () => !isAlive(grandchild)),
    { withinMs: 10_000 },
  );
  expect(findEntry("thing")).toBeUndefined();

  const { folder } = await ensureEntry(recipe, silently);
  expect(await attempts()).toEqual([basename(folder)]);
}, 30_000);

test("an installer that stalls and loses the lock takes its rival's entry", async () => {
  const { installer } = await installerRunning('echo begun > "$LOG"; until [ -e "$LOG.go" ]; do sleep 0.05; done');
  await until(condition("the build has begun", logged));
  installer.kill("SIGSTOP");
  const { folder } = await ensureEntry(recipe, silently).finally(async () => {
    await writeFile(join(scratch, "log.go"), "");
    installer.kill("SIGCONT");
  });
  expect((await installer).stdout).toBe(folder);
  expect(findEntry("thing")?.folder).toBe(folder);
}, 30_000);

test("an intact entry is not built again, also after a copy has changed its times", async () => {
  const entry = await ensureEntry(recipe, silently);
  await utimes(join(entry.folder, "bin/thing"), 0, 0);
  expect(await ensureEntry(recipe, silently)).toEqual(entry);
  expect(builds).toBe(1);
});

test.each([
  ["a missing file", (folder: string) => rm(join(folder, "bin/thing"))],
  ["a truncated file", (folder: string) => truncate(join(folder, "bin/thing"), 2)],
  ["a changed file of the same size", (folder: string) => writeFile(join(folder, "bin/thing"), "whale")],
  ["a program that may no longer be run", (folder: string) => chmod(join(folder, "bin/thing"), 0o400)],
  ["a truncated manifest", () => truncate(join(entriesFolder(), "thing.json"), 9)],
])("%s is noticed and installed again", async (_, damage) => {
  await damage((await ensureEntry(recipe, silently)).folder);
  const { folder } = await ensureEntry(recipe, silently);
  expect(builds).toBe(2);
  expect(await readFile(join(folder, "bin/thing"), "utf8")).toBe("whole");
  expect(await attempts()).toHaveLength(1);
});

test("a lock from the future, or a folder in place of the manifest, doesn't keep an entry from being built", async () => {
  for (const name of ["thing.lock", "thing.json"]) await mkdir(join(entriesFolder(), name), { recursive: true });
  const tomorrow = new Date(Date.now() + 86_400_000);
  await utimes(join(entriesFolder(), "thing.lock"), tomorrow, tomorrow);
  expect(await within("it is built", ensureEntry(recipe, silently))).toEqual(findEntry("thing"));
  expect(builds).toBe(1);
});

test("a failed build leaves nothing", async () => {
  const build = async (folder: string) => Promise.reject(new Error(await recipe.build(folder)));
  await expect(ensureEntry({ ...recipe, build }, silently)).rejects.toThrow("a test");
  expect(await readdir(entriesFolder())).toEqual([]);
});

test("a cache that can't be written to is bad input", async () => {
  await writeFile(cacheFolder(), "a file");
  await expect(ensureEntry(recipe, silently)).rejects.toThrow(UsageError);
});

test("removing the cache spares the user's files, and the folder only for their sake", async () => {
  await ensureEntry(recipe, silently);
  await writeFile(join(cacheFolder(), "thing.json"), "mine");
  await removeCache();
  expect(await readdir(cacheFolder())).toEqual(["thing.json"]);

  await rm(join(cacheFolder(), "thing.json"));
  await removeCache();
  expect(existsSync(cacheFolder())).toBe(false);
});
