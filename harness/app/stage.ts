import { DrivenClient, type ClientProcess } from "../clients/driven-client.js";
import { checksumOf, decodeEvent, messageOfEvent, type AppEvent } from "../clients/event.js";
import type { Caller } from "../support/lines.js";
import type { ClientSpec, DriverCalls, Place } from "../clients/protocol.js";
import { messageOf } from "../support/errors.js";
import { within } from "../support/wait.js";
import type { Database } from "./database.js";
import { openPool } from "./pool.js";
import type { AppContext } from "./publisher/publisher.js";
import { sendEntry } from "./publisher/send.js";
import { EffectAttempt } from "./worker/apply.js";
import type { Handling } from "./worker/handling.js";

/** A story that waits for a time-out gives a shorter one. */
const TRANSACTION_TIMEOUT_MS = 60_000;

/** A transactional client in a process of its own. A story takes it through its steps, and each is recorded. */
export class Stage {
  /** What it has published in its open transaction. */
  private uncommitted: ({ event: string } & Place)[] = [];

  readonly client: DrivenClient;
  readonly process: ClientProcess;
  private transactions = 0;
  private readonly receipts = new Map<string, number>();

  constructor(
    readonly name: string,
    spec: ClientSpec,
    private readonly context: AppContext,
  ) {
    this.client = new DrivenClient(name, spec, context);
    this.process = this.client.process;
  }

  async begin(timeoutMs = TRANSACTION_TIMEOUT_MS): Promise<void> {
    this.transactions++;
    await this.call("begin", { timeoutMs });
  }

  /** Sends new events in the open transaction, each to the next partition. They are acknowledged at the commit. */
  async publish(events: readonly AppEvent[], firstPartition = 0): Promise<Place[]> {
    for (const [at, event] of events.entries()) {
      this.context.history.record({ ...sendEntry(event), transaction: `${this.name}#${this.transactions}` });
      this.uncommitted.push({ event: event.id, ...(await this.send(event, firstPartition + at)) });
    }
    return this.uncommitted.slice(-events.length);
  }

  async receive(): Promise<AppEvent> {
    const [delivery, another] = await this.call("receive", {});
    if (!delivery || another) throw new Error(`${this.name} takes one event at a time`);
    const { receipt, payload, ...place } = delivery;
    const event = decodeEvent(payload);
    this.receipts.set(event.id, receipt);
    this.context.history.record({
      type: "deliver",
      event: event.id,
      actor: this.name,
      ...place,
      checksum: checksumOf(payload),
    });
    return event;
  }

  /** Writes an event that it received to its output. */
  async forward(event: AppEvent): Promise<void> {
    await this.send(event, 0);
    this.reached(event, "forwarded");
  }

  async acknowledge(event: AppEvent): Promise<void> {
    const receipt = this.receipts.get(event.id) ?? -1;
    await this.call("acknowledge", { receipts: [receipt] });
    await this.call("release", { receipts: [receipt] });
    this.reached(event, "acknowledged");
  }

  /** Commits the event's change to Postgres on the stage's behalf, with the worker's own code and link. */
  async applyEffect(event: AppEvent, { server, schema }: Database, handling: Handling = {}): Promise<void> {
    const pool = openPool(server.deployment.layout.clientUrl, schema);
    const attempt = new EffectAttempt([{ event }], { handling, paymentsUrl: "" }, pool, () => Promise.resolve());
    const applied = await attempt.apply().finally(() => pool.end());
    this.reached(event, applied.size > 0 ? "committed" : "skipped");
  }

  private reached(event: AppEvent, step: string): void {
    this.context.history.record({ type: "step", event: event.id, actor: this.name, step });
  }

  async commit(): Promise<void> {
    await this.call("commit", {});
    for (const sent of this.uncommitted.splice(0)) this.context.history.record({ type: "ack", ...sent });
  }

  async abort(): Promise<void> {
    await this.call("abort", {});
    this.neverCommits("the transaction was aborted");
  }

  /** For an open transaction that can no longer commit, because its client is dead or fenced. */
  neverCommits(why: string): void {
    for (const { event } of this.uncommitted.splice(0)) {
      this.context.history.record({ type: "send-error", event, certain: true, error: why });
    }
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.process.kill();
  }

  private async send(event: AppEvent, partition: number): Promise<Place> {
    const [result] = await this.call("send", { messages: [{ ...messageOfEvent(event), partition }] });
    if (result && "place" in result) return result.place;
    throw new Error(`${this.name} could not send: ${result?.error ?? "it gave no result"}`);
  }

  private readonly call: Caller<DriverCalls> = (method, params) => {
    const answered = this.client.call(method, params).catch((error: unknown) => {
      throw new Error(`${this.name} could not ${method}: ${messageOf(error)}`);
    });
    return within(`${this.name} has answered "${method}"`, answered, this.context);
  };
}
