import type { Deployment } from "../runtime/deployment.js";
import type { Exit } from "../runtime/runtime.js";
import { messageOf } from "../support/errors.js";
import { within } from "../support/wait.js";
import { checkedAnswer } from "./answers.js";
import { Child, nodeRunning, type ChildContext } from "./child.js";
import type { Caller, Lines } from "../support/lines.js";
import type { ClientSpec, DriverCalls } from "./protocol.js";
import { ToolDriver } from "./tool-driver.js";

export interface ClientContext extends ChildContext {
  deployment: Deployment;
}

/** What faults and the supervisor can do to a client. */
export interface ClientProcess {
  readonly exit: Exit | undefined;
  kill(): Promise<void>;
}

const OPEN_DEADLINE_MS = 180_000;

let clients = 0;

/** A client in a driver's process, whatever its language. If that exits unasked, the case ends. */
export class DrivenClient {
  readonly process: ClientProcess;
  readonly opened: Promise<unknown>;
  private readonly id = ++clients;
  private readonly lines: Promise<Lines>;
  private readonly unanswered = new Set<(error: Error) => void>();

  constructor(
    private readonly name: string,
    spec: ClientSpec,
    private readonly context: ClientContext,
  ) {
    if ("tool" in spec) {
      context.signal.throwIfAborted();
      const driver = ToolDriver.start(name, spec, context.deployment);
      this.process = this.inTool(driver, spec.sharedAs !== undefined);
      this.lines = driver.then(({ lines }) => lines);
    } else {
      const program = "command" in spec ? spec : nodeRunning("clients/node-driver-process");
      const child = (this.process = new Child(name, program, context));
      this.lines = Promise.resolve(child.lines);
    }
    const opening = this.request("open", "module" in spec ? spec : { options: spec.options });
    this.opened = within(`${name} has connected`, opening, { withinMs: OPEN_DEADLINE_MS, signal: context.signal });
  }

  readonly call: Caller<DriverCalls> = async (method, params) => {
    await this.opened;
    const answer = await this.request(method, params);
    try {
      return checkedAnswer(method, params, answer) as never;
    } catch (error) {
      this.context.abort(new Error(`${this.name} ${messageOf(error)}`));
      throw error;
    }
  };

  private async request(method: string, params: object): Promise<unknown> {
    const lines = await this.lines;
    if (this.process.exit) throw new Error(`${this.name} has ended`);
    return new Promise((resolve, reject) => {
      this.unanswered.add(reject);
      const answered = lines.call(method, { client: this.id, ...params }).then(resolve, reject);
      void answered.finally(() => this.unanswered.delete(reject));
    });
  }

  /** A shared driver lives on, so there the client is closed instead. */
  private inTool(starting: Promise<ToolDriver>, isShared: boolean): ClientProcess {
    const { name, context } = this;
    const state: { exit: Exit | undefined; ending?: Promise<void> } = { exit: undefined };
    const exited = starting.then(async (driver) => {
      const exit = await driver.exited;
      if (!state.ending) context.abort(driver.lastWords(exit));
      return exit;
    });
    // A failed start fails `opened`.
    exited.catch(() => undefined);
    const end = async (): Promise<void> => {
      if (isShared) await within(`${name} has closed`, this.request("close", {}), context.deployment);
      else await (await starting).kill();
      state.exit = isShared ? {} : await exited;
      for (const reject of this.unanswered) reject(new Error(`${name} has ended`));
    };
    const kill = () => (state.ending ??= end().catch((error: unknown) => context.abort(error as Error)));
    return Object.assign(state, { kill });
  }
}
