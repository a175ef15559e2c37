import { condition } from "../../support/wait.js";
import type { Examination } from "../examination.js";
import { isLasting } from "../steps.js";
import { crash, noteEarlyConfirming, restart, unapplied } from "./faults.js";
import { atEach, FIXES, type Round, type Window } from "./window.js";

/** Gives a confirmation that waits for a timer the time to go out. */
const hold = (exam: Examination) => exam.happens(exam.owesNothing, exam.spec.holdMs);

/** Only one event is held, so a service that works concurrently finishes those after it. */
const middleWriteHeld = (): Round => ({
  when: "after a crash while the database was slow",
  async play(exam) {
    await using gate = await exam.holdMiddleWrite();
    if (gate.miss) return gate.miss;
    const { middle } = gate;

    await hold(exam);
    await noteEarlyConfirming(exam, this, await unapplied(exam, gate.all));
    // A statement that timed out has left the gate, and a row that names no event can't show that it is still to come.
    const waits = condition("a write waits at the gate", async () => (await gate.held()).length > 0);
    const isProven = exam.rowsNameEvents || (await exam.happens(waits, exam.graceMs));
    const hasNoRow = condition(`${middle.id} has no row`, async () => !(await exam.traces.read()).hasRow(middle));
    await crash(exam, `held with ${middle.id}`, exam.rowsNameEvents ? hasNoRow : undefined);
    gate.open();
    await restart(exam);
    return isProven ? undefined : { why: `it gave up the write that was held, and was killed with none under way` };
  },
});

export const databaseHeld: Window = {
  name: "database-held",
  shows: "While a write, a commit, a call or a publication hangs, its progress does not run ahead of that event.",
  fixes: { missing: FIXES.confirmLast, duplicate: FIXES.inbox },
  rounds: ({ lesson }) => [
    ...(lesson.points.length > 0 ? [middleWriteHeld()] : []),
    ...atEach(
      lesson.steps.filter((step) => isLasting(step) && !step.confirms),
      (step) => `after a crash while ${step} hung`,
      async (exam, held, round) => {
        await hold(exam);
        await noteEarlyConfirming(exam, round, await unapplied(exam, held.events));
        await crash(exam, `held before its ${held.name}`, held.isCaught, held);
        await restart(exam);
      },
    ),
  ],
};
