import { execa } from "execa";
import { join } from "node:path";
import { debianEnv } from "../../../harness/runtime/install/debian.js";
import type { Env } from "../../../harness/runtime/install/run.js";
import type { Progress } from "../../../harness/support/progress.js";

export const cgroupOf = (engine: string): string => `brokerproof-${engine}`;

/** The environment in which Debian's programs run from where they were unpacked. */
export async function unpackedEnv(root: string): Promise<Env> {
  const folders = ["usr/sbin", "usr/bin", "sbin", "bin"].map((folder) => join(root, folder));
  return { PATH: [...folders, process.env.PATH].join(":"), ...(await debianEnv(root)) };
}

export const startDaemon = (file: string, args: string[], env: Env) =>
  execa(file, args, { env, all: true, reject: false, detached: true, cwd: "/" });

export interface RunningEngine {
  socket: string;
  /** In the order in which they are to be stopped. */
  daemons: ReturnType<typeof startDaemon>[];
}

/** An engine that the tests run for themselves. */
export interface SealedEngine {
  name: string;
  /** Of the folder in the cache that keeps its images. */
  dataName: string;
  /** Gives its folder in the cache. The machine's own commands stay as they are. */
  install(progress: Progress): Promise<string>;
  /** Called inside the namespaces, where /run is empty and mounts are private. */
  start(root: string, data: string): Promise<RunningEngine>;
}
