import { crashAtHold, type Experiment, type KafkaCluster } from "../../harness/index.js";
import type { KafkaRun } from "../kafka-clusters.js";
import { keepOneHour } from "./kafka-clean-up.js";

/** The worker dies with its offset at an event that it has applied, and retention removes only what it has applied. */
async function fallBelowLogStart(run: KafkaRun): Promise<void> {
  const publisher = await run.startApplication();
  const applied = [run.event(), run.event()];
  const hold = run.crew.hold(applied[1], "committed");
  const consumed = await publisher.publish(applied);
  await crashAtHold(run, hold, 1);
  const backlog = await publisher.publish(3);

  run.expire(await keepOneHour(run, { publisher, consumed, backlog }));
  const [committed = -1, start] = [await run.topic.committed(0), await run.topic.offset("logStart")];
  run.claim("the log starts past the group's offset, at the first unread event", committed === 1 && start === 2);
  await run.finish();
}

export const belowLogStart: Experiment<KafkaCluster> = {
  name: "below-log-start",
  shows:
    "A group whose offset has fallen below the log's start resets to latest, and skips events that are still stored.",
  expect: ["missing-effect", "skipped-event"],
  handling: { inbox: "same-transaction" },
  story: fallBelowLogStart,
};

export const belowLogStartEarliest: Experiment<KafkaCluster> = {
  name: "below-log-start-earliest",
  shows: "A group that resets to earliest goes on from the first event that is still stored.",
  expect: [],
  twin: belowLogStart.name,
  handling: { inbox: "same-transaction" },
  story: fallBelowLogStart,
};
