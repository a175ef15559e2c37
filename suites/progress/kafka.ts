import { defineCases, kafka, type CaseDefinition, type KafkaCluster } from "../../harness/index.js";
import {
  crashBeforeFirstCommit,
  crashBehindLaterEvent,
  stayAwayUntilOffsetsExpire,
  writeToNewPartition,
} from "./kafka-stories.js";

type Part = Omit<CaseDefinition<KafkaCluster>, "name" | "shows" | "story">;

const handling = { inbox: "same-transaction" } as const;
const latest: Part = {
  setting: "auto.offset.reset=latest; inbox",
  expect: ["missing-effect", "skipped-event"],
  consumer: { offsetReset: "latest" },
  handling,
};
const earliest: Part = { setting: "auto.offset.reset=earliest; inbox", expect: [], handling };

export default defineCases("progress", kafka({ config: { "offsets.retention.check.interval.ms": "300" } }), [
  {
    ...latest,
    name: "first-crash",
    shows: "A new group that starts at latest and dies before its first commit never applies its first events.",
    story: crashBeforeFirstCommit,
  },
  {
    ...earliest,
    name: "first-crash-earliest",
    shows: "A new group that starts at earliest gets its first events again.",
    twin: "first-crash",
    story: crashBeforeFirstCommit,
  },
  {
    ...latest,
    name: "new-partition",
    shows: "With latest, a group skips what a new partition took before the group knew of it.",
    story: writeToNewPartition,
  },
  {
    ...earliest,
    name: "new-partition-earliest",
    shows: "With earliest, a group reads a new partition from its first event.",
    twin: "new-partition",
    story: writeToNewPartition,
  },
  {
    ...latest,
    name: "offsets-expired",
    shows: "With latest, a group whose offsets expired while it was away skips all that came meanwhile.",
    story: stayAwayUntilOffsetsExpire,
  },
  {
    name: "offsets-expired-earliest",
    shows: "With earliest, a group whose offsets expired applies the whole log again.",
    setting: "auto.offset.reset=earliest; no inbox",
    expect: ["duplicate-effect"],
    story: stayAwayUntilOffsetsExpire,
  },
  {
    ...earliest,
    name: "offsets-expired-inbox",
    shows: "With earliest and an inbox, expired offsets cost only a second reading.",
    twin: ["offsets-expired-earliest", "offsets-expired"],
    story: stayAwayUntilOffsetsExpire,
  },
  {
    name: "commit-as-finished",
    shows: "An offset confirms all before it, so a handler that commits as it finishes loses a slower one's event.",
    setting: "concurrent handlers that each commit their own offset; inbox",
    expect: ["missing-effect"],
    consumer: { concurrent: true, commitsAsFinished: true },
    handling,
    story: crashBehindLaterEvent(0),
  },
  {
    name: "commit-in-order",
    shows: "Concurrent handlers lose nothing if each commit waits for the events before it.",
    setting: "concurrent handlers whose offsets are committed in order; inbox",
    expect: [],
    twin: "commit-as-finished",
    consumer: { concurrent: true },
    handling,
    story: crashBehindLaterEvent(2),
  },
]);
