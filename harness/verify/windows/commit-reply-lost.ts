import type { VerifyTarget } from "../../brokers/verify-target.js";
import { intercept } from "../../faults/intercept.js";
import { operation } from "../../faults/operation.js";
import { condition } from "../../support/wait.js";
import { duration } from "../../support/words.js";
import { RAISE_PATIENCE } from "../sandbox.js";
import { isLasting } from "../steps.js";
import { withholdReply } from "./faults.js";
import { atEach, FIXES, type Round, type Window } from "./window.js";

/** Enough for the empty replies that many readers get before one has the event. */
const HOLDS = 64;

/** Holds every reply, and lets go only those that came before the event was handed out. So that one can't slip by. */
const deliveryLost = (delivery: NonNullable<VerifyTarget["delivery"]>): Round => ({
  when: `after the reply was lost to its ${delivery.type}`,
  cause: "The broker had handed the event out. Read without NOACK, and claim pending entries regularly.",
  async play(exam) {
    const { run, taps, traces, feed, script, spec } = exam;
    const { type } = delivery;
    const event = await script.event(undefined, spec.inputs[0]);
    // They catch in this order.
    const holds = Array.from({ length: HOLDS }, () => intercept(taps.broker, { of: "reply", type, action: "hold" }));
    for (const hold of holds) await hold.inject();
    await feed.offer([event]);

    const isHeld = condition("the reply with the event is held", async () => {
      if (!(await holds[0]?.hasCaught())) return false;
      if (await delivery.hasHandedOutAll(run)) return true;
      await holds.shift()?.heal();
      return false;
    });
    const isLost = condition(
      `the broker has handed out ${event.id}, and the tap has held that reply`,
      async () => (await isHeld.holds()) && !(await holds.at(-1)?.hasCaught()) && !(await traces.read()).has(event),
    );
    const wasLost = await exam.happens(isLost, spec.patienceMs);
    if (wasLost) await (await run.inject(operation("lost-reply", type, () => Promise.resolve(), isLost))).prove();
    // From the last, so that a connection which comes back meets no further hold.
    for (const hold of holds.reverse()) await (wasLost ? hold.cut() : hold.heal());
    if (wasLost) return undefined;
    return {
      why: `no reply to ${type} with an event in it was caught in ${duration(spec.patienceMs)}. ${RAISE_PATIENCE}`,
    };
  },
});

export const commitReplyLost: Window = {
  name: "commit-reply-lost",
  shows: "When a commit, a call or a request to the broker succeeds and its reply is lost, the retry repeats nothing.",
  fixes: {
    duplicate: `A failed COMMIT may have succeeded, so every retry must pass the inbox again. ${FIXES.inbox}`,
    missing: FIXES.keepFailed,
  },
  rounds: ({ lesson, target: { delivery }, spec }) => [
    ...atEach(lesson.steps.filter(isLasting), (step) => `after the reply was lost to ${step}`, withholdReply),
    ...(delivery && !spec.request ? [deliveryLost(delivery)] : []),
  ],
};
