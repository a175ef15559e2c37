import { isUnset, putDerived } from "../../settings/derived.js";
import { DEFAULT_SOURCE, findSetting, type ClusterConfig, type WrittenSetting } from "../../settings/model.js";
import { forgetOtherRacks, racksAsZones } from "../../settings/racks.js";
import type { Values } from "../../settings/values.js";
import { Zoning } from "../../settings/zoning.js";
import { runsZooKeeper } from "./generation.js";

const rackIn = (entries: readonly WrittenSetting[]) =>
  entries.findLast(({ key, value, ignored }) => key === "broker.rack" && value.trim() && !ignored);

/** From each broker's own settings. */
export function zonesOfBrokers(brokers: readonly (readonly WrittenSetting[])[]): WrittenSetting[] {
  const racks = brokers.map(rackIn);
  return racksAsZones(
    racks.map((rack) => rack?.value),
    racks[0]?.source ?? "",
  );
}

export function deriveRacks(config: ClusterConfig, entries: readonly WrittenSetting[]): void {
  forgetOtherRacks(config, entries);
  const mayHaveRacks = rackIn(entries) ?? entries.find(({ key }) => key === "rack-aware");
  if (mayHaveRacks || !findSetting(config.settings, "layout", "zones") || !isUnset(config, "layout", "rack-aware"))
    return;
  const because = "no broker.rack is given";
  putDerived(config, { scope: "layout", key: "rack-aware", value: "false", source: DEFAULT_SOURCE, because });
}

export function kafkaZoning(values: Values): Zoning {
  const copies = Number(values.ofTopic("replication.factor", "default.replication.factor")?.value);
  const { scope = "broker", value } = values.ofTopic("min.insync.replicas") ?? {};
  const count = values.number("layout", "controllers");
  const areBrokers = values.text("layout", "separate-controllers") === "false" && count === values.nodes;
  const withZooKeeper = runsZooKeeper(values);
  return new Zoning(values, {
    copies,
    acknowledgedBy: Math.min(copies, Number(value)),
    toAcknowledgeBy: (more) => [scope, "min.insync.replicas", more],
    spreadsOver: Infinity,
    metadata: {
      what: withZooKeeper ? "ZooKeeper nodes" : "controllers",
      key: areBrokers && !withZooKeeper ? "zones" : "metadata-zones",
      count,
    },
  });
}
