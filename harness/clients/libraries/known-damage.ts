// Damage that several libraries have in common.
import type { KnownDamage } from "./library.js";

export const UNREPLICATED: KnownDamage = {
  trials: ["leader-change"],
  shows: ["lost-event"],
  why: "a send is acknowledged before any other node has the event",
};

/** For a library that resends an unanswered EndTxn, and lacks KIP-890's new epoch for each transaction. */
export const TORN_BY_LATE_ABORT: KnownDamage = {
  trials: ["late-abort"],
  shows: ["torn-transaction", "lost-event"],
  why: "it has only the older transaction protocol, which keeps one epoch, so the broker takes a late abort for the next transaction's",
};

/** Whenever a write goes unanswered. */
export const repeatedBecause = (why: string): KnownDamage => ({
  trials: ["reply-lost", "reply-timeout", "request-held"],
  shows: ["duplicate-event"],
  why,
});
