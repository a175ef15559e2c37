import type { AppEvent, ClientSpec, Place } from "../../brokers/client.js";
import type { HistoryWriter } from "../../history/writer.js";
import { messageOf } from "../../support/errors.js";
import { within } from "../../support/wait.js";
import { Child, type ChildContext } from "../child.js";
import type { EventSource } from "./events.js";
import type { PublisherProcess } from "./process.js";
import { persist, Send } from "./send.js";

export type AckedEvent = AppEvent & Place;

export interface PublisherContext extends ChildContext {
  history: HistoryWriter;
  events: EventSource;
}

/** The sending half of the application: a real client in a process of its own. */
export class Publisher {
  readonly process: Child<PublisherProcess>;

  constructor(
    readonly name: string,
    private readonly context: PublisherContext,
  ) {
    this.process = new Child(name, "app/publisher/process", {}, context);
  }

  async start(client: ClientSpec): Promise<this> {
    await within(
      `${this.name} has connected`,
      this.process.remote.start(client, this.context.history.handle),
      this.context,
    );
    return this;
  }

  /** Starts one attempt and leaves it open. */
  send(event: AppEvent = this.context.events.next()): Send {
    const attempt = () =>
      this.process.remote.send(event).catch((error: unknown) => ({ error: messageOf(error), certain: false }));
    const ping = () => this.requestsWritten().catch(() => undefined);
    return new Send(event, attempt, this.context.history, this.context.signal, ping);
  }

  /** Evidence that a request was really lost, not merely late. Undefined where the client can't tell. */
  requestsWritten(): Promise<number | undefined> {
    return this.process.remote.requestsWritten();
  }

  /** Sends this many new events, or these, one at a time. Each must be acknowledged at its first attempt. */
  async publish(what: number | readonly AppEvent[]): Promise<AckedEvent[]> {
    const events =
      typeof what === "number" ? Array.from({ length: what }, () => this.context.events.next()) : [...what];
    const acked: AckedEvent[] = [];
    for (const event of events) acked.push({ ...event, ...(await this.send(event).acked()) });
    return acked;
  }

  /** Sends the event again after every failure, as an outbox would, and never twice at once. */
  async persist(event: AppEvent = this.context.events.next()): Promise<AppEvent> {
    await persist(event, () => this.send(event), this.context.signal);
    return event;
  }

  /** Persists each in turn. Its own process records them, since a round trip for each takes as long as Redis does. */
  async persistInARow(events: readonly AppEvent[]): Promise<void> {
    const deadline = { withinMs: Infinity, signal: this.context.signal };
    const failure = await within("they are acknowledged", this.process.remote.persistInARow(events), deadline);
    if (failure) throw new Error(failure);
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.process.kill();
  }
}
