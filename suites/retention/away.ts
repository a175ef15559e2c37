import type { AckedEvent, Cluster, Experiment, Publisher, Run } from "../../harness/index.js";

export interface Absence {
  publisher: Publisher;
  /** Applied before the worker left. */
  consumed: AckedEvent[];
  /** Published since. */
  backlog: AckedEvent[];
}

/** Has the broker clean up, as a fault with its proof. Returns the events that the broker's own state shows as removed. */
export type CleanUp<C extends Cluster> = (run: Run<C>, absence: Absence) => Promise<AckedEvent[]>;

const BACKLOG_KEPT = "the clean-up removed consumed events and kept every unread one";

async function cleanUpWhileAway<C extends Cluster>(run: Run<C>, cleanUp: CleanUp<C>) {
  const [publisher, worker] = await Promise.all([run.startPublisher(), run.startWorker()]);
  const consumed = await publisher.publish(2);
  await run.drain();
  await worker.stop();
  const backlog = await publisher.publish(3);

  const removed = await cleanUp(run, { publisher, consumed, backlog });
  run.expire(removed);
  await run.finish();
  return { removedAny: removed.length > 0, removedUnread: removed.some((event) => !consumed.includes(event)) };
}

export const expiredUnread = <C extends Cluster>(cleanUp: CleanUp<C>): Experiment<C> => ({
  name: "expired-unread",
  shows: "Retention doesn't wait for a consumer: one that returns too late goes on from what is left, with no error.",
  expect: ["missing-effect"],
  async story(run) {
    await cleanUpWhileAway(run, cleanUp);
  },
});

export const sizeLimit = <C extends Cluster>(cleanUp: CleanUp<C>): Experiment<C> => ({
  ...expiredUnread(cleanUp),
  name: "size-limit",
  shows: "A size limit removes unread events however young they are.",
});

export const backlogKept = <C extends Cluster>(cleanUp: CleanUp<C>): Experiment<C> => ({
  name: "backlog-kept",
  shows: "A consumer that returns within retention misses nothing, though the cleaner has run meanwhile.",
  expect: [],
  twin: "expired-unread",
  async story(run) {
    const { removedAny, removedUnread } = await cleanUpWhileAway(run, cleanUp);
    run.claim(BACKLOG_KEPT, removedAny && !removedUnread);
  },
});

export const sizeLimitKept = <C extends Cluster>(cleanUp: CleanUp<C>, shows: string): Experiment<C> => ({
  ...backlogKept(cleanUp),
  name: "size-limit-kept",
  shows,
  twin: "size-limit",
});
