import { checksumOf } from "../../clients/event.js";
import type { Caller } from "../../support/lines.js";
import type { DriverCalls, Message, Place } from "../../clients/protocol.js";
import type { HistoryWriter } from "../../history/writer.js";
import { messageOf } from "../../support/errors.js";

export type Output = Message & { seq: number };

/** One transaction of a stage. Whatever becomes of it, each of its sends gets one answer in the history. */
export class Transaction {
  private sent: ({ event: string } & Place)[] = [];
  private mayCommit = false;

  constructor(
    private readonly names: { transaction: string; producer: string },
    private readonly call: Caller<DriverCalls>,
    private readonly history: Pick<HistoryWriter, "recordAll">,
  ) {}

  /** Writes them in two halves, as an application with several sends does. Returns once all of them are in the log. */
  async write(outputs: readonly Output[], halfway?: () => Promise<unknown>): Promise<void> {
    this.history.recordAll(
      outputs.map(({ id: event, key, seq, payload }) => ({
        type: "send",
        event,
        key,
        seq,
        ...this.names,
        checksum: checksumOf(payload),
      })),
    );
    this.sent = outputs.map(({ id }) => ({ event: id }));
    const half = Math.ceil(outputs.length / 2);
    await this.send(outputs.slice(0, half), 0);
    if (half === outputs.length) return;
    await halfway?.();
    await this.send(outputs.slice(half), half);
  }

  async commit(): Promise<void> {
    this.mayCommit = true;
    await this.call("commit", {});
    this.history.recordAll(this.sent.splice(0).map((sent) => ({ type: "ack", ...sent })));
  }

  /** No commit will be asked for from here on. Returns whether it certainly can't commit. */
  giveUp(why: unknown): boolean {
    const failure = { certain: !this.mayCommit, error: messageOf(why) };
    this.history.recordAll(this.sent.splice(0).map(({ event }) => ({ type: "send-error", event, ...failure })));
    return failure.certain;
  }

  private async send(outputs: readonly Output[], from: number): Promise<void> {
    const results = await this.call("send", {
      messages: outputs.map(({ id, key, payload }) => ({ id, key, payload })),
    });
    for (const [at, result] of results.entries()) {
      if ("error" in result) throw new Error(result.error);
      Object.assign(this.sent[from + at] ?? {}, result.place);
    }
  }
}
