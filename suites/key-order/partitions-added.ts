import { addPartition, condition, holdWorker, type Experiment, type Run } from "../../harness/index.js";

/** A worker that joins takes over a partition, with any event that is not yet confirmed. */
const handling = { inbox: "same-transaction" } as const;

/**
 * When the topic grows, the key `moves` must leave its partition, and the key `stays` must go to that one. `workers` must
 * be enough to handle the two partitions side by side.
 */
export function partitionsAdded(
  { moves, stays }: { moves: string; stays: string },
  { workers }: { workers: number },
): Record<"withBacklog" | "drained", Experiment> {
  const story = (drainsFirst: boolean) => async (run: Run) => {
    const [first, later] = [run.event({ key: moves }), run.event({ key: moves })];
    const neighbour = run.event({ key: stays });
    const [before] = await (await run.startPublisher()).publish([first]);
    if (drainsFirst) {
      const worker = await run.startWorker();
      await run.drain();
      await worker.stop();
    }
    const growth = await run.inject(addPartition(run));
    // A new client, since one that runs learns of the partition only at its next refresh.
    const [beside, after] = await (await run.startPublisher()).publish([neighbour, later]);
    await growth.prove(
      condition(
        "the key has moved to another partition, and another key's event is in its old one",
        () => before?.partition !== after?.partition && before?.partition === beside?.partition,
      ),
    );

    // The old partition is slow, drained or not: its oldest event that waits is held until the new one has got ahead.
    const oldest = run.crew.visitors(first, "committed").length > 0 ? neighbour : first;
    const hold = run.crew.hold(oldest, "received");
    await run.startWorker();
    const slow = await run.inject(holdWorker(hold));
    for (let started = 1; started < workers; started++) await run.startWorker();
    await slow.prove(run.crew.reaches(later, "committed"));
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
