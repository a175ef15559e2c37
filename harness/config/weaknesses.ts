import type { ClusterConfig } from "../settings/model.js";
import type { Demands } from "../settings/promises.js";
import { retentionWeaknesses } from "../settings/retention.js";
import { Values } from "../settings/values.js";
import { NODE_DOWN, when, type FindWeaknesses, type Weakness } from "../settings/weakness.js";
import { rulesOf } from "./catalog.js";

const commonWeaknesses: FindWeaknesses = (values) => [
  ...when(
    !values.isPersistent,
    ["no-loss", "power-loss", "upgrade"],
    ["layout", "persistent", true],
    "a restart empties the disk, so nodes that restart together lose every event",
    ["restarted-at-once", "power-loss", "rolling-upgrade"],
  ),
  ...when(
    values.producers > 1,
    "ordered",
    ["layout", "producers", 1],
    "a key's events travel on several connections, which overtake each other",
    ["requests-lost", ...NODE_DOWN],
  ),
];

/** A zone's loss is the loss of a disk and more, so it counts what that would show, and what no fault can. */
function inZoneLossToo(weakness: Weakness): Weakness {
  const { promises, faults } = weakness;
  if (!promises.includes("no-loss") || (faults.length > 0 && !faults.includes("disk-lost"))) return weakness;
  return {
    ...weakness,
    promises: [...promises, "zone-loss"],
    faults: faults.length > 0 ? [...faults, "zone-loss"] : [],
  };
}

/** Those that bear on the promises demanded, each with only those promises. */
export function weaknessesOf(config: ClusterConfig, demands: Demands): Weakness[] {
  const values = new Values(config);
  const rules = rulesOf(config.broker);
  return [
    ...rules.weaknesses(values, demands).map(inZoneLossToo),
    ...rules.zoning(values).weaknesses,
    ...commonWeaknesses(values, demands),
    ...retentionWeaknesses(rules.limits?.(values, demands) ?? [], demands),
  ].flatMap((weakness) => {
    const promises = weakness.promises.filter((promise) => demands.promises.includes(promise));
    return promises.length > 0 || weakness.promises.length === 0 ? [{ ...weakness, promises }] : [];
  });
}
