import type { Part } from "../../../settings/model.js";
import { racksAsZones } from "../../../settings/racks.js";
import { reported } from "../../../settings/reported.js";
import { someOf } from "../../../support/words.js";
import type { Overview } from "./questions.js";

/** Racks guide only new placements, so a topic that is older than they are, or was placed by hand, may ignore them. */
export function zonesPart(
  brokers: readonly { id: number; rack?: string | null }[],
  topics: Overview["topics"],
  source: string,
): Part {
  const racks = new Map(brokers.map(({ id, rack }) => [id, rack]));
  const racksOf = (ids: readonly number[]) => new Set(ids.map((id) => racks.get(id))).size;
  const all = racksOf([...racks.keys()]);
  const crowded = topics.filter(({ replicas }) => replicas.some((ids) => racksOf(ids) < Math.min(ids.length, all)));
  const reason = `partitions of ${someOf(crowded.map(({ name }) => name))} are in fewer racks than they could be; reassign them`;
  return reported("kafka", {
    entries: racksAsZones([...racks.values()], source),
    untested: crowded.length > 0 ? [{ key: "placement", source, reason, promises: ["zone-loss"] }] : [],
  });
}
