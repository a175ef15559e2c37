import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { condition, until } from "../../support/wait.js";

/** Ids are reused, so a process is known by its id and the time it started. */
export interface ProcessId {
  pid: number;
  started: string;
}

interface ProcessRow extends ProcessId {
  parent: number;
  group: number;
  state: string;
}

/** macOS has none. */
export const hasProcFolder = existsSync("/proc/self/stat");

function readStat(folder: string, pid: number): ProcessRow[] {
  let stat: string;
  try {
    stat = readFileSync(`${folder}/${pid}/stat`, "utf8");
  } catch {
    return [];
  }
  // The program's name comes in brackets before these fields, and may hold anything.
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  const [state = "", parent, group] = fields;
  // The first thread shows as a zombie while the others are still closing the process's files.
  const isEnding = state === "Z" && Number(fields[17]) > 1;
  return [
    { pid, parent: Number(parent), group: Number(group), state: isEnding ? "R" : state, started: fields[19] ?? "" },
  ];
}

const readAll = (folder: string): ProcessRow[] =>
  readdirSync(folder).flatMap((name) => (/^\d+$/.test(name) ? readStat(folder, Number(name)) : []));

/** For systems with no /proc, such as macOS. */
export function askPs(pid?: number): ProcessRow[] {
  const which = pid === undefined ? ["-A"] : ["-p", String(pid)];
  const columns = ["pid=", "ppid=", "pgid=", "state=", "lstart="].flatMap((column) => ["-o", column]);
  const env = { LC_ALL: "C", TZ: "UTC" };
  const { stdout, error } = spawnSync("/bin/ps", [...which, ...columns], { encoding: "utf8", env });
  if (error) throw error;
  return [...stdout.matchAll(/^ *(\d+) +(\d+) +(\d+) +(\S)\S* +(.+?) *$/gm)].map(
    ([, id, parent, group, state = "", started = ""]) => ({
      pid: Number(id),
      parent: Number(parent),
      group: Number(group),
      state,
      started,
    }),
  );
}

const rowOf = (pid: number): ProcessRow | undefined => (hasProcFolder ? readStat("/proc", pid) : askPs(pid))[0];

export function identify(pid: number): ProcessId | undefined {
  const row = rowOf(pid);
  return row && { pid, started: row.started };
}

export function isAlive({ pid, started }: ProcessId): boolean {
  const row = rowOf(pid);
  return row?.started === started && !"ZX".includes(row.state);
}

/** Whether every thread has stopped. Where there is no /proc, the system gives one state for them all. */
export function isStopped(id: ProcessId): boolean {
  // Every probe asks, and a JVM has a hundred threads, so the first one answers for a process that runs.
  const first = rowOf(id.pid);
  return (
    first?.started === id.started &&
    first.state === "T" &&
    (!hasProcFolder || readAll(`/proc/${id.pid}/task`).every(({ state }) => state === "T"))
  );
}

/** Does nothing if the process is gone. */
export function signal(id: ProcessId, name: NodeJS.Signals): void {
  try {
    if (isAlive(id)) process.kill(id.pid, name);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ESRCH") throw error;
  }
}

/** The members of the group that `leader` leads or led. */
export const groupOf = (leader: number): ProcessId[] =>
  (hasProcFolder ? readAll("/proc") : askPs()).filter(({ group }) => group === leader);

/** A process, the group it leads and their descendants: Postgres's children each start a group of their own. */
export function familyOf(root: ProcessId): ProcessId[] {
  const table = hasProcFolder ? readAll("/proc") : askPs();
  const family = new Set(table.filter(({ pid, started }) => pid === root.pid && started === root.started));
  for (const { pid } of family) {
    for (const row of table) if (row.parent === pid || row.group === pid) family.add(row);
  }
  return [...family];
}

/** Stops a family, looking again until none of it has forked in the meantime. */
export function stopFamily(root: ProcessId): ProcessId[] {
  const stopped = new Map<number, ProcessId>();
  for (let found = [root]; found.length > 0; found = familyOf(root).filter(({ pid }) => !stopped.has(pid))) {
    for (const member of found) {
      signal(member, "SIGSTOP");
      stopped.set(member.pid, member);
    }
  }
  return [...stopped.values()];
}

export async function killAll(processes: readonly ProcessId[]): Promise<void> {
  for (const each of processes) signal(each, "SIGKILL");
  const pids = processes.map(({ pid }) => pid).join(", ");
  await until(condition(`processes ${pids} have ended`, () => !processes.some(isAlive)));
}

/** For where nothing can be awaited, as on exit. It blocks until the process has ended, for a second at most. */
export function killAtOnce(id: ProcessId): void {
  signal(id, "SIGKILL");
  const never = new Int32Array(new SharedArrayBuffer(4));
  for (const deadline = Date.now() + 1000; isAlive(id) && Date.now() < deadline;) Atomics.wait(never, 0, 0, 1);
}

export const killFamily = (root: ProcessId): Promise<void> => killAll(stopFamily(root));
