// What it means for a config that one library or another sends.
import { brokerNamed } from "../brokers/index.js";
import { librariesNamed } from "../clients/libraries/index.js";
import { javaTermsOf } from "../clients/libraries/java-terms.js";
import { defectsIn, safestUsage, type Usage } from "../clients/libraries/library.js";
import { defaultsOf, type ClusterConfig, type Part, type Setting, type Untested } from "../settings/model.js";
import { BROKEN_BY, PROMISES, type PromiseName } from "../settings/promises.js";
import { Values } from "../settings/values.js";
import { uniqueBy } from "../support/lists.js";

/** It goes before the files, whose settings apply over the library's defaults. */
export function clientPart(broker: string, client: string): Part {
  const [library] = librariesNamed(client, broker);
  const defaults = Object.entries(javaTermsOf(library) ?? {}).flatMap(([key, term]) =>
    term.default ? [[key, term.default]] : [],
  );
  return {
    broker,
    client,
    entries: defaultsOf(library.name, "producer", Object.fromEntries(defaults) as Record<string, string>),
  };
}

/** What a fault here may happen to miss: the settings that the library can't be given, and its known defects. */
export function doubtsOfClient(config: ClusterConfig): Untested[] {
  const { broker, client } = config;
  if (client === undefined) return [];
  const [library] = librariesNamed(client, broker);
  const { name, version } = library;
  const {
    usage,
    lacking = [],
    unknown = [],
  } = brokerNamed(broker).court.sending(library, new Values(config), "producer");
  const defectsOf = (own: Usage | undefined, promises: readonly PromiseName[]) =>
    uniqueBy(own ? defectsIn(own) : [], ({ why }) => why).map(({ shows, why }) => ({
      key: "client",
      source: name,
      promises: promises.filter((promise) => BROKEN_BY[promise].some((damage) => shows.includes(damage))),
      reason: `it has a defect: ${why}`,
    }));
  const ofThisVersion = library.profiles
    .filter((profile) => profile.version === version)
    .map(({ producer }) => producer);
  const doubting = (settings: readonly Setting[], reason: string) =>
    settings.map(({ key, source }) => ({ key, source, promises: PROMISES, reason }));
  return [
    ...doubting(lacking, `${name} can't be set that way`),
    ...doubting(unknown, `its default in ${name} ${version} is not known, so set it`),
    ...[usage, ...ofThisVersion].flatMap((own) => defectsOf(own, PROMISES)),
    ...defectsOf(safestUsage(library, "transactions"), ["transactions"]),
  ];
}
