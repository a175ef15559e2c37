import { operation } from "../../faults/operation.js";
import type { VerifyTarget } from "../../brokers/verify-target.js";
import { condition } from "../../support/wait.js";
import { drain } from "../drain.js";
import { isLasting } from "../steps.js";
import { withholdReply } from "./faults.js";
import { atEach, FIXES, type Round, type Window } from "./window.js";

/** The reply that the tap catches may be an empty one. */
const MOST_TRIES = 8;

const deliveryLost = (delivery: NonNullable<VerifyTarget["delivery"]>): Round => ({
  when: `after the reply was lost to its ${delivery.type}`,
  cause: "The broker had handed the event out. Read without NOACK, and claim pending entries regularly.",
  async play(exam) {
    const { run, taps, traces, feed, script, spec } = exam;
    const { type } = delivery;
    for (let tries = 0; tries < MOST_TRIES; tries++) {
      const event = await script.event(undefined, spec.inputs[0]);
      const id = await taps.broker.call("arm", { of: "reply", type, action: "hold" });
      await feed.offer([event]);
      const isCaught = async () => (await taps.broker.call("sighting", { id })).caught !== undefined;
      const isLost = condition(
        `the broker has handed out ${event.id}, and the tap has held that reply`,
        async () => (await isCaught()) && (await delivery.hasHandedOutAll(run)) && !(await traces.read()).has(event),
      );
      await exam.happens(condition("a reply is held", isCaught), exam.graceMs);
      if (await isLost.holds()) {
        const fault = await run.inject(operation("lost-reply", type, () => Promise.resolve(), isLost));
        await fault.prove();
        await taps.broker.call("cut", { id });
        return undefined;
      }
      await taps.broker.call("release", { id });
      await drain(exam);
    }
    return { why: `no reply to ${type} was caught with an event in it`, isRuledOut: true };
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
