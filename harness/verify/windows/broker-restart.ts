import { kill } from "../../faults/kill.js";
import { isLasting, type ServiceStep } from "../steps.js";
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
      stepBeforeBroker(lesson.steps.filter(isLasting)),
      (step) => `after the broker died at ${step}`,
      async ({ run, target }, held) => {
        const down = await run.inject(kill(run.cluster, await target.brokerNode(run)));
        await held.release();
        await down.prove(held.isCaught);
        await run.recover();
      },
    ),
};
