import { fork, type ChildProcess, type Serializable } from "node:child_process";
import { closeSync, openSync } from "node:fs";
import { join } from "node:path";
import { createBirpc, type BirpcReturn } from "birpc";
import { trackProcess } from "../runtime/cleanup/index.js";
import { describeExit } from "../runtime/node.js";
import type { Exit } from "../runtime/runtime.js";
import { inheritedEnv } from "../support/environment.js";
import { logTail } from "../support/logs.js";
import { builtModule } from "../support/package.js";

/** What the application's processes need from the case that runs them. */
export interface ChildContext {
  logFolder: string;
  signal: AbortSignal;
  /** Ends the case as inconclusive. */
  abort(error: Error): void;
}

/** A process of the application, and calls both ways between it and the harness. */
export class Child<Remote extends object> {
  readonly remote: BirpcReturn<Remote, object>;
  exit: Exit | undefined;
  isPaused = false;
  private readonly process: ChildProcess;
  private readonly exited: Promise<void>;
  private wasKilled = false;

  constructor(name: string, module: string, offered: object, context: ChildContext) {
    context.signal.throwIfAborted();
    const logPath = join(context.logFolder, `${name}.log`);
    const log = openSync(logPath, "a");
    const child = fork(builtModule(module), {
      stdio: ["ignore", log, log, "ipc"],
      env: inheritedEnv(),
      execArgv: [],
      // So that Ctrl-C reaches the harness alone.
      detached: true,
    });
    closeSync(log);
    this.process = child;
    const untrack = child.pid === undefined ? undefined : trackProcess(child.pid);
    this.remote = createBirpc<Remote, object>(offered, {
      // A failed write means that it has exited, which is handled below.
      post: (message: Serializable) => child.send(message, () => undefined),
      on: (receive) => child.on("message", receive),
      timeout: -1,
    });
    child.on("error", (error) => context.abort(error));
    this.exited = new Promise((resolve) => {
      child.once("close", (code, signal) => {
        untrack?.();
        this.exit = { code: code ?? undefined, signal: signal ?? undefined };
        const ending = `${name} exited ${describeExit(this.exit)}`;
        if (!this.wasKilled) context.abort(new Error(`${ending}. The end of its log:\n${logTail(logPath)}`));
        this.remote.$close(new Error(ending));
        resolve();
      });
    });
  }

  pause(): void {
    this.isPaused = this.process.kill("SIGSTOP");
  }

  resume(): void {
    this.process.kill("SIGCONT");
    this.isPaused = false;
  }

  kill(): Promise<void> {
    this.wasKilled = true;
    this.process.kill("SIGKILL");
    return this.exited;
  }
}
