import { distance } from "fastest-levenshtein";
import { conflictsOf } from "../../settings/conflicts.js";
import { isUnset, putDerived } from "../../settings/derived.js";
import { count, LAYOUT, takes } from "../../settings/kinds.js";
import { findSetting, type ClusterConfig, type WrittenSetting } from "../../settings/model.js";
import type { ConfigRules } from "../../settings/rules.js";
import { ANY_VALUE, EMPTIED_BY_REBOOT, IN_TEMPORARY_FOLDER } from "../../settings/untested.js";
import { checkRedisPeers } from "./peers.js";
import { NEWEST_REDIS, OLDEST_REDIS } from "./program.js";
import { REDIS_PRODUCER, REDIS_SENTINEL, REDIS_SERVER, redisOrValkeyRelease } from "./settings.js";
import { redisWeaknesses } from "./weaknesses.js";
import { redisZoning } from "./zones.js";

/** A lone server has nothing to fail over to. */
function deriveRedis(config: ClusterConfig): void {
  const nodes = findSetting(config.settings, "layout", "nodes");
  if (nodes?.value === "1" && isUnset(config, "layout", "sentinels")) {
    putDerived(config, { ...nodes, key: "sentinels", value: "0", because: "there is one server" });
  }
}

function check(config: ClusterConfig, entries: readonly WrittenSetting[]): void {
  const { get, add, atMost, nodes } = conflictsOf(config);
  for (const remark of config.notApplied) {
    const { key, nearest } = remark;
    // Redis won't start with a key that it doesn't know. One that is further off may be a newer version's.
    if (nearest && distance(key, nearest) <= 2)
      add(`Redis refuses to start with ${key}; did you mean ${nearest}?`, remark);
  }
  checkRedisPeers(config, entries);
  if (get("broker", "min-replicas-max-lag")?.value !== "0") {
    atMost(get("broker", "min-replicas-to-write"), nodes, "there are too few replicas, so every write is refused", 1);
  }
  atMost(get("producer", "wait"), nodes, "there are too few replicas to confirm a write", 1);
  const sentinels = get("layout", "sentinels");
  if (sentinels?.value !== "0") atMost(get("sentinel", "quorum"), sentinels, "they can never agree to fail over");
}

/** It has no `limits`: a stream that is never trimmed reaches the memory limit at any traffic, which a fault tests. */
export const redisRules: ConfigRules = {
  behaviours: {
    layout: { ...LAYOUT, version: takes(redisOrValkeyRelease), sentinels: takes(count) },
    broker: REDIS_SERVER,
    sentinel: REDIS_SENTINEL,
    producer: REDIS_PRODUCER,
  },
  openEnded: /^(search|ts|bf|cf|json)[-.]/,
  spell: (key) => key.toLowerCase().replace(/^sentinel$/, "monitor"),
  counts: { nodes: "servers, the primary included,", sentinels: "Sentinels" },
  releases: {
    known: [OLDEST_REDIS, "7.2", "7.4", "8.0", "8.2", "8.4", "8.6", NEWEST_REDIS],
    oldest: OLDEST_REDIS,
    installsLines: true,
  },
  untested: [
    [/^dir$/, IN_TEMPORARY_FOLDER, ["power-loss"], EMPTIED_BY_REBOOT],
    [
      /^(user|aclfile)$/,
      ANY_VALUE,
      ["no-loss", "available"],
      "ACLs decide whether replicas and Sentinels can do their work",
    ],
    [/^loadmodule$/, ANY_VALUE, ["upgrade"], "a module must load in the new version too"],
  ],
  derive: deriveRedis,
  check,
  weaknesses: redisWeaknesses,
  zoning: redisZoning,
};
