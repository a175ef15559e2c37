import { defineCases, pulsar } from "../../harness/index.js";
import { large, SKIPS_WHOLE_READ } from "../pulsar-clusters.js";
import { HOUR_MS } from "../time.js";
import { cutTail, cutTailReplicated } from "./experiments.js";

export default defineCases("damaged-file", large, [
  {
    ...cutTail,
    setting: "one bookie, whose journal is cut before its write cache is flushed",
    tolerate: SKIPS_WHOLE_READ,
    cluster: pulsar({ bookieConfig: { flushInterval: HOUR_MS } }),
  },
  { ...cutTailReplicated, setting: "quorums 2/2/2 on four bookies" },
]);
