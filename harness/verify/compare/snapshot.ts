import { UsageError } from "../../support/errors.js";
import { counted } from "../../support/words.js";
import type { UserDatabase } from "../database.js";
import type { ServiceSpec } from "../service-spec.js";

/** Each value as Postgres writes it. */
export type Row = Record<string, string | null>;

/** By table. */
export type Snapshot = Map<string, { columns: string[]; primaryKey: string[]; rows: Row[] }>;

export const PRESENT = "(now)";

const MOST_ROWS = 50_000;
const HOUR_MS = 3_600_000;
const TIME = /\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d[\d:.]*(?:Z|[+-]\d\d(?::?\d\d)?)?)?|\b\d{10}(?:\d{3}){0,3}(?:[.-]\d+)?\b/g;

/** A date or a time of day may be in any zone. A count of seconds or of their parts, such as a stream's id, is in none. */
function isNow(time: string, nowMs: number): boolean {
  if (time[4] === "-") return Math.abs(Date.parse(time.slice(0, 10)) - nowMs) < 48 * HOUR_MS;
  return Math.abs(Number(time.slice(0, 10)) * 1000 - nowMs) < HOUR_MS;
}

/** Two runs may happen to agree on the present time, to the second or the day, where a third won't. */
export const withoutThePresent = (value: string, nowMs = Date.now()): string =>
  value.replace(TIME, (time) => (isNow(time, nowMs) ? PRESENT : time));

export async function takeSnapshot(
  db: UserDatabase,
  { ignored = [], deadLetterTable }: ServiceSpec,
): Promise<Snapshot> {
  const snapshot: Snapshot = new Map();
  for (const { name, sql, columns, primaryKey } of await db.tables()) {
    if (name === deadLetterTable || ignored.includes(name)) continue;
    const found = await db.query<{ row: Row | null }>(
      `SELECT (SELECT jsonb_object_agg(key, value) FROM jsonb_each_text(to_jsonb(whole_row))) AS row
       FROM ONLY ${sql} AS whole_row LIMIT ${MOST_ROWS + 1}`,
    );
    if (found.length > MOST_ROWS) {
      throw new UsageError(
        `${name} has over ${counted(MOST_ROWS, "row")}, too many to compare. Add --ignore ${name}, or seed fewer.`,
      );
    }
    const kept = columns.filter((column) => !ignored.includes(`${name}.${column}`));
    const rows = found.map(({ row }) =>
      Object.fromEntries(kept.map((column) => [column, row?.[column] == null ? null : withoutThePresent(row[column])])),
    );
    snapshot.set(name, { columns: kept, primaryKey, rows });
  }
  return snapshot;
}
