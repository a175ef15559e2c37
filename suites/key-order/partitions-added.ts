import { addPartition, condition, holdWorker, type Experiment, type Run } from "../../harness/index.js";

/** A worker that joins takes over a partition, with any event that is not yet confirmed. */
const handling = { inbox: "same-transaction" } as const;

/** The key must move when the topic grows, and `workers` must be enough to handle its two partitions side by side. */
export function partitionsAdded(
  key: string,
  { workers }: { workers: number },
): Record<"withBacklog" | "drained", Experiment> {
  const story = (drainsFirst: boolean) => async (run: Run) => {
    const [first, later] = [run.event({ key }), run.event({ key })];
    const [before] = await (await run.startPublisher()).publish([first]);
    if (drainsFirst) {
      const worker = await run.startWorker();
      await run.drain();
      await worker.stop();
    }
    const growth = await run.inject(addPartition(run));
    // A new client, since one that runs learns of the partition only at its next refresh.
    const [after] = await (await run.startPublisher()).publish([later]);
    await growth.prove(
      condition("the key has moved to another partition", () => before?.partition !== after?.partition),
    );

    if (!drainsFirst) {
      const hold = run.crew.hold(first, "received");
      await run.startWorker();
      const slow = await run.inject(holdWorker(hold));
      for (let started = 1; started < workers; started++) await run.startWorker();
      await slow.prove(run.crew.reaches(later, "committed"));
    }
    await run.finish();
  };
  return {
    withBacklog: {
      name: "partitions-added",
      shows: "Adding partitions moves a key, and its new events overtake those that wait in the old partition.",
      expect: ["reordered-effect"],
      handling,
      story: story(false),
    },
    drained: {
      name: "partitions-added-drained",
      shows: "A key that moves keeps its order if its old partition was drained before the topic grew.",
      expect: [],
      twin: "partitions-added",
      handling,
      story: story(true),
    },
  };
}
