import { DrivenClient, type ClientContext, type ClientProcess } from "../../clients/driven-client.js";
import { messageOfEvent, type AppEvent } from "../../clients/event.js";
import type { ClientSpec, Place, SendResult } from "../../clients/protocol.js";
import type { HistoryWriter } from "../../history/writer.js";
import { condition, until } from "../../support/wait.js";
import type { EventSource } from "./events.js";
import { recordAttempt, Send, sendEntry } from "./send.js";

export type AckedEvent = AppEvent & Place;

export interface AppContext extends ClientContext {
  history: HistoryWriter;
  events: EventSource;
}

/** The sending half of the application: a real client in a driver's process. */
export class Publisher {
  readonly process: ClientProcess;
  readonly client: DrivenClient;

  constructor(
    readonly name: string,
    spec: ClientSpec,
    private readonly context: AppContext,
  ) {
    this.client = new DrivenClient(name, spec, context);
    this.process = this.client.process;
  }

  /** Starts one attempt and leaves it open. */
  send(event: AppEvent = this.context.events.next()): Send {
    const attempt = this.client
      .call("send", { messages: [messageOfEvent(event)] })
      .then(([result]) => result as SendResult);
    return new Send(event, attempt, this.context, () => this.ping());
  }

  /** One attempt at several events, which is answered as one. */
  sendBatch(events: readonly AppEvent[]): Promise<SendResult[]> {
    const messages = events.map(messageOfEvent);
    const sends = events.map((event, at) => sendEntry(event, messages[at]?.payload));
    return recordAttempt(sends, this.client.call("send", { messages }), this.context.history);
  }

  /** A round trip through the client's process. A driver that doesn't know the call shows as much by its error. */
  async ping(): Promise<void> {
    await this.client.call("ping", {}).catch(() => undefined);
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
    const isAcked = condition(`${event.id} is acknowledged`, () => this.send(event).acked());
    await until(isAcked, { signal: this.context.signal });
    return event;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.process.kill();
  }
}
