import { groupBy } from "../../support/lists.js";
import { masked } from "../../support/masking.js";
import { abridge } from "../../support/words.js";
import { eventsNamedIn, keysNamedIn } from "../event-ids.js";
import { PRESENT, type Row, type Snapshot } from "./snapshot.js";
import { seenThrough, SET, type StableColumns } from "./stable-columns.js";

/** A row that is in only one of two runs, or is not the same in both. */
export interface RowDifference {
  table: string;
  found?: Row;
  expected?: Row;
}

export const textOfRow = (row: Row = {}): string => Object.values(row).join(" ");

/** Takes out of `rows` one with each key of `others`, and returns the pairs. */
function pairOff(rows: Row[], others: Row[], keyOf: (row: Row) => string | undefined): [Row, Row][] {
  const waiting = new Map(groupBy(others, keyOf).map((alike) => [keyOf(alike[0]), alike]));
  waiting.delete(undefined);
  const pairs = rows.flatMap((row): [Row, Row][] => {
    const other = waiting.get(keyOf(row))?.pop();
    return other ? [[row, other]] : [];
  });
  const paired = new Set(pairs.flat());
  for (const list of [rows, others]) list.splice(0, Infinity, ...list.filter((row) => !paired.has(row)));
  return pairs;
}

export function rowDifferences(found: Snapshot, expected: Snapshot, stable: StableColumns): RowDifference[] {
  return [...new Map([...expected, ...found])].flatMap(([table, { columns, primaryKey }]) => {
    const view = stable.has(table) ? stable.get(table) : { columns, presences: [] };
    if (!view) return [];
    const rowsOf = (snapshot: Snapshot) => (snapshot.get(table)?.rows ?? []).map((row) => seenThrough(view, row));
    const [extra, lacking] = [rowsOf(found), rowsOf(expected)];
    const hasOneRow = extra.length === 1;
    pairOff(extra, lacking, (row) => JSON.stringify(row));
    const hasKey = primaryKey.length > 0 && primaryKey.every((column) => view.columns.includes(column));
    const identity = (row: Row) =>
      hasKey
        ? JSON.stringify(primaryKey.map((column) => row[column]))
        : (eventsNamedIn(textOfRow(row))[0] ?? keysNamedIn(textOfRow(row))[0] ?? (hasOneRow ? "" : undefined));
    const changed = pairOff(extra, lacking, identity);
    return [
      ...extra.map((row) => ({ table, found: row })),
      ...lacking.map((row) => ({ table, expected: row })),
      ...changed.map(([row, other]) => ({ table, found: row, expected: other })),
    ];
  });
}

const cells = (row: Row, isShown: (column: string) => boolean): string =>
  Object.entries(row)
    .filter(([column, value]) => isShown(column) && value !== SET && value !== PRESENT)
    .map(([column, value]) => `${column} = ${abridge(masked(value ?? "NULL"), 40)}`)
    .join(", ");

export function describeRowDifference({ table, found, expected }: RowDifference): string {
  if (!found || !expected) {
    const row = abridge(
      cells(found ?? expected ?? {}, () => true),
      200,
    );
    return found
      ? `${table} has a row (${row}) more than after an undisturbed run`
      : `${table} lacks the row (${row}) that an undisturbed run leaves`;
  }
  const differing = Object.keys(found).filter((column) => found[column] !== expected[column]);
  const values = (row: Row) =>
    differing.map((column) => `${column} = ${abridge(masked(row[column] ?? "NULL"), 40)}`).join(", ");
  const same = abridge(
    cells(found, (column) => !differing.includes(column)),
    200,
  );
  return `${table} has ${values(found)} in the row (${same}), where an undisturbed run leaves ${values(expected)}`;
}
