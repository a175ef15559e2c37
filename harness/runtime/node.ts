import { logTail } from "../support/logs.js";
import { within } from "../support/wait.js";
import { TOXIPROXY } from "./install/toxiproxy.js";
import { OutOfSpace, runLogged, type LoggedProcess } from "./logged-process.js";
import type { Exit, Host, HostProcess } from "./runtime.js";
import type { Command, NodeSpec } from "./topology.js";

export function describeExit({ code, signal, isOutOfMemory }: Exit): string {
  const how = signal ? `by ${signal}` : `with code ${code ?? "?"}`;
  return isOutOfMemory ? `${how}, since it ran out of memory: give the container engine more, or lower --jobs` : how;
}

/** Not every engine can tell such a kill from another, and for local processes nothing does. */
const KILLED_BY_STRANGER =
  ", which brokerproof didn't send; a system that is out of memory does, so try a lower --jobs";

const PREPARE_DEADLINE_MS = 180_000;

/** A server ended by its own decision, which says something about it. A taken port or a kill from outside doesn't. */
export class ServerGaveUp extends Error {}

/** One server of a deployment, through all its lives. */
export class Node {
  readonly name: string;
  /** True until it has started on its present `data/`. */
  isBlank = true;
  hasPower = true;
  isUpgraded = false;
  /** How its last process ended; undefined while it runs. */
  lastExit: Exit | undefined;
  /** It ended by itself, as was expected of it, and no fault has taken it in hand since. */
  hasHalted = false;
  /** A fault has filled its disk. */
  isDiskFull = false;
  /** It has logged that a write failed on the disk that a fault has filled. */
  hasRunOutOfSpace = false;
  private starting: Promise<void> | undefined;
  private wasSignalled = false;
  private running: LoggedProcess | undefined;
  private exitIsExpected = false;

  constructor(
    readonly spec: NodeSpec,
    private readonly host: Host,
    readonly logPath: string,
    private readonly onUnexpectedExit: (error: Error) => void,
  ) {
    this.name = spec.name;
  }

  get isRunning(): boolean {
    return this.running !== undefined;
  }

  /** Returns once the process exists; its cluster knows when it serves. */
  async start(): Promise<void> {
    // A fault's healing and the supervision of halted nodes may both ask.
    if (!this.running) await (this.starting ??= this.launch().finally(() => (this.starting = undefined)));
  }

  /** Runs a one-off command in this node's folder. `done` completes "the node is …". */
  async runToCompletion(command: Command, done = "set up"): Promise<void> {
    const { exited } = await this.spawn(command);
    const exit = await within(`${this.name} is ${done}`, exited, { withinMs: PREPARE_DEADLINE_MS });
    if (exit.code !== 0) throw this.failure(`could not be ${done}: its command exited ${describeExit(exit)}`);
  }

  kill(): Promise<void> {
    return this.end((process) => process.kill());
  }

  stopGracefully(): Promise<void> {
    return this.end((process) => process.terminate());
  }

  /** For a server that is about to end by itself, such as one that halts when it loses its session. */
  expectExit(): void {
    this.exitIsExpected = true;
  }

  async pause(): Promise<void> {
    await this.running?.process.pause();
  }

  async resume(): Promise<void> {
    await this.running?.process.resume();
  }

  async isPaused(): Promise<boolean> {
    return (await this.running?.process.isPaused()) ?? false;
  }

  async wipe(): Promise<void> {
    await this.kill();
    await this.host.wipe();
    this.isBlank = true;
  }

  /** From its next start on. It must be down. */
  async upgrade(): Promise<void> {
    if (!this.spec.upgradesTo) throw new Error(`${this.name} has no version to upgrade to`);
    await this.host.changeProgram(this.spec.upgradesTo);
    this.isUpgraded = true;
  }

  syncDisk(): Promise<void> {
    return this.host.syncDisk();
  }

  /** Frozen first, so that it cannot react to its failing disk. */
  async cutPower(): Promise<void> {
    await this.pause();
    await this.host.cutDiskPower();
    await this.kill();
    this.hasPower = false;
  }

  async restorePower(): Promise<void> {
    if (this.hasPower) return;
    await this.host.restoreDiskPower();
    this.hasPower = true;
  }

  /** Many servers halt at that. */
  async fillDisk(): Promise<void> {
    this.isDiskFull = true;
    this.expectExit();
    await this.host.fillDisk();
  }

  /** Ends it first, so that it can't catch up on what it failed to write. */
  async freeDisk(): Promise<void> {
    await this.kill();
    await this.host.freeDisk();
    this.isDiskFull = this.hasRunOutOfSpace = false;
  }

  /** An error that names this node and quotes the end of its log. */
  failure(what: string): Error {
    return new Error(`${this.name} ${what}. The end of its log:\n${logTail(this.logPath)}`);
  }

  private async launch(): Promise<void> {
    if (this.isBlank) await this.prepare();
    this.running = await this.spawn(this.spec.command);
    this.isBlank = false;
    this.lastExit = undefined;
    this.exitIsExpected = this.hasHalted = this.wasSignalled = false;
    void this.running.exited.then((exit) => {
      this.running = undefined;
      this.lastExit = exit;
      // No server ends itself so, and to take that for its expected halt would blame it for the machine.
      const wasKilled = exit.isOutOfMemory === true || (exit.signal === "SIGKILL" && !this.wasSignalled);
      this.hasHalted = this.exitIsExpected && !wasKilled && !this.wasSignalled && !this.isDiskFull;
      if (this.exitIsExpected && !wasKilled) return;
      const hint = wasKilled && !exit.isOutOfMemory ? KILLED_BY_STRANGER : "";
      const failure = this.failure(`exited ${describeExit(exit)}${hint}`);
      const isMachines = wasKilled || /address already in use/i.test(logTail(this.logPath));
      this.onUnexpectedExit(
        isMachines || this.spec.program === TOXIPROXY ? failure : new ServerGaveUp(failure.message),
      );
    });
  }

  private async prepare(): Promise<void> {
    const { prepare = [], preparedAs, ownDisk } = this.spec;
    const runAll = async () => {
      for (const command of prepare) await this.runToCompletion(command);
    };
    // A new disk must get a new identity, which a copy wouldn't give it.
    if (preparedAs && this.host.prepareOnce && !this.lastExit) await this.host.prepareOnce(preparedAs, runAll);
    else await runAll();
    // A real node was set up long before a power cut, and Kafka's formatter syncs too little.
    if (ownDisk && prepare.length > 0) await this.syncDisk();
  }

  private async end(signal: (process: HostProcess) => Promise<void>): Promise<void> {
    this.hasHalted = false;
    this.wasSignalled = true;
    if (!this.running) return;
    const { process, exited } = this.running;
    this.expectExit();
    await signal(process);
    await within(`${this.name} has exited`, exited);
  }

  private spawn(command: Command): Promise<LoggedProcess> {
    return runLogged(this.host, this.spec.program, command, this.logPath, (error) => {
      if (error instanceof OutOfSpace && this.isDiskFull) this.hasRunOutOfSpace = true;
      else this.onUnexpectedExit(error);
    });
  }
}
