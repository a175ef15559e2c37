import type { Case } from "../../harness/runner/case.js";
import { nodesOf } from "../../harness/runtime/topology.js";

/** What no shape shows: Java drivers on the cluster's network, and the restarts that differ most from Redis's. */
export const ALWAYS_RUN = [
  "kafka/reply-lost/java-idempotent",
  "pulsar/transactions/pipeline",
  // A graceful restart.
  "kafka/node-failure/planned-handover",
  // A disk wipe.
  "pulsar/node-failure/replicated",
  // A script that changes a node's file.
  "redis/damaged-file/cut-tail",
  // A node that moves to another image.
  "kafka/rolling-upgrade/no-volume",
];

/** What a topology asks of a runtime: which kinds of node, one or several of each, and what they need. Not settings. */
export function shapeOf({ cluster }: Case): string {
  const kinds = nodesOf(cluster).map((node) => node.name.replace(/-?\d+/g, "") + (node.ownDisk ? "+disk" : ""));
  const counted = kinds.map((kind) => (kinds.indexOf(kind) === kinds.lastIndexOf(kind) ? kind : `${kind}*`));
  const needs = (cluster.needs ?? []).map((need) => (typeof need === "string" ? need : need.title));
  return [cluster.broker, ...[...new Set(counted)].sort(), ...needs].join(" ");
}

/** Those, and the first case of each shape of topology that they leave out. */
export function coveringCases(cases: readonly Case[]): Case[] {
  const chosen = cases.filter(({ id }) => ALWAYS_RUN.includes(id));
  for (const candidate of cases) {
    if (!chosen.some((each) => shapeOf(each) === shapeOf(candidate))) chosen.push(candidate);
  }
  return chosen;
}
