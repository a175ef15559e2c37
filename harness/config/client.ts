// What it means for a config that one library or another sends.
import { brokerNamed } from "../brokers/index.js";
import { librariesNamed } from "../clients/libraries/index.js";
import { javaTermsOf } from "../clients/libraries/java-terms.js";
import { defectsIn, safestUsage } from "../clients/libraries/library.js";
import { defaultsOf, type ClusterConfig, type Part, type Untested } from "../settings/model.js";
import { BROKEN_BY, PROMISES } from "../settings/promises.js";
import { Values } from "../settings/values.js";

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

/** The settings that the library can't be given, and its known defects, which a fault here may happen to miss. */
export function doubtsOfClient(config: ClusterConfig): Untested[] {
  const { broker, client } = config;
  if (client === undefined) return [];
  const [library] = librariesNamed(client, broker);
  const { usage, lacking = [] } = brokerNamed(broker).court.sending(library, new Values(config));
  const defects = [usage, safestUsage(library, "transactions")].flatMap((own) =>
    (own ? defectsIn(own) : []).map(({ shows, why }) => ({
      key: "client",
      source: library.name,
      promises: PROMISES.filter(
        (promise) =>
          (own === usage || promise === "transactions") && BROKEN_BY[promise].some((damage) => shows.includes(damage)),
      ),
      reason: `it has a defect: ${why}`,
    })),
  );
  const reason = `${library.name} has no such setting`;
  return [...lacking.map(({ key, source }) => ({ key, source, promises: PROMISES, reason })), ...defects];
}
