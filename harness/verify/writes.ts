import { readFile } from "node:fs/promises";
import { withoutValues } from "../app/sql-gist.js";
import { packagePath } from "../support/package.js";
import type { UserDatabase } from "./database.js";
import { ID_PATTERN } from "./event-ids.js";

/** A row that the service has committed. */
export interface Write {
  transaction: string;
  role: string;
  table: string;
  /** The table's id in Postgres. */
  relation: number;
  operation: string;
  statement: string;
  /** The events whose ids are in the row. */
  events: string[];
  /** Those of them that the write brought into the row, or else all. */
  about: string[];
  /** The columns that an update changed, without those that it only stamped with the time. */
  changed: string[];
  /** False for an update that changed none. */
  isChange: boolean;
}

/** The events that were applied once the writes were watched and before any fault, and the writes until then. */
export interface Baseline {
  events: string[];
  writes: Write[];
}

/** A kind of write that the service makes. */
export interface WritePoint {
  table: string;
  operation: string;
  namesEvents: boolean;
  /** The statement that made it, without its values. */
  statement: string;
}

export const describePoint = ({ operation, table }: Pick<WritePoint, "operation" | "table">): string =>
  `${operation} on ${table}`;

/** As the triggers know it. */
export const placeOfPoint = (point?: WritePoint): string => (point ? `${point.operation} ${point.table}` : "");

export async function watchWrites(db: UserDatabase): Promise<void> {
  await db.query(await readFile(packagePath("fixtures", "sql", "gates.sql"), "utf8"));
  await db.query("CALL brokerproof.watch_tables($1)", [ID_PATTERN]);
}

export const committedWrites = (db: UserDatabase): Promise<Write[]> =>
  db.query(
    `SELECT transaction_id AS transaction, role, "table", relation, operation, statement, events, about, changed,
       operation <> 'UPDATE' OR changed <> '{}' AS "isChange"
     FROM brokerproof.writes ORDER BY id`,
  );

export const committedWriteCount = async (db: UserDatabase): Promise<number> =>
  Number((await db.query<{ count: string }>("SELECT count(*) FROM brokerproof.writes"))[0]?.count);

/** Each kind once, in the order first made. */
export function pointsOf(writes: readonly Write[]): WritePoint[] {
  const points = new Map<string, WritePoint>();
  for (const { table, operation, events, statement } of writes) {
    const point = { table, operation, namesEvents: events.length > 0, statement: withoutValues(statement) };
    if (!points.get(describePoint(point))?.namesEvents) points.set(describePoint(point), point);
  }
  return [...points.values()];
}

/** One point for each kind of transaction that is about an event. Where no row names one, every transaction counts. */
export function commitPointsOf(writes: readonly Write[]): WritePoint[] {
  const naming = writes.filter(({ events }) => events.length > 0);
  const firsts = new Map<string, Write>();
  for (const write of naming.length > 0 ? naming : writes) {
    if (!firsts.has(write.transaction)) firsts.set(write.transaction, write);
  }
  return pointsOf([...firsts.values()]);
}
