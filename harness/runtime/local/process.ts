import { spawn } from "node:child_process";
import { once } from "node:events";
import { PassThrough, type Readable, type Writable } from "node:stream";
import { condition, until } from "../../support/wait.js";
import { trackProcess } from "../cleanup/index.js";
import {
  familyOf,
  groupOf,
  identify,
  isAlive,
  isStopped,
  killAll,
  killFamily,
  signal,
  stopFamily,
  type ProcessId,
} from "../cleanup/processes.js";
import type { Exit, HostProcess } from "../runtime.js";

export interface Account {
  uid: number;
  gid: number;
}

export interface Launch {
  argv: string[];
  cwd: string;
  env: Record<string, string | undefined>;
  account?: Account;
}

export interface LocalProcess extends HostProcess {
  /** SIGTERM to it and all that it started, as a wrapper may not pass that on. It has exited once they all have. */
  terminateFamily(): Promise<void>;
}

/** Holds the program back until it is in the ledger. If the harness dies first, the read fails and it never starts. */
const GATE = 'read -r _ <&3 && exec "$@" 2>&1 3<&-';

function send(processes: ProcessId[], name: NodeJS.Signals): Promise<void> {
  for (const each of processes) signal(each, name);
  return Promise.resolve();
}

/** Starts a program in a process group of its own, out of reach of the terminal's Ctrl-C. */
export async function startProcess({ argv, cwd, env, account }: Launch): Promise<LocalProcess> {
  const child = spawn("/bin/sh", ["-c", GATE, "sh", ...argv], {
    cwd,
    env,
    ...account,
    detached: true,
    stdio: ["pipe", "pipe", "ignore", "pipe"],
  });
  await once(child, "spawn");
  const [input, stdout, , gate] = child.stdio as unknown as [Writable, Readable, null, Writable];
  // Writing to a process that has died is no error of the harness; `exited` tells of it.
  for (const pipe of [input, gate]) pipe.on("error", () => undefined);

  const id = child.pid === undefined ? undefined : identify(child.pid);
  let untrack: () => void;
  try {
    if (!id) throw new Error(`${argv.join(" ")} ended before it began`);
    untrack = trackProcess(id.pid);
  } catch (error) {
    gate.destroy();
    throw error;
  }
  gate.end("\n");

  let leaving: ProcessId[] = [];
  const haveLeft = condition("its family has ended", () => !leaving.some(isAlive));
  const exited = new Promise<Exit>((resolve) => {
    child.once("exit", (code, signalName) => {
      const exit = signalName ? { signal: signalName } : { code: code ?? undefined };
      const done = (): void => resolve(exit);
      const killGroup = () => killAll(groupOf(id.pid));
      const ended = leaving.length > 0 ? until(haveLeft, { withinMs: Infinity }).then(killGroup) : killGroup();
      ended.finally(untrack).then(done, done);
    });
  });
  return {
    input,
    // Node drops what nobody has begun to read when a child exits.
    output: stdout.pipe(new PassThrough()),
    exited,
    async kill() {
      await Promise.all([id, ...leaving].map(killFamily));
      await exited;
    },
    terminate: () => send([id], "SIGTERM"),
    terminateFamily: () => send((leaving = familyOf(id)), "SIGTERM"),
    async pause() {
      stopFamily(id);
      await until(condition(`process ${id.pid} has stopped`, () => isStopped(id) || !isAlive(id)));
    },
    resume: () => send(familyOf(id), "SIGCONT"),
    isPaused: () => Promise.resolve(isStopped(id)),
  };
}
