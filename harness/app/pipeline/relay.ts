import { setTimeout as delay } from "node:timers/promises";
import { checksumOf, decodeEvent, messageOfEvent } from "../../clients/event.js";
import type { Caller } from "../../support/lines.js";
import type { ClientSpec, Delivery, DriverCalls } from "../../clients/protocol.js";
import { messageOf } from "../../support/errors.js";
import { condition, DeadlineMissed, happens, until, within } from "../../support/wait.js";
import type { AppContext } from "../publisher/publisher.js";
import { Stage } from "../stage.js";
import { outputId } from "./lineage.js";
import { Transaction, type Output } from "./transaction.js";

export const LARGEST_TRANSACTION = 500;
/** A dead stage's transaction may hold up the workers for this long. */
export const TRANSACTION_TIMEOUT_MS = 10_000;
/** By then the broker has given up on the transaction. */
const ANSWER_MS = 2 * TRANSACTION_TIMEOUT_MS;
/** As in Kafka Streams with exactly-once processing. */
const COMMIT_INTERVAL_MS = 100;
const ABORT_EVERY = 5;
/** A JVM starts and compiles its driver first. */
const FIRST_TRANSACTIONS_MS = 180_000;

/** Keeps a stage reading, transforming and writing in transactions, and aborts some of them on purpose. */
export class Relay {
  /** The newest one, alive or not. */
  stage: Stage | undefined;
  /** It holds no input. */
  isIdle = true;
  private readonly counts = { stages: 0, begun: 0, committed: 0, aborted: 0, outputs: 0 };
  private readonly stopped = new AbortController();
  private readonly signal: AbortSignal;
  private readonly ended: Promise<void>;
  private lastError = "none";
  /** Those who wait for a transaction that is half written. Each holds the stage there until it settles. */
  private readonly visitors = new Set<() => Promise<unknown>>();

  constructor(
    private readonly client: ClientSpec,
    private readonly context: AppContext,
  ) {
    this.signal = AbortSignal.any([context.signal, this.stopped.signal]);
    this.ended = this.run();
  }

  /** A run's control: with no commit or no abort, it couldn't tell the two apart. */
  async untilControlled(): Promise<void> {
    const hasDoneBoth = condition("the stage has committed one transaction and aborted another", () => {
      if (this.counts.committed > 0 && this.counts.aborted > 0) return true;
      throw new Error(this.lastError);
    });
    await until(hasDoneBoth, { withinMs: FIRST_TRANSACTIONS_MS, signal: this.signal });
  }

  /** Does this between two writes of a transaction, while the stage waits. If none gets there in time, it does it anyway. */
  async halfway(act: () => Promise<void>, withinMs: number): Promise<void> {
    let acting: Promise<void> | undefined;
    const visit = () => (acting ??= act());
    this.visitors.add(visit);
    await happens(
      until(
        condition("a transaction is half written", () => acting !== undefined),
        { withinMs },
      ),
    );
    this.visitors.delete(visit);
    await visit();
  }

  [Symbol.asyncDispose](): Promise<void> {
    this.stopped.abort(new Error("the stage was stopped"));
    return this.ended;
  }

  /** A stage that can't abort its way out of an error gives way to a new one, which starts from the committed progress. */
  private async run(): Promise<void> {
    while (!this.signal.aborted) {
      try {
        await using stage = (this.stage = new Stage(`stage-${++this.counts.stages}`, this.client, this.context));
        for (;;) await Promise.all([this.relayBatch(stage), delay(COMMIT_INTERVAL_MS)]);
      } catch (error) {
        this.lastError = messageOf(error);
      }
    }
  }

  private async relayBatch({ name, client }: Stage): Promise<void> {
    const { counts, signal } = this;
    const call: Caller<DriverCalls> = (method, params) =>
      within(`${name} has answered "${method}"`, client.call(method, params), {
        withinMs: method === "receive" ? Infinity : ANSWER_MS,
        signal,
      });
    this.isIdle = true;
    const deliveries = await call("receive", {});
    this.isIdle = false;
    const outputs = this.transform(deliveries, name);
    const receipts = deliveries.map(({ receipt }) => receipt);
    const number = ++counts.begun;
    const transaction = new Transaction({ transaction: `T${number}`, producer: name }, call, this.context.history);

    await call("begin", { timeoutMs: TRANSACTION_TIMEOUT_MS });
    try {
      await transaction.write(outputs, () => Promise.allSettled([...this.visitors].map((visit) => visit())));
      await call("acknowledge", { receipts });
      if (number % ABORT_EVERY === 0) throw new Error("its transaction was aborted on purpose");
      await transaction.commit();
      counts.committed++;
    } catch (error) {
      if (!transaction.giveUp(error) || error instanceof DeadlineMissed) throw error;
      await call("abort", {});
      counts.aborted++;
    }
    await call("release", { receipts });
  }

  /** The payload keeps the input's key and number, so the load can tell how far the workers have come. */
  private transform(deliveries: readonly Delivery[], actor: string): Output[] {
    const inputs = deliveries.map((delivery) => ({ ...delivery, event: decodeEvent(delivery.payload) }));
    this.context.history.recordAll(
      inputs.map(({ event, payload, partition, position }) => ({
        type: "deliver",
        event: event.id,
        actor,
        partition,
        position,
        checksum: checksumOf(payload),
      })),
    );
    return inputs.map(({ event, payload, ...place }) => {
      const seq = ++this.counts.outputs;
      // The input's own payload gives the output a like size.
      return { ...messageOfEvent({ ...event, id: outputId(event.id, place, seq), padding: payload }), seq };
    });
  }
}
