import { defineCases, redis } from "../../harness/index.js";
import { crashAndRedeliver, crashAt } from "./crash.js";
import { slowWorker, slowWorkerInbox, workerCrashes } from "./experiments.js";

export default defineCases("worker-crash", redis(), [
  ...workerCrashes,
  { ...slowWorker, setting: "XAUTOCLAIM after 1 s; no inbox" },
  { ...slowWorkerInbox, setting: "XAUTOCLAIM after 1 s; inbox" },
  {
    name: "never-claimed",
    shows: "Redis redelivers nothing by itself: a dead worker's entry stays pending until someone claims it.",
    setting: "replaced under a new name, with no XAUTOCLAIM",
    expect: ["missing-effect"],
    consumer: { claimAfterMs: false },
    async story(run) {
      await crashAt(run, "received");
      await run.finish({ drained: (closing) => run.crew.reaches(closing, "progressed") });
      const owners = (await run.topic.pending()).map(([, owner]) => owner);
      run.claim("the entry is still pending for the dead worker", owners.join() === "worker-1");
    },
  },
  {
    name: "plain-read",
    shows: "Without a group Redis keeps no progress, so a new worker never sees what the dead one held.",
    setting: "XREAD from $, with no group",
    expect: ["missing-effect"],
    consumer: { readAfter: "$" },
    async story(run) {
      await crashAt(run, "received");
      await run.finish({ drained: (closing) => run.crew.reaches(closing, "committed") });
    },
  },
  {
    name: "claimed",
    shows: "In a group a dead worker's entry stays pending, and a successor that claims it applies it.",
    setting: "a group, and XAUTOCLAIM after 1 s",
    expect: [],
    twin: ["never-claimed", "plain-read"],
    story: crashAndRedeliver("received"),
  },
]);
