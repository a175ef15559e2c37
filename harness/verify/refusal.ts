import type { UserDatabase } from "./database.js";
import type { GatePlace } from "./gate.js";
import { placeOfPoint, type WritePoint } from "./writes.js";

export interface SqlError {
  code: string;
  message: string;
}

export interface RefusalPlace extends SqlError {
  moment: GatePlace["moment"];
  point: WritePoint;
  /** Only rows that name it; any by default. */
  event?: string;
  /** Which of those rows is the first to be refused, and how many are. */
  nth: number;
  times: number;
}

/** More than one refusal's tries, so that a transaction that still sees the one before counts in no other's range. */
const SPACING = 1_000_000;

/** Has Postgres refuse a write or a commit with one of its own errors. */
export class WriteRefusal {
  private constructor(
    private readonly db: UserDatabase,
    private readonly firstTry: number,
    private readonly times: number,
  ) {}

  static async arm(db: UserDatabase, { moment, point, event = "", code, message, nth, times }: RefusalPlace) {
    const [{ base }] = (await db.query<{ base: string }>(
      "SELECT setval('brokerproof.tries', nextval('brokerproof.tries') + $1) AS base",
      [SPACING],
    )) as [{ base: string }];
    const firstTry = Number(base) + nth;
    await db.query("INSERT INTO brokerproof.refusals VALUES ($1, $2, $3, $4, $5, int8range($6, $7))", [
      ...[moment, placeOfPoint(point), event, code, message],
      ...[firstTry, firstTry + times],
    ]);
    return new WriteRefusal(db, firstTry, times);
  }

  /** How often Postgres has refused. */
  async count(): Promise<number> {
    const [row] = await this.db.query<{ last: string }>("SELECT last_value AS last FROM brokerproof.tries");
    return Math.min(Math.max(Number(row?.last) - this.firstTry + 1, 0), this.times);
  }

  async lift(): Promise<void> {
    await this.db.query("DELETE FROM brokerproof.refusals");
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.lift();
  }
}
