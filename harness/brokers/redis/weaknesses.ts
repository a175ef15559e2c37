import { bytesOf } from "../../settings/kinds.js";
import type { Scope } from "../../settings/model.js";
import { NODE_DOWN, when, type FindWeaknesses, type ScenarioName, type Weakness } from "../../settings/weakness.js";

export const redisWeaknesses: FindWeaknesses = (values, { promises, accepted }) => {
  const { nodes } = values;
  const replicas = nodes - 1;
  const server = (key: string) => values.text("broker", key) ?? "";
  const wait = values.number("producer", "wait");
  // A lone server that a change gives a replica has no count yet.
  const sentinels = values.number("layout", "sentinels", 0);
  const quorum = values.number("sentinel", "quorum", 2);
  const needsEverySentinel = sentinels > 0 && (sentinels < 3 || sentinels <= quorum);
  const spareSentinel: [Scope, string, number] = ["layout", "sentinels", Math.max(3, quorum + 1)];
  const required = server("min-replicas-max-lag") === "0" ? 0 : Number(server("min-replicas-to-write"));
  const evicts = bytesOf(server("maxmemory")) > 0 && server("maxmemory-policy").startsWith("allkeys");
  const onSigterm = server("shutdown-on-sigterm").split(" ");
  const savesAtShutdown = onSigterm.includes("save") || (server("save") !== "" && !onSigterm.includes("nosave"));
  const failover = ["no-loss", "available"] as const;
  const primaryLost: ScenarioName[] = ["disk-lost", ...NODE_DOWN];

  const needsEveryReplica = promises.includes("no-loss") && !accepted.includes("stale-primary");
  const choices = [
    `To keep no-loss, wait for every replica and stop writing while one is down: --set wait=${replicas} --require no-loss,retention=1h.`,
    `To keep available, wait for fewer and risk the writes made during a failover: ${nodes < 3 ? "--nodes 3 " : ""}--set wait=1 --accept stale-primary.`,
  ].join(" ");
  const costing = (promise: "no-loss" | "available", weaknesses: Weakness[]) =>
    needsEveryReplica ? weaknesses.map((weakness) => ({ ...weakness, costs: { promise, choices } })) : weaknesses;
  const tooFewLeft = "with a server down, too few replicas are left to confirm a write";

  return [
    ...when(nodes < 2, [...failover], ["layout", "nodes", 2], "one server holds the only copy", primaryLost),
    ...when(
      nodes > 1 && sentinels === 0,
      [...failover],
      ["layout", "sentinels", 3],
      "nothing promotes a replica, and a primary that returns empty empties them",
      primaryLost,
    ),
    ...when(
      nodes > 1 && server("replica-priority") === "0",
      [...failover],
      ["broker", "replica-priority", 100],
      "no replica may be promoted",
      primaryLost,
    ),
    ...when(nodes > 1 && wait === 0, "no-loss", ["producer", "wait", 1], "a write counts before any replica has it", [
      "cut-off",
      "stale-primary",
      ...primaryLost,
    ]),
    ...costing(
      "available",
      when(
        wait < replicas,
        "no-loss",
        ["producer", "wait", replicas],
        "a replica that was not promoted can confirm the old primary's write",
        ["stale-primary"],
      ),
    ),
    ...costing(
      "no-loss",
      when(nodes > 1 && wait >= replicas, "available", ["layout", "nodes", wait + 2], tooFewLeft, NODE_DOWN),
    ),
    ...when(nodes > 1 && required >= replicas, "available", ["layout", "nodes", required + 2], tooFewLeft, NODE_DOWN),
    ...when(
      wait === 0 && values.text("producer", "deduplicate") !== "true",
      "no-duplicates",
      ["producer", "deduplicate", true],
      "an XADD that the client sends again is stored again",
      ["reply-lost", ...NODE_DOWN],
    ),
    ...when(
      server("appendonly") === "no",
      ["no-loss", "power-loss"],
      ["broker", "appendonly", "yes"],
      "a primary that restarts before the failover has lost its writes, and its replicas follow it",
      ["restarted-at-once", "power-loss"],
    ),
    ...when(
      server("appendonly") === "no" && !savesAtShutdown,
      "upgrade",
      ["broker", "appendonly", "yes"],
      "a primary that saves nothing as it shuts down returns empty, and its replicas follow it",
      ["rolling-upgrade"],
    ),
    ...when(
      nodes > 1 && sentinels > 0 && wait < replicas,
      "upgrade",
      ["producer", "wait", replicas],
      "a primary that returns just after a failover takes writes that are then discarded",
    ),
    ...when(
      evicts,
      ["no-loss", "retention"],
      ["broker", "maxmemory-policy", "noeviction"],
      "at the memory limit a whole stream is evicted, read or not",
      ["memory-full"],
    ),
    ...when(needsEverySentinel, "available", spareSentinel, "without one of the Sentinels the others can't fail over", [
      "sentinel-killed",
    ]),
    // No file says which machine a Sentinel is on, and no fault takes one together with a disk.
    ...when(
      nodes > 1 && needsEverySentinel,
      "no-loss",
      spareSentinel,
      "nothing promotes a replica if a Sentinel is lost with the primary's machine, and a primary that returns empty empties them",
    ),
    ...when(
      server("appendfsync") !== "always",
      "power-loss",
      ["broker", "appendfsync", "always"],
      "a write counts before it is synced",
      ["power-loss"],
    ),
    ...when(
      server("no-appendfsync-on-rewrite") === "yes",
      "power-loss",
      ["broker", "no-appendfsync-on-rewrite", "no"],
      "nothing is synced during a rewrite",
    ),
  ];
};
