import { isLasting } from "../steps.js";
import { crash, noteEarlyConfirming, restart, unapplied, withholdReply } from "./faults.js";
import { atEach, FIXES, type Window } from "./window.js";

export const afterCommit: Window = {
  name: "after-commit",
  shows:
    "Killed just after each commit, call and request to the broker, it neither repeats that nor leaves out the rest.",
  fixes: { duplicate: FIXES.inbox, missing: FIXES.confirmLast },
  rounds: ({ lesson }) =>
    atEach(
      lesson.steps.filter(isLasting),
      (step) => `after a crash just after ${step}`,
      async (exam, held, round) => {
        await withholdReply(exam, held);
        await noteEarlyConfirming(exam, round, await unapplied(exam, held.events));
        await crash(exam, `after its ${held.name}`, undefined, held);
        await restart(exam);
      },
    ),
};
