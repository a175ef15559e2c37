import {
  BUSY_LOAD,
  defineCases,
  leaderMovedFrom,
  onLeader,
  operation,
  redis,
  restartedAtOnce,
  tell,
  type RedisCluster,
  type Run,
} from "../../harness/index.js";
import { belowQuorum } from "./below-quorum.js";
import { inBatches, nodeFailure, RESENT } from "./common.js";
import { earlyAck, quorumAck } from "./early-ack.js";
import { powerLoss, powerLossSynced } from "./power-loss.js";
import { replicated } from "./replicated.js";
import { singleCopy } from "./single-copy.js";
import { waitAll, waitOne } from "./stale-primary.js";

const withSentinels = (config: Record<string, string>, more = {}) => redis({ replicas: 2, config, ...more });
const appendOnly = { appendonly: "yes" };
// Sentinel's own default, which outlasts a restart.
const patient = { downAfterMs: 30_000 };

async function handOver(run: Run<RedisCluster>): Promise<void> {
  const load = run.startLoad(await run.startPublisher(), BUSY_LOAD);
  await load.untilMoreAcked(100);
  const primary = await run.topic.leader();
  const handover = operation("sentinel-failover", primary, () => run.cluster.failOver(), leaderMovedFrom(run, primary));
  await (await run.inject(onLeader(run, handover))).prove();
  await run.finish();
}

export default defineCases("node-failure", withSentinels(appendOnly), [
  {
    ...replicated,
    ...inBatches,
    setting: "two replicas and a checked WAIT 1",
    producer: { waitFor: 1, batching: true },
  },
  { ...earlyAck, setting: "two replicas and no WAIT", producer: { waitFor: 0 } },
  { ...quorumAck, setting: "two replicas and a checked WAIT 1", producer: { waitFor: 1 } },
  { ...waitOne, setting: "two replicas and a checked WAIT 1", producer: { waitFor: 1, followFailover: false } },
  { ...waitAll, setting: "two replicas and a checked WAIT 2", producer: { waitFor: 2, followFailover: false } },
  { ...singleCopy, setting: "no replica", cluster: redis({ config: appendOnly }) },
  {
    ...belowQuorum,
    setting: "min-replicas-to-write 1, and no WAIT",
    producer: { waitFor: 0 },
    cluster: withSentinels({ ...appendOnly, "min-replicas-to-write": "1" }),
  },
  {
    ...nodeFailure,
    name: "planned-handover",
    shows: "SENTINEL FAILOVER leaves the old primary taking writes for seconds, and then discards them.",
    setting: "SENTINEL FAILOVER; no WAIT, and a client that stays connected",
    expect: ["lost-event"],
    tolerate: { "duplicate-event": "a send that was under way when the old primary was demoted is sent again" },
    ...inBatches,
    producer: { waitFor: 0, followFailover: false, batching: true },
    story: handOver,
  },
  {
    ...nodeFailure,
    name: "planned-handover-all",
    shows:
      "Once a replica is promoted, the old primary can't gather every replica's confirmation, and acknowledges no more.",
    setting: "SENTINEL FAILOVER; a checked WAIT 2, and a client that stays connected",
    expect: [],
    tolerate: RESENT,
    twin: "planned-handover",
    ...inBatches,
    producer: { waitFor: 2, followFailover: false, batching: true },
    story: handOver,
  },
  {
    ...nodeFailure,
    name: "empty-restart",
    shows: "A primary that restarts empty before Sentinel acts empties its replicas too, WAIT or no WAIT.",
    setting: "no persistence, and a restart within down-after-milliseconds",
    expect: ["lost-event"],
    cluster: withSentinels({ save: '""' }, patient),
    producer: { waitFor: 2 },
    ...tell(restartedAtOnce()),
  },
  {
    ...nodeFailure,
    name: "persistent-restart",
    shows: "A primary that restarts on its append-only file has all that it acknowledged, and so do its replicas.",
    setting: "appendonly yes, and a restart within down-after-milliseconds",
    expect: [],
    twin: "empty-restart",
    cluster: withSentinels(appendOnly, patient),
    producer: { waitFor: 2 },
    ...tell(restartedAtOnce()),
  },
  {
    ...powerLoss,
    ...inBatches,
    setting: "appendfsync no",
    cluster: withSentinels({ ...appendOnly, appendfsync: "no" }, { ...patient, ownDisks: true }),
  },
  {
    ...powerLossSynced,
    ...inBatches,
    setting: "appendfsync always",
    cluster: withSentinels({ ...appendOnly, appendfsync: "always" }, { ...patient, ownDisks: true }),
  },
]);
