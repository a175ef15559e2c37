import { DEFAULT_SOURCE, findSetting, type ClusterConfig, type Setting } from "../settings/model.js";
import { printable } from "../support/words.js";
import { isUnread } from "./unread.js";

type Shown = Omit<Setting, "key">;

/**
 * By the broker's own key. A topic's value replaces the broker's, as it does in effect; a client's key that a
 * server has too is written `producer.key`.
 */
function byKey(settings: readonly Setting[]): Record<string, Shown> {
  const shown = new Map<string, Shown>();
  for (const { key, value, source, scope, because } of settings) {
    shown.set(shown.has(key) && scope !== "topic" ? `${scope}.${key}` : key, { value, source, scope, because });
  }
  return Object.fromEntries(shown);
}

/** One cluster of `validate --explain --json`. */
export function explanation(config: ClusterConfig) {
  const { broker, name, version, client, notApplied, untested, unresolved, conflicts, notes } = config;
  const settings = config.settings.filter((setting) => !isUnread(config, setting));
  const nodes = findSetting(settings, "layout", "nodes");
  return {
    broker,
    name,
    version,
    client,
    nodes: nodes ? Number(nodes.value) : null,
    layout: byKey(settings.filter(({ scope }) => scope === "layout")),
    settings: byKey(settings.filter(({ scope }) => scope !== "layout")),
    notApplied,
    untested,
    unread: config.unread.map(({ key, source, reason }) => ({ key, source, reason })),
    unresolved,
    conflicts,
    notes,
  };
}

function table(title: string, rows: readonly string[][]): string[] {
  if (rows.length === 0) return [];
  const widths = [0, 1].map((column) =>
    Math.min(
      48,
      rows.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), 0),
    ),
  );
  return [
    "",
    title,
    ...rows.map((row) => `  ${row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join("  ")}`.trimEnd()),
  ];
}

export const withSource = ({ key, source }: Pick<Setting, "key" | "source">): string => `${key} (${source})`;

/** `alike` are the other topics that have the same deciding settings. */
export function explainInWords(config: ClusterConfig, alike: readonly string[] = []): string {
  const { broker, name, version, nodes, layout, settings, notApplied, untested, unread, unresolved, conflicts, notes } =
    explanation(config);
  const rows = (shown: Record<string, Shown>) =>
    Object.entries(shown).map(([key, { value, source, because }]) => [
      key,
      value || '""',
      because ? `${source} (${because})` : source,
    ]);
  const size = nodes === null ? "number of nodes unknown" : `${nodes} ${nodes === 1 ? "node" : "nodes"}`;
  const lines = [
    `${name}: ${[broker, version].filter(Boolean).join(" ")}, ${size}`,
    ...(config.client ? [`Sends with: ${config.client}`] : []),
    ...(alike.length > 0 ? [`With the same deciding settings: ${alike.join(", ")}`] : []),
    ...table("Layout", rows(layout)),
    ...table("In effect", rows(settings)),
    ...table(
      "Not applied",
      notApplied.map(({ key, source, reason }) => [key, source, reason]),
    ),
    ...table(
      "Not applied, and could decide a promise",
      untested.map(({ key, source, promises, reason }) => [key, source, `${promises.join(", ")}: ${reason}`]),
    ),
    ...table(
      "Unread, so no promise can pass",
      unread.map(({ key, source, reason }) => [key, source, reason]),
    ),
    ...table(
      "Unresolved",
      unresolved.map(({ key, reason, flag }) => [key, `${reason}. Give ${flag}`]),
    ),
    ...table(
      "Can't work",
      conflicts.map(({ reason, settings: involved }) => [`${reason}. See ${involved.map(withSource).join(", ")}`]),
    ),
    ...table(
      "Notes",
      notes.map((note) => [note]),
    ),
  ];
  return lines.map(printable).join("\n");
}

const DECIDING =
  /replication\.factor$|^min\.insync|^unclean.*enable$|^acks$|^nodes$|^managedLedgerDefault(Ens|Write|Ack)|^journalSync|^append|^wait$|^sentinels$|^maxmemory|^version$|^deduplicate$/;

/** The settings that decide durability. */
export function settingInWords(config: ClusterConfig): string {
  const shown = config.settings.filter(
    ({ key, source, because }) =>
      DECIDING.test(key) &&
      !because?.startsWith("from ") &&
      (source !== DEFAULT_SOURCE || !key.startsWith("transaction")),
  );
  return [...new Set(shown.map(({ key, value }) => `${key}=${value}`))].join(", ");
}
