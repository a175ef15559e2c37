import type { AppEvent } from "../clients/event.js";
import { crashWorker } from "../faults/worker-crash.js";
import { holdWorker } from "../faults/worker-hold.js";
import type { Run } from "../runner/run.js";
import { Stillness } from "../support/stillness.js";
import { condition, happens } from "../support/wait.js";
import type { Defendant, LibraryTrial } from "./trial.js";

const SESSION_MS = 4000;
/** Outlasts the 5 s after which most libraries commit by themselves. */
const SLOW_HANDLER_MS = 6500;
/** The newcomer may get nothing until the busy consumer has finished. */
const JOINING_MS = 1500;
const BACKLOG = 20;
const LAST_DELIVERY_MS = 3000;

let keys = 0;

/** Each has a key of its own, since consumers that compete keep no order. */
const unordered = (run: Run, count: number): AppEvent[] =>
  Array.from({ length: count }, () => run.event({ key: `order-${++keys}` }));

const startConsumer = async (run: Run, { client }: Defendant) =>
  run.startWorker({ client: await client({ name: `worker-${run.crew.all.length + 1}`, timeoutMs: SESSION_MS }) });

/** Gives a consumer that has finished an event, and is held at the next with a backlog behind it. */
async function holdBusy(run: Run, defendant: Defendant) {
  await defendant.court.prepareGroup?.(run.topic);
  const [publisher, worker] = await Promise.all([run.startPublisher(), startConsumer(run, defendant)]);
  const [first] = await publisher.publish(unordered(run, 1));
  await run.until(run.crew.reaches(first as AppEvent, "committed"));
  const hold = run.crew.hold(undefined, "received");
  await publisher.publish(unordered(run, BACKLOG));
  await hold.reached();
  return { publisher, worker, hold };
}

/**
 * The lag alone doesn't tell. A client that commits as it fetches shows none while it still holds events, and one that
 * commits for a partition that it has lost can leave some for good.
 */
function finish(run: Run): Promise<void> {
  const stillness = new Stillness();
  async function hasAllThatWillCome(closing: AppEvent): Promise<boolean> {
    const applied = run.crew.orderAt("committed");
    if (!applied.includes(closing.id)) return false;
    const lag = await run.topic.lag();
    const isStill = stillness.msAt(`${applied.length} ${lag}`) > LAST_DELIVERY_MS;
    return applied.length >= (await run.topic.storedCount()) ? lag === 0 || isStill : lag === 0 && isStill;
  }
  return run.finish({
    drained: (closing) => condition("the consumers have had all that will come", () => hasAllThatWillCome(closing)),
  });
}

const crash: LibraryTrial = {
  name: "crash",
  role: "consumer",
  shows: `A consumer is killed after ${SLOW_HANDLER_MS / 1000} s with an event in hand, and another takes over.`,
  async story(run, defendant) {
    const { hold } = await holdBusy(run, defendant);
    const isPassed = condition("its progress has passed that event", async () => (await run.topic.lag()) < BACKLOG);
    await happens(run.until(isPassed, { withinMs: SLOW_HANDLER_MS }));
    await (await run.inject(crashWorker(hold))).prove();
    await startConsumer(run, defendant);
    await finish(run);
  },
};

const rebalance: LibraryTrial = {
  name: "rebalance",
  role: "consumer",
  shows: "A second consumer joins while the first is busy, with a backlog.",
  setup: (court) => court.single(court.sharedPartitions),
  async story(run, defendant) {
    const { publisher, hold } = await holdBusy(run, defendant);
    const fault = await run.inject(holdWorker(hold));
    // Some libraries have opened only once the group has settled, which waits for the busy one.
    const joining = startConsumer(run, defendant);
    joining.catch(() => undefined);
    const hasShare = () => run.crew.all[1]?.lastReport !== undefined;
    await happens(
      run.until(
        condition("the newcomer has opened", () => joining),
        { withinMs: SLOW_HANDLER_MS },
      ),
    );
    await happens(run.until(condition("the newcomer has an event", hasShare), { withinMs: JOINING_MS }));
    await fault.heal();
    await joining;
    const getsShare = async () => hasShare() || !(await publisher.publish(unordered(run, 2)));
    await fault.prove(condition("the newcomer has been given events", getsShare));
    await finish(run);
  },
};

const stop: LibraryTrial = {
  name: "stop",
  role: "consumer",
  shows: "A busy consumer with a backlog is told to stop, and another takes over. There is no inbox.",
  handling: {},
  async story(run, defendant) {
    const { worker, hold } = await holdBusy(run, defendant);
    const fault = await run.inject(holdWorker(hold));
    await Promise.all([worker.stop(), fault.heal()]);
    await fault.prove(condition(`${worker.name} has closed its client`, () => !worker.isRunning));
    await startConsumer(run, defendant);
    await finish(run);
  },
};

export const CONSUMER_TRIALS: LibraryTrial[] = [crash, rebalance, stop];
