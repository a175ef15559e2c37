import { checksumOf, encodeEvent, type AppEvent } from "../../clients/event.js";
import type { Place, SendResult } from "../../clients/protocol.js";
import type { Entry } from "../../history/records.js";
import type { HistoryWriter } from "../../history/writer.js";
import { messageOf } from "../../support/errors.js";
import { happens, within } from "../../support/wait.js";

type Recorder = Pick<HistoryWriter, "recordAll">;

export function sendEntry(event: AppEvent, payload = encodeEvent(event)): Extract<Entry, { type: "send" }> {
  const { id, key, seq, value, producer } = event;
  return { type: "send", event: id, key, seq, value, producer, checksum: checksumOf(payload) };
}

/** Records the sends now, and their results when they come. If the attempt rejects, their fate is unknown. */
export function recordAttempt(
  sends: readonly ReturnType<typeof sendEntry>[],
  /** Starts no sooner than this function returns. */
  attempt: Promise<SendResult[]>,
  history: Recorder,
): Promise<SendResult[]> {
  const ended = attempt.catch((error: unknown) => sends.map(() => ({ error: messageOf(error), certain: false })));
  history.recordAll(sends);
  return ended.then((results) => {
    history.recordAll(
      sends.map(({ event }, at): Entry => {
        const result = results[at] as SendResult;
        return "place" in result ? { type: "ack", event, ...result.place } : { type: "send-error", event, ...result };
      }),
    );
    return results;
  });
}

/** One attempt to send an event, recorded when it starts and when it ends. */
export class Send {
  /** What the client has reported so far. */
  result: SendResult | undefined;
  private readonly settled: Promise<SendResult>;

  constructor(
    readonly event: AppEvent,
    /** Starts no sooner than this constructor returns. If it rejects, the attempt's fate is unknown. */
    attempt: Promise<SendResult>,
    private readonly context: { history: Recorder; signal: AbortSignal },
    /** A round trip through the client's process. */
    private readonly ping: () => Promise<unknown>,
  ) {
    const recorded = recordAttempt([sendEntry(event)], Promise.all([attempt]), context.history);
    this.settled = recorded.then(([result]) => (this.result = result as SendResult));
  }

  get isOpen(): boolean {
    return this.result === undefined;
  }

  get isAcked(): boolean {
    return this.result !== undefined && "place" in this.result;
  }

  /** Waits for the client's answer, good or bad. */
  ended(withinMs?: number): Promise<SendResult> {
    return within(`the send of ${this.event.id} has ended`, this.settled, { withinMs, signal: this.context.signal });
  }

  async acked(): Promise<Place> {
    const result = await this.ended();
    if ("error" in result) throw new Error(`${this.event.id} was not acknowledged: ${result.error}`);
    return result.place;
  }

  /** The application's own deadline. The client carries on, and what it reports later is recorded too. */
  async giveUpAfter(deadlineMs: number): Promise<void> {
    if (!(await this.staysOpenFor(deadlineMs))) return;
    const error = `waited ${deadlineMs / 1000} s until the send of ${this.event.id} has ended`;
    this.context.history.recordAll([{ type: "send-error", event: this.event.id, certain: false, error }]);
  }

  /** The client's process must run at both ends of the time, or its own stall would pass for the broker's silence. */
  private async staysOpenFor(ms: number): Promise<boolean> {
    const isAwake = () =>
      within("the publisher answers", Promise.race([this.ping(), this.settled]), { signal: this.context.signal });
    await isAwake();
    if (await happens(this.ended(ms))) return false;
    await isAwake();
    return this.isOpen;
  }
}
