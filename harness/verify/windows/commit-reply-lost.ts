import { isLasting } from "../steps.js";
import { withholdReply } from "./faults.js";
import { atEach, FIXES, type Window } from "./window.js";

export const commitReplyLost: Window = {
  name: "commit-reply-lost",
  shows: "When a commit, a call or a request to the broker succeeds and its reply is lost, the retry repeats nothing.",
  fixes: {
    duplicate: `A failed COMMIT may have succeeded, so every retry must pass the inbox again. ${FIXES.inbox}`,
    missing: FIXES.keepFailed,
  },
  rounds: ({ lesson }) =>
    atEach(lesson.steps.filter(isLasting), (step) => `after the reply was lost to ${step}`, withholdReply),
};
