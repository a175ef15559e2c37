import { defineCases, redis } from "../../harness/index.js";
import { inBatches } from "../node-failure/common.js";
import { keptThrough, lostIn } from "./experiments.js";

const upgrade = { from: "7.0" };
/** With no Sentinel the primary returns as the primary, as it does when it is back before a failover. */
const withReplica = (appendonly: string) =>
  redis({ replicas: 1, sentinels: 0, config: { appendonly, save: '""' }, upgrade });

export default defineCases("rolling-upgrade", withReplica("no"), [
  {
    ...lostIn(true),
    ...inBatches,
    name: "no-persistence",
    shows: "A primary that saves nothing returns from its upgrade empty, and its replica copies that.",
    setting: `from Redis ${upgrade.from}; a replica and a checked WAIT 1, with no snapshot and no append-only file`,
  },
  {
    ...keptThrough("no-persistence", true),
    ...inBatches,
    name: "append-only",
    shows: "A later replica follows an earlier primary, and the later version loads the earlier one's files.",
    setting: "the same, with appendonly yes",
    cluster: withReplica("yes"),
  },
]);
