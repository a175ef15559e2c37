import { condition, losePower, type Condition, type Experiment, type Run } from "../../harness/index.js";
import { nodeFailure, POSITIONS_REUSED } from "./common.js";

const EVENTS = 5;

/** The kernel may write unsynced events back in time, as on a stalled machine. The cut has then shown nothing. */
const tookEvents = (run: Run) =>
  condition("the log is back shorter", async () => (await run.topic.read({ uncached: true })).length < EVENTS);

async function cutPowerEverywhere(run: Run, evidence?: Condition): Promise<void> {
  const publisher = await run.startPublisher();
  await publisher.publish(EVENTS);

  const fault = await run.inject(losePower(run.cluster));
  await run.probe("during");
  await run.recover();
  await fault.prove(evidence);
  await run.finish({ publisher: await run.startPublisher() });
}

export const powerLoss: Experiment = {
  ...nodeFailure,
  name: "power-loss",
  shows: "Copies in memory don't help when every node loses power: what was not synced is gone.",
  expect: ["lost-event"],
  tolerate: POSITIONS_REUSED,
  story: (run) => cutPowerEverywhere(run, tookEvents(run)),
};

export const powerLossSynced: Experiment = {
  ...nodeFailure,
  name: "power-loss-synced",
  shows: "An event that is synced before its acknowledgement outlives a power cut on every node.",
  expect: [],
  twin: powerLoss.name,
  story: cutPowerEverywhere,
};
