import { setTimeout as delay } from "node:timers/promises";
import { condition, until } from "../../support/wait.js";
import type { Publisher, PublisherContext } from "./publisher.js";

const KEYS = 4;
const MOST_IN_A_ROW = 32;

export type LoadTarget = Pick<Publisher, "persist"> & Partial<Pick<Publisher, "persistInARow">>;

/** Steady traffic: one event at a time, each until it is acknowledged. */
export class Load {
  acknowledged = 0;
  private readonly inARow: number;
  private stopping = false;
  private readonly stopped: Promise<void>;

  constructor(
    publisher: LoadTarget,
    private readonly context: PublisherContext,
    eventsPerSecond: number,
  ) {
    // No timer is finer than a millisecond, so the events that are due in one go together.
    this.inARow = Math.max(1, Math.min(Math.ceil(eventsPerSecond / 1000), MOST_IN_A_ROW));
    this.stopped = this.run(publisher, eventsPerSecond).catch((error: unknown) => context.abort(error as Error));
  }

  async untilMoreAcked(count: number): Promise<void> {
    // The row under way is counted at its end, though most of it may be acknowledged already.
    const wanted = this.acknowledged + this.inARow - 1 + count;
    const reached = condition(`${count} more events are acknowledged`, () => this.acknowledged >= wanted);
    await until(reached, { signal: this.context.signal });
  }

  /** Returns once the last event is acknowledged. */
  stop(): Promise<void> {
    this.stopping = true;
    return this.stopped;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.stop();
  }

  private async run(publisher: LoadTarget, eventsPerSecond: number): Promise<void> {
    const { events, signal } = this.context;
    const length = this.inARow;
    while (!this.stopping) {
      const nextAt = performance.now() + (1000 * length) / eventsPerSecond;
      const due = Array.from({ length }, (_, at) =>
        events.next({ key: `order-${((this.acknowledged + at) % KEYS) + 1}` }),
      );
      if (publisher.persistInARow) await publisher.persistInARow(due);
      else for (const event of due) await publisher.persist(event);
      this.acknowledged += length;
      const aheadMs = nextAt - performance.now();
      if (aheadMs > 0) await delay(aheadMs, undefined, { signal });
    }
  }
}
