import type { ClusterConfig, Part, Scope, WrittenSetting } from "../settings/model.js";
import { uniqueBy } from "../support/lists.js";
import { behaviourOf } from "./catalog.js";
import { shownKey } from "./not-applied.js";

const READ_BY_SERVERS: Scope[] = ["broker", "topic", "bookie", "sentinel"];

/** The settings that no server of the test cluster reads, so that none of them could refuse one. */
export function withheldOf(
  { broker, settings }: ClusterConfig,
  entries: readonly WrittenSetting[],
  parts: readonly Part[],
): ClusterConfig["withheld"] {
  const inEffect = ({ scope, key }: WrittenSetting) => settings.find((own) => own.scope === scope && own.key === key);
  const isAsApplied = (entry: WrittenSetting) => {
    const value = behaviourOf(broker, entry.scope, entry.key)?.kind.read(entry.value.trim());
    return value !== undefined && value === inEffect(entry)?.value;
  };
  const withheld = [
    ...parts.flatMap(({ ofOtherNodes = [] }) => ofOtherNodes).filter((entry) => !isAsApplied(entry)),
    ...entries.filter((entry) => !inEffect(entry)),
  ].filter(({ scope, ignored }) => READ_BY_SERVERS.includes(scope) && !ignored);
  return uniqueBy(
    withheld.map((entry) => ({ key: shownKey(broker, entry) ?? "hidden-keys", source: entry.source })),
    ({ key }) => key,
  );
}
