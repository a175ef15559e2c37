import { PRIMARY_NAME } from "../../clients/ioredis/connection.js";
import { asMap } from "../../clients/ioredis/stream.js";
import { follower, leader } from "../../cluster/roles.js";
import type { Run } from "../../runner/run.js";
import { consumerAway } from "../../scenarios/consumer-away.js";
import { cutOff } from "../../scenarios/cut-off.js";
import { diskLost } from "../../scenarios/disk-lost.js";
import { killed, restarted } from "../../scenarios/node-down.js";
import { powerCut } from "../../scenarios/power-cut.js";
import { replyLost } from "../../scenarios/reply-lost.js";
import { requestsLost } from "../../scenarios/requests-lost.js";
import { scaled, shortened, type Confirmed, type Rig } from "../../scenarios/rig.js";
import { pooled } from "../../scenarios/sender.js";
import { timingOf } from "../../scenarios/timing.js";
import { upgraded } from "../../scenarios/upgraded.js";
import { zoneLost } from "../../scenarios/zone-lost.js";
import { bytesOf, memory } from "../../settings/kinds.js";
import type { Demands } from "../../settings/promises.js";
import type { Values } from "../../settings/values.js";
import type { Weakness } from "../../settings/weakness.js";
import type { RedisCluster } from "./cluster.js";
import { redis } from "./plan.js";
import { VALKEY } from "./program.js";
import { behindUntilFailover, memoryFull, restartedAtOnce, sentinelKilled, stalePrimary } from "./scenarios.js";
import type { RedisSettings } from "./topology.js";
import { redisZoning } from "./zones.js";

const MOST_SENTINELS = 7;
const FAILOVER_TIMEOUT_MS = 5000;
/** What one of the load's events takes of Redis's memory. The load uses half of a limit, and leaves the rest to buffers. */
const EVENT_BYTES = 450;

async function readBack(run: Run<RedisCluster>, config: Record<string, string>, quorum: number): Promise<Confirmed[]> {
  const { probe, deployment } = run.cluster;
  const confirmed: Confirmed[] = [];
  for (const { name } of deployment.layout.servers) {
    const actual = asMap(await probe.on(name).config("GET", "*")) as Record<string, string | undefined>;
    for (const [key, value] of Object.entries(config)) {
      confirmed.push({
        name: `${name} ${key}`,
        expected: memory.read(value) ? String(bytesOf(value)) : value,
        actual: actual[key],
      });
    }
  }
  for (const { name } of deployment.layout.sentinels) {
    const watched = asMap(await probe.on(name).call("SENTINEL", "MASTER", PRIMARY_NAME));
    confirmed.push({ name: `${name} quorum`, expected: String(quorum), actual: String(watched.quorum) });
  }
  return confirmed;
}

