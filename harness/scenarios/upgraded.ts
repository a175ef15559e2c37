import { rollingUpgrade } from "../faults/rolling-upgrade.js";
import { happens } from "../support/wait.js";
import type { Scenario } from "./scenario.js";

const EVENTS_A_STEP = 20;
/** A worker whose topic has gone with a disk never catches up. */
const CATCH_UP_MS = 5000;

/** For a cluster whose plan has an `upgrade`. */
export const upgraded = (keepsDisks = true): Scenario => ({
  name: "rolling-upgrade",
  shows: `Under traffic, one node after another shuts down and comes back on a later version, ${keepsDisks ? "on its data" : "empty"}.`,
  threatens: ["upgrade"],
  control: "redis/rolling-upgrade/no-persistence",
  async story(run, trial) {
    const [first] = await Promise.all([trial.begin(), run.startWorker()]);
    await run.until(run.crew.reaches(first, "progressed"));
    const load = trial.startLoad();
    // So that every mix of versions takes writes.
    const afterEach = () => load.untilMoreAcked(EVENTS_A_STEP);
    await afterEach();
    await (await run.inject(rollingUpgrade(run, { isEphemeral: !keepsDisks, afterEach }))).prove();
    // The ending replaces the worker. With events in hand that would be a second fault, which reorders them on Redis.
    load.halt();
    await happens(run.drain(run.topic, { withinMs: CATCH_UP_MS }));
    await trial.finish();
  },
});
