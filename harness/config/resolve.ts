import { librariesNamed } from "../clients/libraries/index.js";
import { hasHole, variablesIn } from "../settings/holes.js";
import {
  DEFAULT_SOURCE,
  type ClusterConfig,
  type Part,
  type Scope,
  type Setting,
  type WrittenSetting,
} from "../settings/model.js";
import { untestedAmong } from "../settings/untested.js";
import { uniqueBy } from "../support/lists.js";
import { behaviourOf, behavioursOf, rulesOf, scopesOf } from "./catalog.js";
import type { Combined } from "./combine.js";
import { whyNotApplied } from "./not-applied.js";
import { isUnread, stillUnread, unknownDeciding } from "./unread.js";
import { versionFlag, versionIn } from "./version.js";
import { withheldOf } from "./withheld.js";

/** Past this, keys are still listed as not applied, but without a search for the nearest real one. */
const MAX_EXPLAINED = 2000;

/** The flag that sets a key. */
export function flagFor(
  broker: string,
  { scope, key }: Pick<WrittenSetting, "scope" | "key">,
  value = "VALUE",
): string {
  if (scope === "layout" && key === "nodes") return `--nodes ${value === "VALUE" ? "N" : value}`;
  if (scope === "layout" && key === "version") return versionFlag(broker, value);
  return `--set ${scope === "topic" ? "topic." : ""}${key}=${value === "" ? '""' : value}`;
}

function settle(config: ClusterConfig, entry: WrittenSetting): void {
  const { scope, key, source, because } = entry;
  const kind = behaviourOf(config.broker, scope, key)?.kind;
  const text = entry.value.trim();
  const variables = variablesIn(text);
  const value = kind?.read(text);
  if (entry.unsettled ?? (hasHole(text) || /\$[{(]|\{\{/.test(text))) {
    const needs =
      variables.length > 0 ? `it depends on ${variables.join(" and ")}` : "it is computed when it is deployed";
    const flags = variables.length > 0 ? [variables.map((name) => `--var ${name}=VALUE`).join(" ")] : [];
    config.unresolved.push({
      key,
      source,
      reason: entry.unsettled ?? needs,
      flag: [...flags, flagFor(config.broker, entry)].join(" or "),
    });
  } else if (value !== undefined) config.settings.push({ scope, key, value, source, because });
  else {
    const hint = text.includes("#") ? " (a # starts a comment only at the start of a line)" : "";
    config.conflicts.push({ reason: `${key} must be ${kind?.expects ?? ""}${hint}`, settings: [{ key, source }] });
  }
}

/** Whose defaults are shown: a broker's always, the others' where the files have that role. */
function defaultsFor({ broker }: Combined, entries: readonly WrittenSetting[]): WrittenSetting[] {
  const isUsed = (scope: Scope) =>
    scope === "broker" || scope === "bookie" || scope === "producer" || entries.some((entry) => entry.scope === scope);
  return scopesOf(broker)
    .filter(isUsed)
    .flatMap((scope) =>
      Object.entries(behavioursOf(broker, scope)).flatMap(([key, behaviour]) =>
        behaviour?.default === undefined ? [] : [{ scope, key, value: behaviour.default, source: DEFAULT_SOURCE }],
      ),
    );
}

/** A file's settings for its own library count only if that is the one that sends. */
function ofClientIn({ client, broker }: ClusterConfig, parts: readonly Part[]): Setting[] {
  const sender = client && librariesNamed(client, broker)[0].name;
  const own = parts.flatMap(({ ofLibrary }) => (ofLibrary && ofLibrary.name === sender ? ofLibrary.settings : []));
  return uniqueBy(own, ({ key }) => key);
}

/** From what is written to what is in effect. `overrides` come from flags, and win. */
export function resolve(combined: Combined, overrides: readonly WrittenSetting[]): ClusterConfig {
  const { broker, name, aliases, parts } = combined;
  const entries = [...parts.flatMap((part) => part.entries), ...overrides];
  const unread = stillUnread(parts, overrides);
  const refused = parts.flatMap((part) => part.refused ?? []);
  const usesZooKeeper = parts.some((part) => part.usesZooKeeper);
  const config: ClusterConfig = {
    broker,
    name,
    aliases,
    version: versionIn(parts),
    isVersionRunning: parts.some(({ isRunning, version }) => isRunning && version),
    usesZooKeeper,
    client: parts.find(({ client }) => client)?.client,
    settings: [],
    notApplied: [],
    withheld: [],
    unresolved: [],
    unread,
    untested: uniqueBy(
      parts.flatMap((part) => part.untested ?? []),
      ({ key }) => key,
    ),
    conflicts: refused.map(({ key, source, reason }) => ({ reason, settings: [{ key, source }] })),
    notes: [...new Set(parts.flatMap((part) => part.notes ?? []))],
  };
  const isApplied = (entry: WrittenSetting) => !entry.ignored && behaviourOf(broker, entry.scope, entry.key);
  const inEffect = uniqueBy(
    [...defaultsFor(combined, entries), ...entries.filter(isApplied)],
    ({ scope, key }) => `${scope} ${key}`,
  );
  for (const entry of inEffect) settle(config, entry);

  const ofClient = ofClientIn(config, parts).filter((own) => !overrides.some(({ key }) => key === own.key));
  if (ofClient.length > 0) config.ofClient = ofClient;

  const others = uniqueBy(
    entries.filter((entry) => !isApplied(entry) && !ofClient.some(({ key }) => key === entry.key)),
    ({ key }) => key,
  );
  for (const [index, entry] of others.entries()) {
    const remark = whyNotApplied(
      broker,
      index < MAX_EXPLAINED ? entry : { ...entry, ignored: "not on the list of behaviours" },
    );
    config.notApplied.push(remark);
    config.unread.push(...unknownDeciding(broker, entry, remark));
  }

  const rules = rulesOf(broker);
  rules.derive?.(config, entries);
  config.withheld = withheldOf(config, entries, parts);
  for (const [key, what] of Object.entries(rules.counts)) {
    const isGiven = [...inEffect, ...config.settings].some((known) => known.scope === "layout" && known.key === key);
    const [reason, flag] = [
      `the files don't say how many ${what} there are`,
      flagFor(broker, { scope: "layout", key }, "N"),
    ];
    if (!isGiven) config.unresolved.push({ key, source: DEFAULT_SOURCE, reason, flag });
  }
  if (!parts.some((part) => part.name) && !entries.some(({ scope }) => scope === "broker")) {
    const example = Object.keys(behavioursOf(broker, "broker"))[0] ?? "";
    const reason = "none of the files is the broker's own config, so its settings are only the defaults";
    config.unresolved.push({
      key: "broker config",
      source: DEFAULT_SOURCE,
      reason,
      flag: `its file, or settings such as --set ${example}=VALUE`,
    });
  }
  config.untested.push(...untestedAmong(rules.untested, others));
  rules.check(config, entries);
  // A conflict between values that may not be the real ones shows nothing.
  const doubtful = config.settings.filter((setting) => isUnread(config, setting));
  config.conflicts = config.conflicts.filter(
    ({ settings }) =>
      !settings.some(({ key, source }) => doubtful.some((own) => own.key === key && own.source === source)),
  );
  const order = scopesOf(broker);
  config.settings.sort((one, other) => order.indexOf(one.scope) - order.indexOf(other.scope));
  return config;
}
