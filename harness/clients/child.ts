import { spawn, type ChildProcess } from "node:child_process";
import { appendFileSync, closeSync, openSync } from "node:fs";
import { join } from "node:path";
import type { Readable, Writable } from "node:stream";
import { trackProcess } from "../runtime/cleanup/index.js";
import { describeExit } from "../runtime/node.js";
import type { Exit } from "../runtime/runtime.js";
import { inheritedEnv } from "../support/environment.js";
import { logTail } from "../support/logs.js";
import { builtModule } from "../support/package.js";
import { Lines } from "../support/lines.js";
import { strayLine } from "./answers.js";
import type { DriverProgram } from "./protocol.js";

/** What a client's process needs from the case that runs it. */
export interface ChildContext {
  logFolder: string;
  signal: AbortSignal;
  /** Ends the case as inconclusive. */
  abort(error: Error): void;
}

export const nodeRunning = (module: string): DriverProgram => ({ command: [process.execPath, builtModule(module)] });

/** A program in a process group of its own, and calls both ways between it and the harness. */
export class Child {
  readonly lines: Lines;
  exit: Exit | undefined;
  isPaused = false;
  private readonly process: ChildProcess;
  private readonly exited: Promise<void>;
  private wasKilled = false;

  constructor(name: string, { command, env, isStrict }: DriverProgram, context: ChildContext, offered?: object) {
    const [file, ...args] = command;
    context.signal.throwIfAborted();
    const logPath = join(context.logFolder, `${name}.log`);
    const log = openSync(logPath, "a");
    const child = spawn(file, args, {
      stdio: ["pipe", "pipe", log],
      env: { ...inheritedEnv(), ...env },
      // So that Ctrl-C reaches the harness alone.
      detached: true,
    });
    closeSync(log);
    this.process = child;
    const untrack = child.pid === undefined ? undefined : trackProcess(child.pid);
    const onError = (error: unknown): void => context.abort(error as Error);
    const onOtherLine = (line: string): void => {
      if (isStrict) {
        onError(new Error(`${name} ${strayLine(line)}`));
        return;
      }
      try {
        appendFileSync(logPath, `${line}\n`);
      } catch (error) {
        onError(error);
      }
    };
    this.lines = new Lines(child.stdout as Readable, child.stdin as Writable, { offered, onError, onOtherLine });
    child.on("error", onError);
    // What it started would hold its output open, and go on sending.
    child.once("exit", () => this.signalGroup("SIGKILL"));
    this.exited = new Promise((resolve) => {
      child.once("close", (code, signal) => {
        untrack?.();
        this.exit = { code: code ?? undefined, signal: signal ?? undefined };
        const ending = `${name} exited ${describeExit(this.exit)}`;
        if (!this.wasKilled) context.abort(new Error(`${ending}. The end of its log:\n${logTail(logPath)}`));
        this.lines.close(new Error(ending));
        resolve();
      });
    });
  }

  pause(): void {
    this.isPaused = this.signalGroup("SIGSTOP");
  }

  resume(): void {
    this.signalGroup("SIGCONT");
    this.isPaused = false;
  }

  kill(): Promise<void> {
    this.wasKilled = true;
    this.signalGroup("SIGKILL");
    return this.exited;
  }

  /** A worker's driver, or the program behind a wrapper, is in the group too. False if none of it is left. */
  private signalGroup(signal: NodeJS.Signals): boolean {
    const { pid } = this.process;
    try {
      return pid !== undefined && !this.exit && process.kill(-pid, signal);
    } catch {
      return false;
    }
  }
}
