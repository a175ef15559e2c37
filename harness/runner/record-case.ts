import { join } from "node:path";
import { mkdirSync } from "node:fs";
import type { Cluster } from "../cluster/cluster.js";
import { HistoryWriter } from "../history/writer.js";
import { messageOf } from "../support/errors.js";
import { within } from "../support/wait.js";
import type { ClusterSlot } from "./cluster-slot.js";
import type { Case } from "./case.js";
import { perform } from "./perform.js";
import { historyPath, logsPath } from "./run-folder.js";
import { nextTopicName } from "./topic-name.js";
import { storedTwins } from "./twins.js";

export function beginHistory(
  folder: string,
  definition: Pick<Case, "id" | "expect" | "tolerate" | "loadIsFault" | "twinIds">,
): HistoryWriter {
  const { id, expect: expected, tolerate: tolerated, loadIsFault, twinIds } = definition;
  mkdirSync(join(folder, id), { recursive: true });
  const history = new HistoryWriter(historyPath(folder, id));
  history.record({ type: "expectation", id, expected, tolerated, loadIsFault, ...storedTwins(twinIds) });
  return history;
}

/** A version that a case pins is not the run's, so it goes under a name of its own. */
async function versionsAtStart(cluster: Cluster): Promise<Record<string, string>> {
  const pinned = cluster.deployment.nodes.flatMap(({ spec: { program } }) => (program.pinned ? program.name : []));
  const reported = Object.entries(await cluster.versions());
  return Object.fromEntries(
    reported.map(([name, own]) => [pinned.includes(name) ? `${name}-before-upgrade` : name, own]),
  );
}

/**
 * Runs a case on a slot and leaves its history and logs in the run folder. Whatever goes wrong ends the history with
 * the reason, and costs the slot its servers. Returns the versions that the servers and clients reported.
 */
export async function recordCase(
  definition: Case,
  slot: ClusterSlot,
  folder: string,
  signal: AbortSignal,
): Promise<Record<string, string>> {
  const logFolder = logsPath(folder, definition.id);
  mkdirSync(logFolder, { recursive: true });
  // Opened late, so that its clock leaves out the cluster's start.
  let history: HistoryWriter | undefined;
  const openHistory = () => (history ??= beginHistory(folder, definition));
  let versions = {};
  try {
    const { cluster, postgres } = await slot.setUp(definition.cluster, signal);
    const deadline = { withinMs: 120_000, signal: AbortSignal.any([signal, cluster.deployment.signal]) };
    versions = {
      ...(await within("the servers give their versions", versionsAtStart(cluster), deadline)),
      postgres: postgres.version,
      toxiproxy: cluster.deployment.toxiproxyVersion,
    };
    const topic = await within(
      "the topic takes writes",
      cluster.createTopic(nextTopicName("orders"), definition.topic),
      deadline,
    );
    await perform(definition, { cluster, postgres, topic, history: openHistory(), logFolder, signal });
    openHistory().close({ type: "end" });

    const isReusable = async (): Promise<boolean> => {
      await topic.remove();
      return cluster.isHealthy();
    };
    const isSpoilt = definition.spoilsCluster || cluster.deployment.nodes.some(({ isUpgraded }) => isUpgraded);
    const keep = !isSpoilt && (await within("the topic is removed", isReusable(), deadline).catch(() => false));
    if (!keep) await slot.dropCluster();
  } catch (error) {
    try {
      openHistory().close({ type: "abort", reason: messageOf(error) });
    } finally {
      await slot.clear();
    }
  } finally {
    slot.moveLogsTo(logFolder);
  }
  return versions;
}
