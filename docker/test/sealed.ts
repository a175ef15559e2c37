import { execa } from "execa";
import { existsSync } from "node:fs";
import { mkdir, readdir, rmdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { lock } from "proper-lockfile";
import { removeSiteFolder } from "../../harness/runtime/cleanup/folders.js";
import { trackProcess } from "../../harness/runtime/cleanup/index.js";
import { reserveFolder } from "../../harness/runtime/cleanup/ledger.js";
import { entriesFolder } from "../../harness/runtime/install/cache.js";
import { hasApt } from "../../harness/runtime/install/debian.js";
import { UsageError } from "../../harness/support/errors.js";
import { packagePath } from "../../harness/support/package.js";
import type { Progress } from "../../harness/support/progress.js";
import { DOCKER, unpackDocker } from "./engines/docker.js";
import { cgroupOf, type SealedEngine } from "./engines/sealed-engine.js";

/**
 * On a busy machine all the containers together would get one process's share of the CPU, where each local server gets
 * its own. This gives them the shares of a cluster of eight, with either version of control groups, where it is allowed.
 */
async function weighLikeACluster({ name }: SealedEngine): Promise<void> {
  const [folder, file, weight] = existsSync("/sys/fs/cgroup/cpu")
    ? [join("/sys/fs/cgroup/cpu", cgroupOf(name)), "cpu.shares", 8 * 1024]
    : [join("/sys/fs/cgroup", cgroupOf(name)), "cpu.weight", 8 * 100];
  await mkdir(folder, { recursive: true })
    .then(() => writeFile(join(folder, file), String(weight)))
    .catch(() => undefined);
}

/** Control groups belong to the machine, whatever namespace made them. */
async function removeCgroups({ name: engine }: SealedEngine): Promise<void> {
  for (const controller of ["", ...(await readdir("/sys/fs/cgroup"))]) {
    const parent = join("/sys/fs/cgroup", controller, cgroupOf(engine));
    const children = await readdir(parent, { recursive: true }).catch(() => []);
    for (const name of [...children.sort().reverse(), ""]) await rmdir(join(parent, name)).catch(() => undefined);
  }
}

/**
 * Runs a command beside a container engine, both in new network, mount and process namespaces, and gives its exit code.
 * The engine can reach nothing outside them, and the kernel removes all that is in them when the command ends.
 */
export async function runSealed(command: string[], progress: Progress, engine: SealedEngine = DOCKER): Promise<number> {
  if (process.getuid?.() !== 0 || !hasApt()) {
    throw new UsageError("No container engine answers, and starting Debian's own takes root and apt. Start Docker.");
  }
  const [tools, root] = [await unpackDocker(progress), await engine.install(progress)];
  // The images stay here between runs, and one engine at a time can use them.
  const data = join(entriesFolder(), engine.dataName);
  await mkdir(data, { recursive: true });
  const patience = { retries: { forever: true, maxTimeout: 1000 }, stale: 30_000 };
  const unlock = await lock(data).catch(() => progress("Waiting for another run's engine", () => lock(data, patience)));
  const scratch = reserveFolder("sealed");
  try {
    await weighLikeACluster(engine);
    const namespaces = ["--net", "--mount", "--ipc", "--pid", "--mount-proc", "--fork", "--kill-child"];
    const inside = [
      process.execPath,
      packagePath("dist", "docker", "test", "engine-main.js"),
      engine.name,
      tools,
      root,
      data,
    ];
    const sealed = execa("unshare", [...namespaces, join(tools, "usr/bin/tini-static"), "--", ...inside, ...command], {
      stdio: "inherit",
      reject: false,
      killSignal: "SIGKILL",
      env: { TMPDIR: scratch.path },
    });
    const untrack = sealed.pid === undefined ? undefined : trackProcess(sealed.pid);
    const { exitCode } = await sealed.finally(untrack);
    return exitCode ?? 3;
  } finally {
    await removeCgroups(engine);
    await removeSiteFolder(scratch.path);
    scratch.release();
    await unlock();
  }
}
