import { defineCases } from "../../harness/index.js";
import { large, oddlySet, SKIPS_WHOLE_READ } from "../pulsar-clusters.js";
import { cutTail, cutTailReplicated } from "./experiments.js";

export default defineCases("damaged-file", large, [
  {
    ...cutTail,
    setting: "one bookie, whose journal is cut before its write cache is flushed",
    tolerate: SKIPS_WHOLE_READ,
    cluster: oddlySet,
  },
  { ...cutTailReplicated, setting: "quorums 2/2/2 on four bookies" },
]);
