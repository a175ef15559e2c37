// For tests that run the command line and watch what it leaves behind.
import { execaNode, execaSync, type Options } from "execa";
import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { packagePath } from "../support/package.js";

export const startBrokerproof = (args: string[], options: Pick<Options, "cwd" | "env" | "nodePath"> = {}) =>
  execaNode(packagePath("dist/bin/brokerproof.js"), args, { ...options, reject: false, nodeOptions: [] });

/** A new folder in `parent` with these files, by their paths. */
export function folderWith(parent: string, files: Record<string, string>): string {
  const folder = mkdtempSync(join(parent, "folder-"));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

export interface Seen {
  pid: string;
  parent: string;
  state: string;
  name: string;
  /** The id with the start time, which no later process shares. */
  identity: string;
}

/** Read apart from the harness's own code, which is what is being tested. */
export function processTable(): Seen[] {
  const columns = ["pid=", "ppid=", "state=", "lstart=", "ucomm="].flatMap((column) => ["-o", column]);
  const { stdout } = execaSync("/bin/ps", ["-A", ...columns], { env: { LC_ALL: "C" } });
  return [...stdout.matchAll(/^ *(\d+) +(\d+) +([^Z\s])\S* +(.+?:\d\d \d{4}) +(.*?) *$/gm)].map(
    ([, pid = "", parent = "", state = "", started = "", name = ""]) => ({
      pid,
      parent,
      state,
      name,
      identity: `${pid}@${started}`,
    }),
  );
}

export const descendants = (pid: unknown, table = processTable()): Seen[] =>
  table.filter(({ parent }) => parent === String(pid)).flatMap((child) => [child, ...descendants(child.pid, table)]);

export const survivorsOf = (family: readonly Seen[]): Seen[] =>
  processTable().filter(({ identity }) => family.some((member) => member.identity === identity));
