import type { CaseResult } from "../runner/result.js";
import { twinsOf } from "../runner/twins.js";
import { expectsDamage } from "./wording.js";

/** The safe cases that share their first twin, and their twins. Either side may be empty. */
export interface Pairing {
  safe: CaseResult[];
  unsafe: CaseResult[];
}

export interface Matrix {
  brokers: string[];
  /** Each line has a pairing for each broker, so that the same experiment reads across. */
  rows: { name: string; cases: CaseResult[]; lines: Pairing[][] }[];
}

export function partsOf(id: string): { broker: string; row: string; name: string } {
  const [broker = "", row = "", ...name] = id.split("/");
  return { broker, row, name: name.join("/") || id };
}

/** Brokers across and rows down, from the ids alone, in the order of the run. */
export function matrixOf(cases: readonly CaseResult[]): Matrix {
  const brokers = [...new Set(cases.map(({ id }) => partsOf(id).broker))].sort();
  const rows = [...new Set(cases.map(({ id }) => partsOf(id).row))].map((name) => {
    const inRow = cases.filter(({ id }) => partsOf(id).row === name);
    const lines = new Map<string, Pairing[]>();
    for (const result of inRow) {
      const unsafe = expectsDamage(result);
      const safeCase = unsafe
        ? inRow.find((other) => !expectsDamage(other) && twinsOf(other).includes(result.id))
        : result;
      const isFirstTwin = unsafe && inRow.some(({ twin }) => twin === result.id);
      const lineName = partsOf(isFirstTwin ? result.id : (safeCase?.twin ?? result.id)).name;
      const line = lines.get(lineName) ?? brokers.map(() => ({ safe: [], unsafe: [] }));
      line[brokers.indexOf(partsOf(result.id).broker)]?.[unsafe ? "unsafe" : "safe"].push(result);
      lines.set(lineName, line);
    }
    // Fullest first: twins before lone cases, and what every broker has before what only one has.
    const filled = (line: Pairing[]) =>
      line.flatMap(({ safe, unsafe }) => [safe, unsafe]).filter((side) => side.length > 0).length;
    return { name, cases: inRow, lines: [...lines.values()].sort((a, b) => filled(b) - filled(a)) };
  });
  return { brokers, rows };
}
