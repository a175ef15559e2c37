import { distance } from "fastest-levenshtein";
import { UsageError } from "../support/errors.js";
import { abridge } from "../support/words.js";
import { planKey } from "./cluster-slot.js";
import type { Case } from "./case.js";

export interface Shard {
  /** From 1. */
  index: number;
  count: number;
}

/** The cases whose ids start with any of the prefixes, or all. */
export function selectCases(cases: readonly Case[], prefixes: readonly string[]): Case[] {
  const chosen = prefixes.flatMap((prefix) => {
    const matches = cases.filter(({ id }) => id.startsWith(prefix));
    if (matches.length > 0) return matches;
    const nearest = nearestIds(cases, abridge(prefix)).map((id) => `\n  ${id}`);
    throw new UsageError(`No case id starts with "${abridge(prefix)}". The nearest:${nearest.join("")}`);
  });
  return cases.filter((definition) => prefixes.length === 0 || chosen.includes(definition));
}

/** Compares with every run of as many parts, so that a prefix without its broker finds its cases too. */
function nearestIds(cases: readonly Case[], prefix: string): string[] {
  const typed = prefix.toLowerCase().replace(/\/$/, "");
  const depth = typed.split("/").length;
  const scored = cases.flatMap(({ id }) => {
    const parts = id.split("/");
    return parts.map((_, from) => ({
      suggestion: parts.slice(0, from + depth).join("/"),
      score: distance(typed, parts.slice(from, from + depth).join("/")),
    }));
  });
  return [...new Set(scored.sort((a, b) => a.score - b.score).map(({ suggestion }) => suggestion))].slice(0, 3);
}

/** Each unsafe twin with the cases that it is the control of, and every other case alone. */
function families(cases: readonly Case[]): Case[][] {
  let found: Case[][] = [];
  for (const definition of cases) {
    const isKin = (family: Case[]) =>
      family.some(({ id, twinIds = [] }) => twinIds.includes(definition.id) || definition.twinIds?.includes(id));
    found = [...found.filter((family) => !isKin(family)), [...found.filter(isKin).flat(), definition]];
  }
  return found;
}

/** Every case is in exactly one shard, beside its twin. Cases that share a cluster mostly stay together. */
export function shardOf(cases: readonly Case[], { index, count }: Shard): Case[] {
  const keys = cases.map(({ cluster }) => planKey(cluster));
  const rankOf = (family: Case[]) => Math.min(...family.map(({ cluster }) => keys.indexOf(planKey(cluster))));
  const grouped = families(cases).sort((a, b) => rankOf(a) - rankOf(b));
  if (count > grouped.length) {
    throw new UsageError(
      `${count} shards are more than these cases can fill, with twins kept together. The most is ${grouped.length}.`,
    );
  }
  const mine = grouped.filter((_, at) => Math.floor((at * count) / grouped.length) === index - 1).flat();
  return cases.filter((definition) => mine.includes(definition));
}
