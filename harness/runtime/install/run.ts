import { execa } from "execa";
import { accessSync, constants, statSync } from "node:fs";
import { basename, delimiter, isAbsolute, join } from "node:path";
import { installSignal } from "./abandon.js";

export type Env = Record<string, string>;

export interface RunOptions {
  cwd?: string;
  env?: Env;
  timeoutMs?: number;
}

/** Kills the command's process group once our end of its standard input closes, as it does however we die. */
const TETHER = 'exec 3<&0; (read -r _ <&3; kill -KILL 0) >/dev/null 2>&1 & exec "$@" </dev/null 3<&-';
const LONGEST_STEP_MS = 30 * 60_000;
const LINES_SHOWN = 8;

export const start = (file: string, args: string[], { cwd, env, timeoutMs = LONGEST_STEP_MS }: RunOptions = {}) =>
  execa("/bin/sh", ["-c", TETHER, "sh", file, ...args], {
    cwd,
    env,
    detached: true,
    all: true,
    reject: false,
    timeout: timeoutMs,
    cancelSignal: installSignal(),
  });

/** Gives all that the command printed, or throws with the end of it. */
export async function run(file: string, args: string[], options: RunOptions = {}): Promise<string> {
  const { failed, timedOut, all } = await start(file, args, options);
  if (!failed) return all;
  const end = all.trim().split("\n").slice(-LINES_SHOWN).join("\n");
  throw new Error(`${basename(file)} ${timedOut ? "timed out" : "failed"}: ${end}`);
}

export function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

export const pathFolders = (): string[] => (process.env.PATH ?? "").split(delimiter).filter(isAbsolute);

export const onPath = (name: string): string | undefined =>
  pathFolders()
    .map((folder) => join(folder, name))
    .find(isExecutable);
