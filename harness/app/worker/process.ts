import "./navigator.js";
import pg from "pg";
import { checksumOf, decodeEvent } from "../../clients/event.js";
import type { Caller } from "../../support/lines.js";
import { connectToHarness, crash } from "../../clients/parent.js";
import type { Delivery, DriverCalls } from "../../clients/protocol.js";
import { chunks, groupBy } from "../../support/lists.js";
import { condition, until } from "../../support/wait.js";
import { openPool } from "../pool.js";
import { EffectAttempt, type InHand } from "./apply.js";
import { openConsumer } from "./consumer.js";
import type { Step, StepListener, StepReport, WorkerSetup } from "./handling.js";

/** A statement that Postgres itself refuses won't do better next time; a lost connection may. */
const isPermanent = (error: unknown): boolean =>
  error instanceof pg.DatabaseError && error.code?.startsWith("42") === true;

type Facts = Omit<StepReport, "step">;

let consumer: Caller<DriverCalls>;

function inHand({ payload, partition, position, deliveryCount, cumulative }: Delivery): InHand & { facts: Facts } {
  const event = decodeEvent(payload);
  const { id, key, seq } = event;
  const checksum = checksumOf(payload);
  return { event, position, facts: { event: id, key, seq, partition, position, deliveryCount, cumulative, checksum } };
}

/** For deliveries that share a receipt. */
function handlerFor(setup: WorkerSetup): (deliveries: Delivery[]) => Promise<void> {
  const pool = openPool(setup.databaseUrl, setup.schema);
  const { progressFirst, sequenceGuard } = setup.handling;
  let toReject = setup.handling.rejectOnce;

  type Batch = ReturnType<typeof inHand>[];
  const report = (batch: Batch, stepOf: (each: InHand) => Step) =>
    harness("reached", { reports: batch.map((each) => ({ step: stepOf(each), ...each.facts })) });
  const reach = (step: Step, batch: Batch) => report(batch, () => step);
  const failed = (step: Step, batch: Batch) => (error: unknown) => {
    console.error(batch[0]?.event.id, step, error);
    // One event stands for its batch, or a long outage would swamp the history.
    return reach(step, batch.slice(0, 1));
  };

  async function apply(batch: Batch): Promise<void> {
    const attempt = () =>
      new EffectAttempt(batch, setup, pool, reach)
        .apply()
        .catch((error: unknown) => (isPermanent(error) ? crash(error) : failed("retrying", batch)(error)));
    const applied = (await until(condition("the events are applied", attempt), { withinMs: Infinity })) as Set<InHand>;
    await report(batch, (each) => (applied.has(each) ? "committed" : "skipped"));
  }

  async function handle(batch: Batch, receipts: number[]): Promise<void> {
    const progress = () =>
      consumer("acknowledge", { receipts }).then(
        (isKept) => (isKept ? reach("progressed", batch) : undefined),
        failed("progress-failed", batch),
      );
    await reach("received", batch);
    if (batch.some(({ event }) => event.id === toReject)) {
      toReject = undefined;
      if (await consumer("reject", { receipts })) return reach("rejected", batch);
    }
    if (progressFirst) await progress();
    // The guard compares each event with the row that its forerunner left.
    for (const part of chunks(batch, sequenceGuard ? 1 : batch.length)) await apply(part);
    if (!progressFirst) await progress();
  }

  return async (deliveries) => {
    const receipts = deliveries.slice(0, 1).map(({ receipt }) => receipt);
    await handle(deliveries.map(inHand), receipts);
    await harness("finished", { events: deliveries.length });
    await consumer("release", { receipts });
  };
}

/** The library decides how many are in hand at once. */
async function consume(handle: (deliveries: Delivery[]) => Promise<void>): Promise<never> {
  for (;;) {
    for (const batch of groupBy(await consumer("receive", {}), ({ receipt }) => String(receipt))) {
      handle(batch).catch(crash);
    }
  }
}

const workerProcess = {
  async start(setup: WorkerSetup): Promise<void> {
    consumer = await openConsumer(setup.client);
    consume(handlerFor(setup)).catch(crash);
  },
  stop: () => consumer("close", {}),
};

const toHarness = connectToHarness({ offered: workerProcess, onError: crash });
const harness: Caller<StepListener> = (method, params) => toHarness.call(method, params);
