import { defineCases, kafkaRegions } from "../../harness/index.js";
import { caughtUp, linkCut, staleProgress, staleProgressInbox } from "./experiments.js";
import { bothActive, bothActiveInbox, failback } from "./two-way.js";

export default defineCases("region-failover", kafkaRegions(), [
  { ...caughtUp, setting: "MirrorMaker has copied the events and the group's offset; inbox" },
  { ...linkCut, setting: "the switch comes while MirrorMaker can't reach A" },
  { ...staleProgress, setting: "no checkpoint has the group's last commits; no inbox" },
  { ...staleProgressInbox, setting: "no checkpoint has the group's last commits; inbox" },
  { ...bothActive, setting: "the same group has a consumer in each region" },
  { ...bothActiveInbox, setting: "a consumer in each region; inbox" },
  { ...failback, setting: "MirrorMaker resumes into the same topic; inbox; each region writes its own keys" },
]);
