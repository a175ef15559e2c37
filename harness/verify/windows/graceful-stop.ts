import { operation } from "../../faults/operation.js";
import { condition } from "../../support/wait.js";
import { duration } from "../../support/words.js";
import { isLasting } from "../steps.js";
import { hasEnded, restart } from "./faults.js";
import { atEach, FIXES, type Window } from "./window.js";

/** Long enough for a handler of SIGTERM to begin. */
const BRIEF_HOLD_MS = 1000;

export const gracefulStop: Window = {
  name: "graceful-stop",
  shows: "Sent SIGTERM at each step, it finishes the events in hand or leaves them unconfirmed.",
  fixes: {
    missing:
      "On SIGTERM, stop taking events, and confirm only those whose transactions have committed. Leave a buffer unconfirmed unless it was written.",
    duplicate: FIXES.inbox,
  },
  rounds({ lesson }) {
    const steps = lesson.steps.filter((step, at) => at === 0 || isLasting(step));
    return atEach(
      steps,
      (step) => `after SIGTERM at ${step}`,
      async (exam, held) => {
        const { first, run, spec, graceMs } = exam;
        const hasExited = condition(`${first.name} has exited`, () => !first.isRunning);
        const stop = async () => {
          await first.terminate();
          // Once, the step outlasts the service's own patience with its shutdown.
          if (!(await exam.happens(hasExited, held.step === steps[0] ? spec.holdMs : BRIEF_HOLD_MS))) {
            await held.release();
            if (!(await exam.happens(hasExited, graceMs))) {
              run.claim(`it was still running ${duration(graceMs)} after SIGTERM, and was killed`, true);
            }
          }
          await first.kill();
          await held.cut();
        };
        const target = `${first.name} at its ${held.name}`;
        const fault = await run.inject(operation("consumer-stop", target, stop, hasEnded(exam, "ended after SIGTERM")));
        await fault.prove(held.isCaught);
        await restart(exam);
      },
    );
  },
};
