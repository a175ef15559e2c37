import { eventsNamedIn, keysNamedIn } from "../event-ids.js";
import { PRESENT, type Row, type Snapshot } from "./snapshot.js";

/** How a table's rows are compared. */
export interface View {
  /** By their values. */
  columns: string[];
  /** Their values differ from run to run, but not whether they are null. */
  presences: string[];
  /** Those, the ones that differ even in that, and the ones with a time near the present, which is not compared. */
  volatile: string[];
}

/** By table. One that even has another number of rows from run to run has no view. */
export type StableColumns = Map<string, View | undefined>;

export const SET = "(set)";

export const seenThrough = ({ columns, presences }: Omit<View, "volatile">, row: Row): Row =>
  Object.fromEntries([
    ...columns.map((column) => [column, row[column] ?? null] as const),
    ...presences.map((column) => [column, row[column] == null ? null : SET] as const),
  ]);

function viewOf(columns: string[], one: Row[], other: Row[]): View {
  const agree = (view: Omit<View, "volatile">): boolean => {
    const [a, b] = [one, other].map((rows) =>
      rows
        .map((row) => JSON.stringify(seenThrough(view, row)))
        .sort()
        .join(),
    );
    return a === b;
  };
  // Of two columns that don't agree together, the one that says whose row it is stays.
  const ranks = new Map(
    columns.map((column) => {
      const values = one.map((row) => row[column]).join(" ");
      return [column, eventsNamedIn(values).length > 0 ? 0 : keysNamedIn(values).length > 0 ? 1 : 2];
    }),
  );
  const timed = columns.filter((column) => one.some((row) => row[column]?.includes(PRESENT)));
  const view: View = { columns: [], presences: [], volatile: [...timed] };
  if (agree({ columns, presences: [] })) return { ...view, columns };
  for (const column of columns.toSorted((a, b) => (ranks.get(a) ?? 0) - (ranks.get(b) ?? 0))) {
    if (agree({ ...view, columns: [...view.columns, column] })) {
      view.columns.push(column);
      continue;
    }
    if (!timed.includes(column)) view.volatile.push(column);
    if (agree({ ...view, presences: [...view.presences, column] })) view.presences.push(column);
  }
  return view;
}

/** What two undisturbed runs of the same events agree on. */
export function stableColumnsOf(one: Snapshot, other: Snapshot): StableColumns {
  return new Map(
    [...one].map(([table, { columns, rows }]) => {
      const others = other.get(table)?.rows;
      return [table, others?.length === rows.length ? viewOf(columns, rows, others) : undefined];
    }),
  );
}
