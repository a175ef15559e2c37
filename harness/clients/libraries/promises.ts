import { NO_RECOVERY, type DamageName } from "../../history/anomalies.js";
import type { DriverRole } from "../protocol.js";

interface PromiseTerms {
  role: DriverRole;
  /** Heads its column. */
  title: string;
  means: string;
  brokenBy: readonly DamageName[];
  /** What a client does that doesn't keep it. */
  breach: string;
  /** No library is excused from it. */
  isImplied?: boolean;
}

const LOSS = ["lost-event", "vanished-event", "position-conflict", "position-mismatch"] as const;
const SKIP = ["missing-effect", "skipped-event", "premature-progress"] as const;

export const CLIENT_PROMISES = [
  "no-loss",
  "survives-failover",
  "no-duplicates",
  "ordered",
  "recovers",
  "no-skips",
  "survives-crash",
  "clean-stop",
  "atomic",
] as const;
export type ClientPromise = (typeof CLIENT_PROMISES)[number];

/** What a client library can promise. */
export const TERMS_OF: Record<ClientPromise, PromiseTerms> = {
  "no-loss": {
    role: "producer",
    title: "No loss",
    means: "While the servers stay up, an event that it acknowledges is stored, and where it says.",
    brokenBy: LOSS,
    breach: "loses",
    isImplied: true,
  },
  "survives-failover": {
    role: "producer",
    title: "Failover",
    means: "An event that it acknowledges outlives the node that took it.",
    brokenBy: LOSS,
    breach: "loses",
  },
  "no-duplicates": {
    role: "producer",
    title: "No repeats",
    means: "An event that is sent once is stored at most once.",
    brokenBy: ["duplicate-event"],
    breach: "repeats",
  },
  ordered: {
    role: "producer",
    title: "Order",
    means: "A key's events are stored in the order of their sends, even if several are in flight.",
    brokenBy: ["reordered-event", "reordered-effect"],
    breach: "reorders",
  },
  recovers: {
    role: "producer",
    title: "Recovers",
    means:
      "Once a fault is over, it answers every send, and can send again. So can a transactional client that is restarted.",
    brokenBy: [NO_RECOVERY],
    breach: "stuck",
    isImplied: true,
  },
  "no-skips": {
    role: "consumer",
    title: "No skips",
    means: "A rebalance or a graceful stop passes over no event.",
    brokenBy: SKIP,
    breach: "skips",
    isImplied: true,
  },
  "survives-crash": {
    role: "consumer",
    title: "Crash",
    means: "An event that a crashed consumer had not finished is delivered again.",
    brokenBy: SKIP,
    breach: "skips",
  },
  "clean-stop": {
    role: "consumer",
    title: "Clean stop",
    means: "After a graceful stop, no event that was finished is delivered again.",
    brokenBy: ["duplicate-effect"],
    breach: "repeats",
  },
  atomic: {
    role: "transactions",
    title: "Transactions",
    means: "A committed transaction can be read whole and once, and any other not at all.",
    brokenBy: ["torn-transaction", "aborted-read", "phantom-event", "phantom-effect", "duplicate-event", ...LOSS],
    breach: "tears",
    isImplied: true,
  },
};

export const isPromised = (promise: ClientPromise, stated: readonly ClientPromise[]): boolean =>
  TERMS_OF[promise].isImplied ?? stated.includes(promise);
