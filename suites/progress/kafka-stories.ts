import { addPartition, condition, crashAtHold, operation } from "../../harness/index.js";
import type { KafkaRun } from "../kafka-clusters.js";

export async function crashBeforeFirstCommit(run: KafkaRun): Promise<void> {
  const publisher = await run.startApplication();
  const batch = [run.event(), run.event(), run.event()];
  const hold = run.crew.hold(batch[0], "received");
  await publisher.publish(batch);
  await crashAtHold(run, hold);
  run.claim("the group had committed no offset", (await run.topic.committed(0)) === undefined);
  await run.finish();
}

/** The default partitioner sends this key to partition 1 of 2. */
const IN_NEW_PARTITION = { key: "order-2" };

/** A client learns of a new partition at its next refresh, five minutes on by default, or as here when it restarts. */
export async function writeToNewPartition(run: KafkaRun): Promise<void> {
  const [first, worker] = await Promise.all([run.startPublisher(), run.startWorker()]);
  await first.publish([run.event({ key: "order-1" })]);
  await run.drain();
  await worker.stop();

  const growth = await run.inject(addPartition(run));
  const publisher = await run.startPublisher();
  const early = await publisher.publish([run.event(IN_NEW_PARTITION), run.event(IN_NEW_PARTITION)]);
  await growth.prove(
    condition(
      "the new partition holds events, and the group has no offset in it",
      async () => early.every(({ partition }) => partition?.endsWith("/1")) && !(await run.topic.committed(1)),
    ),
  );
  await run.startWorker();
  await publisher.publish([run.event(IN_NEW_PARTITION)]);
  await run.finish();
}

export async function stayAwayUntilOffsetsExpire(run: KafkaRun): Promise<void> {
  const { topic } = run;
  const [publisher, worker] = await Promise.all([run.startPublisher(), run.startWorker()]);
  await publisher.publish(2);
  await run.drain();
  await worker.stop();
  await publisher.publish(2);

  const expired = condition("the broker has expired the group's offset", async () => !(await topic.committed(0)));
  await (
    await run.inject(operation("offset-expiry", topic.group, () => topic.shortenOffsetRetention(), expired))
  ).prove();
  await run.finish();
}

/** The worker dies once a later event has overtaken a slow one. `lag` is what the broker then shows. */
export const crashBehindLaterEvent = (lag: number) => async (run: KafkaRun) => {
  const publisher = await run.startApplication();
  const [slow, quick] = [run.event({ key: "order-1" }), run.event({ key: "order-2" })];
  const hold = run.crew.hold(slow, "received");
  await publisher.publish([slow, quick]);
  await run.until(run.crew.reaches(quick, "committed"));
  await crashAtHold(run, hold, lag);
  await run.finish();
};
