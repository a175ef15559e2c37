import {
  condition,
  type AckedEvent,
  type Cluster,
  type Experiment,
  type Publisher,
  type Run,
  type Worker,
} from "../../harness/index.js";

export interface Log {
  /** For whatever more the broker needs before it compacts, such as an event that closes a segment. */
  publisher: Publisher;
  /** In the order published. A value of null is a tombstone. */
  events: AckedEvent[];
}

/**
 * Has the broker compact all of these events, as a fault with its proof. Returns those that the broker's own state
 * shows as removed. The topic has one partition, and its `reader` gets the compacted view.
 */
export type Compact<C extends Cluster> = (run: Run<C>, log: Log) => Promise<AckedEvent[]>;

const REBUILT_FROM_LESS = "compaction removed every overwritten value, and the rebuild saw none of them";

const placeOrders = (run: Run, publisher: Publisher) =>
  publisher.publish(["order-1", "order-2"].map((key) => run.event({ key, value: "placed" })));

const payOneDeleteOther = (run: Run, publisher: Publisher) =>
  publisher.publish([run.event({ key: "order-1", value: "paid" }), run.event({ key: "order-2", value: null })]);

/** Folds the topic into a second copy of the state, from the snapshot's position if there is one. */
const startRebuild = (run: Run): Promise<Worker> =>
  run.startWorker({ asReader: true, handling: { rebuild: true, savePosition: "same-transaction" } });

/** The live worker has applied every event by the time it is compacted, so only the rebuilt state is in question. */
async function compactThenRebuild<C extends Cluster>(run: Run<C>, compact: Compact<C>, log: Log) {
  await run.drain();
  const removed = await compact(run, log);
  run.expire(removed);
  const rebuild = await startRebuild(run);
  await run.finish({
    drained: (closing) =>
      condition("the worker and the rebuild have both reached the end", () => {
        const arrived = run.crew.visitors(closing, "committed");
        return run.crew.running.every((worker) => arrived.includes(worker));
      }),
    judgeState: "rebuilt_orders",
  });
  return (event: AckedEvent) =>
    removed.some(({ id }) => id === event.id) && !run.crew.visitors(event, "received").includes(rebuild);
}

const readings = (run: Run) => ({
  replayStartsAfter: async () => (await run.db.savedPosition()) ?? "nothing",
  rebuiltState: async () =>
    (await run.db.state("rebuilt_orders")).map(({ key, value }) => `${key}=${JSON.stringify(value)}`),
});

/** The case's consumer must read the compacted view. */
export const compactedHistory = <C extends Cluster>(compact: Compact<C>): Experiment<C> => ({
  name: "compacted-history",
  shows: "A compacted topic is no history: a consumer that needs every event gets only the last of each key.",
  expect: ["missing-effect"],
  async story(run) {
    const publisher = await run.startPublisher();
    const events = await placeOrders(run, publisher);
    events.push(...(await publisher.publish(["paid", "shipped"].map((value) => run.event({ key: "order-1", value })))));
    run.expire(await compact(run, { publisher, events }));
    await run.finish();
  },
});

export const compactedState = <C extends Cluster>(compact: Compact<C>): Experiment<C> => ({
  name: "compacted-state",
  shows: "A compacted topic, read from its start, gives the latest state of every key, deletes included.",
  expect: [],
  bite: REBUILT_FROM_LESS,
  readings,
  async story(run) {
    const publisher = await run.startApplication();
    const placed = await placeOrders(run, publisher);
    const events = [...placed, ...(await payOneDeleteOther(run, publisher))];
    const wasMissed = await compactThenRebuild(run, compact, { publisher, events });
    run.claim(REBUILT_FROM_LESS, placed.every(wasMissed));
  },
});

/** Deletes a key after a snapshot was taken, and rebuilds from that. Says whether the rebuild missed the tombstone. */
async function rebuildFromSnapshot<C extends Cluster>(run: Run<C>, compact: Compact<C>): Promise<boolean> {
  const [publisher, snapshotter] = await Promise.all([run.startPublisher(), startRebuild(run), run.startWorker()]);
  const placed = await placeOrders(run, publisher);
  const holdsBoth = () => placed.every((event) => run.crew.visitors(event, "committed").includes(snapshotter));
  await run.until(condition("the snapshot holds both orders", holdsBoth));
  await snapshotter.stop();

  const later = await payOneDeleteOther(run, publisher);
  const wasMissed = await compactThenRebuild(run, compact, { publisher, events: [...placed, ...later] });
  return later.filter(({ value }) => value === null).every(wasMissed);
}

/** `compact` must go on until the tombstone itself is removed. */
export const tombstoneMissed = <C extends Cluster>(compact: Compact<C>): Experiment<C> => ({
  name: "tombstone-missed",
  shows: "A rebuild from an old snapshot keeps a deleted key for good, once compaction has removed its tombstone.",
  expect: ["stale-state"],
  readings,
  async story(run) {
    run.claim("the tombstone was removed before the rebuild resumed", await rebuildFromSnapshot(run, compact));
  },
});

export const tombstoneKept = <C extends Cluster>(compact: Compact<C>): Experiment<C> => ({
  name: "tombstone-kept",
  shows: "A rebuild that resumes while compaction still keeps the tombstone deletes the key too.",
  expect: [],
  twin: "tombstone-missed",
  readings,
  async story(run) {
    await rebuildFromSnapshot(run, compact);
  },
});
