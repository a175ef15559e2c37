import { kill } from "../../faults/kill.js";
import { condition } from "../../support/wait.js";
import { isLasting, type ServiceStep } from "../steps.js";
import { unapplied } from "./faults.js";
import { atEach, FIXES, type Window } from "./window.js";

/** The last one before the service turns to the broker, or else that request itself. */
function stepBeforeBroker(steps: readonly ServiceStep[]): ServiceStep[] {
  const at = steps.findIndex(({ side }) => side === "broker");
  return at < 0 ? steps.slice(-1) : steps.slice(Math.max(at - 1, 0), Math.max(at, 1));
}

export const brokerRestart: Window = {
  name: "broker-restart",
  shows:
    "When the broker dies between its commit and its next request there, it comes back and carries on where it was.",
  fixes: { duplicate: FIXES.inbox, missing: FIXES.confirmLast },
  rounds: ({ lesson }) =>
    atEach(
      stepBeforeBroker(lesson.steps.filter((step) => isLasting(step) && !step.isRare)),
      (step) => `after the broker died at ${step}`,
      async (exam, held) => {
        const { run, target, feed } = exam;
        // Only a broker that is up can show this, and it lasts while the step is held.
        const isUnfinished = condition(
          `its events were unfinished while its ${held.name} was on the way to the broker`,
          async () => (await feed.owed()) > 0 || (await unapplied(exam, held.events)) > 0,
        );
        const isBrokers = held.step.side === "broker";
        const wasUnfinished = isBrokers && (await isUnfinished.holds());
        const down = await run.inject(kill(run.cluster, await target.brokerNode(run)));
        await held.release();
        await down.prove(
          isBrokers ? condition(isUnfinished.what, () => wasUnfinished) : held.isAnswered(" while the broker was down"),
        );
        await run.recover();
      },
    ),
};
