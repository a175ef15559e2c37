import type { KnownDamage } from "../library.js";

/** For a library that resends an unanswered EndTxn, and lacks KIP-890's new epoch for each transaction. */
export const TORN_BY_LATE_ABORT: KnownDamage = {
  trials: ["late-abort"],
  shows: ["torn-transaction", "lost-event"],
  why: "it has only the older transaction protocol, which keeps one epoch, so the broker takes a late abort for the next transaction's",
};
