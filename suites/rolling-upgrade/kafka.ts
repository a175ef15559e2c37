import { defineCases, kafka } from "../../harness/index.js";
import { inBatches } from "../node-failure/common.js";
import { keptThrough, lostIn } from "./experiments.js";

const upgrade = { from: "3.9.2" };

export default defineCases("rolling-upgrade", kafka({ upgrade }), [
  {
    ...lostIn(false),
    ...inBatches,
    name: "no-volume",
    shows: "An upgrade replaces the broker's container, and with no volume its only copy goes with the old one.",
    setting: `from Kafka ${upgrade.from}; one copy, on a disk that goes with its container`,
  },
  {
    ...keptThrough("no-volume", false),
    ...inBatches,
    name: "replicated",
    shows:
      "A broker that returns from its upgrade empty copies every event back, from brokers of either major version.",
    setting: `from Kafka ${upgrade.from}; three copies on disks that go with their containers, min.insync.replicas=2, acks=all`,
    cluster: kafka({ nodes: 3, config: { "min.insync.replicas": "2" }, upgrade }),
  },
]);
