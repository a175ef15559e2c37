import { isUnset, putDerived } from "../../settings/derived.js";
import { DEFAULT_SOURCE, findSetting, layout, type ClusterConfig, type WrittenSetting } from "../../settings/model.js";
import { forgetOtherRacks, racksAsZones } from "../../settings/racks.js";
import type { Values } from "../../settings/values.js";
import { Zoning } from "../../settings/zoning.js";
import { runsZooKeeper } from "./generation.js";
import { rolesOf } from "./settings.js";

const rackIn = (entries: readonly WrittenSetting[]) =>
  entries.findLast(({ key, value, ignored }) => key === "broker.rack" && value.trim() && !ignored);

/** What a reader says of `separate-controllers` once it has seen the roles of every node. Equal counts don't show it. */
const ALL_COMBINED = "every node is a broker and a controller";

/** From the nodes, or pools of nodes, that have each role. */
export function controllerPlacement<N>(
  brokers: readonly N[],
  controllers: readonly N[],
  source: string,
): WrittenSetting {
  const both = controllers.filter((node) => brokers.includes(node)).length;
  const areAll = both > 0 && both === brokers.length && both === controllers.length;
  return layout("separate-controllers", both === 0, source, areAll ? ALL_COMBINED : undefined);
}

/** From a file for each broker, if those are all of the quorum. */
export function placementInFiles(brokers: readonly (readonly WrittenSetting[])[]): WrittenSetting[] {
  const voters = brokers[0]?.findLast(({ scope, key }) => scope === "layout" && key === "controllers");
  const areAll =
    Number(voters?.value) === brokers.length && brokers.every((own) => rolesOf(own).includes("controller"));
  return voters && areAll ? [controllerPlacement(brokers, brokers, voters.source)] : [];
}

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
  const areBrokers = values.find("layout", "separate-controllers")?.because === ALL_COMBINED && count === values.nodes;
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
