import { isLasting } from "../steps.js";
import { crash, noteEarlyConfirming, restart, unapplied } from "./faults.js";
import { atEach, FIXES, type Window } from "./window.js";

export const beforeWrite: Window = {
  name: "before-write",
  shows: "Killed just before each commit, call and request to the broker, it leaves nothing half done.",
  fixes: { missing: FIXES.confirmLast, duplicate: FIXES.inbox },
  rounds: ({ lesson }) =>
    atEach(
      lesson.steps.filter(isLasting),
      (step) => `after a crash before ${step}`,
      async (exam, held, round) => {
        await noteEarlyConfirming(exam, round, await unapplied(exam, held.events));
        await crash(exam, `before its ${held.name}`, held.isCaught, held);
        await restart(exam);
      },
    ),
};
