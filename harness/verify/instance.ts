import type { Socket } from "node:net";
import { resolve } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { startProcess, type LocalProcess } from "../runtime/local/process.js";
import { describeExit } from "../runtime/node.js";
import type { Exit } from "../runtime/runtime.js";
import { logTail } from "../support/logs.js";
import { Masker } from "../support/masking.js";
import { within } from "../support/wait.js";
import type { Network } from "./network/index.js";
import { ServiceLog } from "./service-log.js";

export interface InstanceSetup {
  name: string;
  /** The Postgres role that only this instance connects as. */
  role: string;
  command: string[];
  folder?: string;
  network: Network;
  /** Its `PORT`. */
  port: number;
  env: NodeJS.ProcessEnv;
  logPath: string;
  /** Runs between a death and the next start. */
  beforeRestart(stop: AbortSignal): Promise<void>;
}

const RESTART_BACKOFF_MS = { first: 100, longest: 400 };
const LAST_OUTPUT_MS = 1000;

/** One copy of the user's command, started again whenever it exits, as a supervisor would. */
export class Instance {
  readonly name: string;
  readonly role: string;
  /** The exits that nobody asked for. */
  readonly exits: Exit[] = [];
  /** When the command was last started, by `performance.now()`. */
  startedAt = 0;
  readonly log: ServiceLog;
  private process: LocalProcess | undefined;
  private supervision: { stop: AbortController; ended: Promise<unknown> } | undefined;
  private failure: Error | undefined;
  private isFrozen = false;

  constructor(private readonly setup: InstanceSetup) {
    ({ name: this.name, role: this.role } = setup);
    this.log = new ServiceLog(setup.logPath);
  }

  get isRunning(): boolean {
    return this.process !== undefined;
  }

  /** It runs or is about to, and is neither frozen nor asked to stop. */
  get isInService(): boolean {
    return this.supervision?.stop.signal.aborted === false && !this.isFrozen;
  }

  dial(): Promise<Socket> {
    return this.setup.network.dial(this.setup.port);
  }

  start(): void {
    if (this.supervision) return;
    const stop = new AbortController();
    const ended = this.supervise(stop.signal).catch((error: unknown) => {
      if (!stop.signal.aborted) this.failure = error as Error;
    });
    this.supervision = { stop, ended };
  }

  /** SIGKILL to the command and all that it started. It stays down until `start`. */
  async kill(): Promise<void> {
    const { supervision } = this;
    [this.supervision, this.isFrozen] = [undefined, false];
    supervision?.stop.abort();
    await this.process?.kill();
    await supervision?.ended;
  }

  /** SIGTERM to the command and all that it started. `kill` ends what is left, and must come before `start`. */
  async terminate(): Promise<void> {
    this.supervision?.stop.abort();
    this.note("sent SIGTERM");
    await this.process?.terminateFamily();
  }

  async pause(): Promise<void> {
    this.isFrozen = true;
    await this.process?.pause();
  }

  async resume(): Promise<void> {
    this.isFrozen = false;
    await this.process?.resume();
  }

  async isPaused(): Promise<boolean> {
    return (await this.process?.isPaused()) ?? false;
  }

  /** To end a message with. */
  lastWords(): string {
    if (this.failure) return `${this.name} could not be run: ${this.failure.message}`;
    const tail = logTail(this.setup.logPath).replace(/^\[brokerproof\] started\n?/gm, "");
    if (!tail.trim()) return `${this.name} printed nothing.`;
    const flood = this.log.flood ? `${this.name} ${this.log.flood}. ` : "";
    return `${flood}The end of the output of ${this.name}:\n${tail.trimEnd()}`;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.kill();
  }

  private async supervise(stop: AbortSignal): Promise<void> {
    for (let backoffMs = RESTART_BACKOFF_MS.first; ; backoffMs = Math.min(backoffMs * 2, RESTART_BACKOFF_MS.longest)) {
      const exit = await this.live(stop);
      this.note(stop.aborted && exit.signal === "SIGKILL" ? "killed" : `exited ${describeExit(exit)}`);
      stop.throwIfAborted();
      this.exits.push(exit);
      await delay(backoffMs, undefined, { signal: stop });
      await this.setup.beforeRestart(stop);
      stop.throwIfAborted();
    }
  }

  private async live(stop: AbortSignal): Promise<Exit> {
    const { command, folder = ".", network, env } = this.setup;
    this.note("started");
    this.startedAt = performance.now();
    const started = (this.process = await startProcess({ argv: network.enter(command), env, cwd: resolve(folder) }));
    const outputEnded = this.keep(started.output);
    if (stop.aborted) await started.kill();
    const exit = await started.exited;
    this.process = undefined;
    await within("its output has ended", outputEnded, { withinMs: LAST_OUTPUT_MS }).catch(() => undefined);
    return exit;
  }

  private async keep(output: AsyncIterable<Buffer>): Promise<void> {
    const masker = new Masker();
    for await (const chunk of output) {
      this.log.append(masker.push(chunk));
      const pauseMs = this.log.pauseAfter(chunk);
      if (pauseMs >= 1) await delay(pauseMs);
    }
    this.log.append(masker.end());
  }

  private note(what: string): void {
    this.log.append(Buffer.from(`[brokerproof] ${what}\n`));
  }
}
