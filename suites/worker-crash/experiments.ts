import type { Experiment } from "../../harness/index.js";
import { loseCommitReply, RETRY_WAS_SKIPPED } from "./commit-lost.js";
import { crashAfterProgress, crashAndRedeliver } from "./crash.js";
import { purgeInboxThenReplay } from "./inbox-purge.js";
import { pausePastSession } from "./slow-worker.js";

/** These differ in what the worker does, so their settings are the same on every broker. */
export const workerCrashes: (Experiment & { setting: string })[] = [
  {
    name: "no-inbox",
    shows: "A worker that dies between its commit and its progress gets the event again, and applies it again.",
    setting: "no inbox",
    expect: ["duplicate-effect"],
    story: crashAndRedeliver("committed"),
  },
  {
    name: "inbox",
    shows: "An inbox row in the change's own transaction makes a redelivery harmless.",
    setting: "inbox and change in one transaction",
    expect: [],
    twin: "no-inbox",
    handling: { inbox: "same-transaction" },
    story: crashAndRedeliver("committed"),
  },
  {
    name: "progress-first",
    shows: "Progress before the effect loses the event in a crash, and the broker shows no lag.",
    setting: "progress before the effect",
    expect: ["missing-effect"],
    handling: { progressFirst: true },
    story: crashAfterProgress,
  },
  {
    name: "split-transaction",
    shows: "An inbox row committed apart from the change makes the redelivery skip an event that was never applied.",
    setting: "inbox and change in two transactions",
    expect: ["missing-effect"],
    handling: { inbox: "own-transaction" },
    story: crashAndRedeliver("inbox-committed"),
  },
  {
    name: "commit-first",
    shows:
      "A worker that dies before its commit has left neither progress nor an inbox row, so its successor applies the event.",
    setting: "inbox and change in one transaction, and progress after it",
    expect: [],
    twin: ["progress-first", "split-transaction"],
    handling: { inbox: "same-transaction" },
    story: crashAndRedeliver("written"),
  },
  {
    name: "inbox-expired",
    shows: "An inbox protects against a replay only for as long as it keeps its rows.",
    setting: "inbox rows purged before a replay",
    expect: ["duplicate-effect"],
    handling: { inbox: "same-transaction" },
    story: purgeInboxThenReplay,
  },
  {
    name: "inbox-expired-guarded",
    shows: "A sequence number in the entity's own row outlasts the inbox, and turns a replay away.",
    setting: "inbox rows purged before a replay; the update requires the previous sequence",
    expect: [],
    twin: "inbox-expired",
    handling: { inbox: "same-transaction", sequenceGuard: true },
    story: purgeInboxThenReplay,
  },
  {
    name: "provider-call",
    shows: "A rollback takes back the inbox row but not the payment, so the redelivery charges again.",
    setting: "an HTTP payment inside the inbox's transaction",
    expect: ["duplicate-effect"],
    handling: { inbox: "same-transaction", payment: "plain" },
    story: crashAndRedeliver("charged"),
  },
  {
    name: "provider-key",
    shows: "With the event id as its idempotency key, a repeated payment charges once.",
    setting: "an HTTP payment with an idempotency key",
    expect: [],
    twin: "provider-call",
    handling: { inbox: "same-transaction", payment: "idempotency-key" },
    story: crashAndRedeliver("charged"),
  },
  {
    name: "commit-lost",
    shows: "A worker that never hears of its commit can safely retry behind an inbox.",
    setting: "inbox and change in one transaction",
    expect: [],
    bite: RETRY_WAS_SKIPPED,
    handling: { inbox: "same-transaction" },
    story: loseCommitReply,
  },
];

export const slowWorker: Experiment = {
  name: "slow-worker",
  shows: "A worker that is only slow, not dead, applies an event that the broker has since given to another.",
  expect: ["duplicate-effect"],
  story: pausePastSession,
};

export const slowWorkerInbox: Experiment = {
  name: "slow-worker-inbox",
  shows: "When two workers hold one event, an inbox lets only one apply it.",
  expect: [],
  twin: slowWorker.name,
  handling: { inbox: "same-transaction" },
  story: pausePastSession,
};