export function redisRig(values: Values, demands: Demands, weaknesses: readonly Weakness[]): Rig<RedisCluster> {
  const waitFor = values.number("producer", "wait");
  const servers = Math.min(
    values.nodes,
    Math.max(3, waitFor + 2, values.number("broker", "min-replicas-to-write") + 2),
  );
  const ownSentinels = servers > 1 ? values.number("layout", "sentinels") : 0;
  const sentinels = Math.min(ownSentinels, MOST_SENTINELS);
  const ownQuorum = values.number("sentinel", "quorum", 2);
  // A quorum that can spare a Sentinel still can once they are scaled down.
  const quorum = Math.min(ownQuorum, ownQuorum < ownSentinels ? sentinels - 1 : sentinels);
  const downAfterMs = values.number("sentinel", "down-after-milliseconds", 30_000);
  const ownTimeoutMs = values.number("sentinel", "failover-timeout", 180_000);
  const failoverTimeoutMs = demands.availableMs ? ownTimeoutMs : Math.min(ownTimeoutMs, FAILOVER_TIMEOUT_MS);
  const timing =
    sentinels > 0
      ? timingOf(downAfterMs, 2000, 20_000, demands.availableMs)
      : timingOf(0, 0, 20_000, demands.availableMs);
  const failsOver = sentinels > 0 && values.text("broker", "replica-priority") !== "0";
  const config = { ...values.all("broker"), "repl-diskless-sync-delay": "0" };
  const directives = Object.fromEntries(Object.entries(config).map(([key, value]) => [key, value || '""']));
  const plan = (detectionMs: number, more?: RedisSettings) =>
    redis({
      valkey: values.text("layout", "version")?.startsWith(VALKEY.title),
      replicas: servers - 1,
      sentinels,
      quorum,
      failoverTimeoutMs,
      config: directives,
      downAfterMs: detectionMs,
      ...more,
    });
  const limitBytes = bytesOf(values.text("broker", "maxmemory") ?? "0");
  const hasLimit = limitBytes > 0;
  const deduplicate = values.text("producer", "deduplicate") === "true";
  const outage = { timing, keepsDisks: values.isPersistent };
  const failoverMs = timing.detectionMs + 60_000;
  const inZone = redisZoning(values).copiesInOneZone;
  const zone = {
    copies: inZone === values.nodes ? servers : Math.min(inZone, servers - 1),
    others: sentinels > Math.max(2, quorum) ? ["sentinel-1"] : [],
  };
  const adding = deduplicate ? "a script that adds each id once" : "a plain XADD";
  return {
    setup: { cluster: plan(timing.detectionMs), producer: { waitFor } },
    startSender: pooled<RedisCluster>(
      (run) => run.startPublisher({ producer: { waitFor, deduplicate, followFailover: false } }),
      values.producers,
    ),
    room: hasLimit ? { mostEvents: Math.ceil(limitBytes / 2 / EVENT_BYTES) } : {},
    client: `ioredis (${adding}, ${waitFor > 0 ? `a checked WAIT ${waitFor} and no resending` : "no WAIT"})`,
    scenarios: [
      ...(hasLimit ? [memoryFull] : []),
      // A shorter timer could let a failover hide the loss.
      { ...restartedAtOnce(values.isPersistent), setup: { cluster: plan(downAfterMs) } },
      diskLost(servers > 1 ? behindUntilFailover(failsOver, failoverMs) : undefined),
      zoneLost(zone, zone.copies < servers ? behindUntilFailover(failsOver, failoverMs) : undefined),
      ...(servers > 1 ? [cutOff(failsOver, timing.detectionMs)] : []),
      ...(failsOver ? [stalePrimary(failoverMs)] : []),
      replyLost(),
      requestsLost(),
      consumerAway(weaknesses, demands.retentionMs),
      killed(servers > 1 ? [leader, follower] : [leader], outage),
      restarted(outage),
      ...(failsOver ? [sentinelKilled(outage)] : []),
      { ...powerCut(values.isPersistent), setup: { cluster: plan(downAfterMs, { ownDisks: true }) } },
      {
        ...upgraded(values.isPersistent),
        setup: { cluster: plan(downAfterMs, { upgrade: { to: demands.upgradeTo } }) },
      },
    ],
    readBack: (run) => readBack(run, config, quorum),
    resumesWithinMs: timing.statedMs,
    notes: [
      ...scaled("servers", values.nodes, servers),
      ...scaled("Sentinels", ownSentinels, sentinels),
      ...shortened({
        "down-after-milliseconds": [sentinels > 0 ? downAfterMs : 0, timing.detectionMs],
        "failover-timeout": [sentinels > 0 ? ownTimeoutMs : 0, failoverTimeoutMs],
        "repl-diskless-sync-delay": [
          servers > 1 ? values.number("broker", "repl-diskless-sync-delay", 5) * 1000 : 0,
          0,
        ],
      }),
      ...(sentinels > 0 ? ["The Sentinels poll every second, and a stalled machine doesn't put them into tilt."] : []),
      ...(hasLimit ? ["To reach it quickly, the memory limit is lowered in memory-full, with its policy kept."] : []),
      "The client never trims the stream.",
    ],
    untestable: { transactions: "Redis Streams has no transactions that span a failover" },
  };
}
