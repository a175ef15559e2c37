import { groupBy } from "../support/lists.js";
import { layout, type Part, type Scope, type WrittenSetting } from "./model.js";

/** A part of what a running cluster said, to us or to one of its own tools. */
export const reported = (broker: string, part: Partial<Part>): Part => ({
  broker,
  entries: [],
  ...part,
  isRunning: true,
});

/** Says that a scope's settings are unknown, where they would be the defaults or what an earlier part said. */
export const unlisted = (broker: string, scope: Scope, source: string, reason: string): Part =>
  reported(broker, { unlisted: { scope, source, reason } });

/** Saved output shows only what was asked for. The servers' own file is whole: what it leaves out has its default. */
export function notShown(broker: string, source: string, file: string): Part {
  const reason = `the output doesn't show it, and no ${file} is given`;
  return reported(broker, { unlisted: { scope: "broker", source, reason, unlessFileGiven: true } });
}

export const unknownLayout = (key: string, source: string, why: string): WrittenSetting => ({
  ...layout(key, "", source),
  unsettled: why,
});

/** The members of a metadata store, by its connection string. One name may stand for any number of them. */
export function membersOf(key: string, addresses: string, source: string): WrittenSetting {
  const members = addresses.split(/[,;]/).filter((member) => member.trim());
  return members.length > 1 || /(^|[:/@])(localhost|127\.0\.0\.1):\d+/.test(addresses)
    ? layout(key, members.length, source)
    : unknownLayout(key, source, "the brokers know the metadata store by one name, which may stand for several nodes");
}

export function racksInWords(nodes: readonly { name: string; rack?: string | null }[]): string[] {
  if (!nodes.some(({ rack }) => rack)) return [];
  const racks = groupBy(nodes, ({ rack }) => rack ?? "").map(
    (own) => `${own[0].rack ?? "none"} (${own.map(({ name }) => name).join(", ")})`,
  );
  return [`Racks: ${racks.join(", ")}. Only zone-loss takes down a whole one.`];
}
