import { layout, type Part } from "../settings/model.js";
import { groupBy } from "../support/lists.js";
import { agree } from "./agree.js";
import { rulesOf } from "./catalog.js";

/** All that the files say about one cluster, in the order in which it takes effect. */
export interface Combined {
  broker: string;
  name: string;
  aliases: string[];
  /** Where this is one of a deployment's several topics or monitored primaries. */
  variant?: { name: string; of: Combined };
  parts: Part[];
}

/** The files of a cluster's several nodes become one part. Files of the same node just add up. */
function mergeNodes(broker: string, parts: Part[]): Part[] {
  const ofNodes = parts.filter(({ node }) => node !== undefined);
  const nodes = groupBy(ofNodes, ({ node }) => node ?? "").map((own) => own.flatMap(({ entries }) => entries));
  if (nodes.length < 2) return parts;
  const { nodeFiles } = rulesOf(broker);
  const servers = nodes.filter((entries) => nodeFiles?.storesData(entries) ?? true);
  const entries = agree(broker, servers);
  if (nodeFiles) {
    const decided = nodes.map((own) => own.filter(({ key }) => nodeFiles.decidedByAnyNode.includes(key)));
    const listed = entries.findLast(({ scope, key }) => scope === "layout" && key === "nodes");
    const isCounted = servers.length > 1 && servers.length > Number(listed?.value ?? 0);
    if (isCounted) entries.push(layout("nodes", servers.length, servers[0]?.[0]?.source ?? "", "one for each file"));
    entries.push(...agree(broker, decided), ...nodeFiles.zonesIn(servers));
  }
  const ofOtherNodes = nodes.filter((own) => !servers.includes(own)).flat();
  return [
    { broker, entries, ofOtherNodes },
    ...parts.map((part) => (ofNodes.includes(part) ? { ...part, entries: [] } : part)),
  ];
}

function withVariants(base: Combined): Combined[] {
  const placed = base.parts.map((part, place) => ({ part, place }));
  const shared = placed.filter(({ part }) => part.variant === undefined);
  const variants = groupBy(
    placed.filter(({ part }) => part.variant !== undefined),
    ({ part }) => part.variant ?? "",
  );
  if (variants.length < 2)
    return [{ ...base, aliases: [...base.aliases, ...variants.flatMap(([own]) => own.part.variant ?? [])] }];
  return variants.map((own) => {
    const name = own[0].part.variant ?? "";
    return {
      ...base,
      name: `${base.name}/${name}`,
      aliases: [name, base.name, ...base.aliases],
      variant: { name, of: base },
      parts: [...shared, ...own].sort((one, other) => one.place - other.place).map(({ part }) => part),
    };
  });
}

export function combine(parts: readonly Part[]): Combined[] {
  return groupBy(parts, ({ broker }) => broker).flatMap((ofBroker) => {
    const broker = ofBroker[0].broker;
    const deployments = ofBroker.filter(({ name }) => name !== undefined);
    const added = mergeNodes(
      broker,
      ofBroker.filter(({ name }) => name === undefined),
    );
    if (deployments.length === 0) {
      const aliases = added.flatMap((part) => part.aliases ?? []);
      const name = aliases[0] ?? added.find(({ belongsTo }) => belongsTo)?.belongsTo ?? broker;
      return withVariants({ broker, name, aliases, parts: added });
    }
    const isDeployed = (name: string | undefined) => deployments.some((deployment) => deployment.name === name);
    return deployments.flatMap((deployment) => {
      const own = added.filter(({ belongsTo }) => !isDeployed(belongsTo) || belongsTo === deployment.name);
      return withVariants({
        broker,
        name: deployment.name ?? broker,
        aliases: deployment.aliases ?? [],
        parts: [deployment, ...own],
      });
    });
  });
}
