import { zoneList } from "./kinds.js";
import { findSetting, layout, type ClusterConfig, type WrittenSetting } from "./model.js";

/** From every node's rack, which is taken for its zone. Unless each has one by a plain name, nothing is known. */
export function racksAsZones(racks: readonly (string | null | undefined)[], source: string): WrittenSetting[] {
  const names = racks.map((rack) => rack?.trim() ?? "");
  const zones = zoneList.read(names.join());
  if (zones?.split(",").length !== names.length) return [];
  return [layout("zones", zones, source, "each node's rack"), layout("rack-aware", true, source)];
}

/** The broker spreads copies over the racks that the files gave, and so not over other zones that a flag gives. */
export function forgetOtherRacks(config: ClusterConfig, entries: readonly WrittenSetting[]): void {
  const [zones, aware] = ["zones", "rack-aware"].map((key) => findSetting(config.settings, "layout", key));
  const racks = entries.find(({ scope, key }) => scope === "layout" && key === "zones");
  if (zones?.source !== "--set" || aware?.source === "--set" || racks?.source === "--set") return;
  if (racks?.value !== zones.value) config.settings = config.settings.filter((setting) => setting !== aware);
}
