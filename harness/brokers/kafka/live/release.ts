import type { Part, Untested } from "../../../settings/model.js";
import { reported, unknownLayout } from "../../../settings/reported.js";
import type { Features } from "../features.js";

const METADATA = "metadata.version";
const ELIGIBLE_LEADERS = "eligible.leader.replicas.version";

/** By the highest `metadata.version` that a release line supports. */
const LINES: Partial<Record<number, string>> = {
  7: "3.3",
  8: "3.4",
  11: "3.5",
  14: "3.6",
  19: "3.7",
  20: "3.8",
  21: "3.9",
  25: "4.0",
  27: "4.1",
  29: "4.2",
  30: "4.3",
};
/** A new cluster has eligible leaders from this level on, which is 4.1's. */
const ELIGIBLE_LEADERS_FROM = 27;

/** An upgrade leaves a cluster's features as they were, and the test cluster is always a new one. */
function heldBack({ supported, inUse }: Features, source: string): Untested[] {
  const newest = supported.get(METADATA) ?? 0;
  const doubt = (key: string, reason: string): Untested[] => [{ key, source, reason, promises: ["no-loss"] }];
  if (newest >= ELIGIBLE_LEADERS_FROM && !inUse.get(ELIGIBLE_LEADERS)) {
    return doubt(
      ELIGIBLE_LEADERS,
      "the cluster has eligible leaders off, and a new cluster of its version has them on",
    );
  }
  const isBehind = (inUse.get(METADATA) ?? newest) < newest;
  return isBehind ? doubt(METADATA, "the cluster still behaves as an older release, and the test cluster doesn't") : [];
}

/** No request gives a broker's version. Its features tell the release line, and the user has to give the rest. */
export function releasePart(ofBrokers: readonly Features[], source: string): Part {
  const lines = new Set(ofBrokers.map(({ supported }) => LINES[supported.get(METADATA) ?? 0]));
  const [version] = lines.size === 1 ? lines : [];
  const reason = version
    ? `the brokers are Kafka ${version}.x, and no request tells which`
    : lines.size > 1
      ? "the brokers run different releases"
      : "no request tells these brokers' version";
  return reported("kafka", {
    version,
    entries: [unknownLayout("version", source, reason)],
    untested: ofBrokers.slice(0, 1).flatMap((features) => heldBack(features, source)),
  });
}
