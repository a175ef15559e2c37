import { DEFAULT_SOURCE, type ClusterConfig, type WrittenSetting } from "../../settings/model.js";
import { forgetOtherRacks } from "../../settings/racks.js";
import { SWITCHED_ON } from "../../settings/untested.js";
import { Values } from "../../settings/values.js";
import { Zoning } from "../../settings/zoning.js";

const ENFORCE = "bookkeeperClientEnforceMinNumRacksPerWriteQuorum";
/** Pulsar's default, and all that it is counted on for. */
const RACKS_A_WRITE = 2;

export function pulsarZoning(values: Values): Zoning {
  const quorum = (name: string) => values.number("broker", `managedLedgerDefault${name}`);
  return new Zoning(values, {
    copies: quorum("WriteQuorum"),
    acknowledgedBy: quorum("AckQuorum"),
    toAcknowledgeBy: (more) => ["broker", "managedLedgerDefaultAckQuorum", more],
    spreadsOver: RACKS_A_WRITE,
    metadata: { what: "metadata nodes", key: "metadata-zones", count: values.number("layout", "metadata-nodes") },
  });
}

/** Unless it is made to, Pulsar only tries to spread a write over racks. */
export function doubtRacks(config: ClusterConfig, entries: readonly WrittenSetting[]): void {
  forgetOtherRacks(config, entries);
  const values = new Values(config);
  const aware = values.find("layout", "rack-aware");
  const enforced = entries.findLast(({ key, ignored }) => key === ENFORCE && !ignored);
  if (aware?.value !== "true" || SWITCHED_ON.test(enforced?.value.trim() ?? "") || !pulsarZoning(values).sharesZones)
    return;
  const reason = "while it is off, a write whose bookies can't be found in two racks goes to one";
  config.untested.push({ key: ENFORCE, source: enforced?.source ?? DEFAULT_SOURCE, promises: ["zone-loss"], reason });
}
