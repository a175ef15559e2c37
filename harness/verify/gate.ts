import type pg from "pg";
import { within } from "../support/wait.js";
import type { UserDatabase } from "./database.js";
import { placeOfPoint, type WritePoint } from "./writes.js";

export interface GatePlace {
  /** Just before a row is written, or inside the commit of the transaction that wrote it. */
  moment: "write" | "commit";
  /** Any by default. */
  point?: WritePoint;
  /** Only rows that name one of these; with none, any row. */
  events: string[];
}

export interface Backend {
  pid: number;
  role: string;
  /** Null until it has written. */
  transaction: string | null;
  /** False if it waits behind one that is. */
  isAtGate: boolean;
}

/** Stops the service's database connections at a place, until it is opened. */
export class Gate {
  private isOpen = false;

  private constructor(
    private readonly db: UserDatabase,
    private readonly holder: pg.PoolClient,
    private readonly pid: number,
  ) {}

  static async close(db: UserDatabase, { moment, point, events }: GatePlace): Promise<Gate> {
    const holder = await db.pool.connect();
    try {
      const { rows } = await within(
        "the gate is closed",
        holder.query<{ pid: number }>(
          "SELECT pg_backend_pid() AS pid, pg_advisory_lock(brokerproof.lock_of($1, $2, event)) FROM unnest($3::text[]) event",
          [moment, placeOfPoint(point), events.length > 0 ? events : [""]],
        ),
      );
      return new Gate(db, holder, rows[0]?.pid ?? 0);
    } catch (error) {
      holder.release(true);
      throw error;
    }
  }

  /** The connections that wait for a lock, here or elsewhere. */
  blocked(): Promise<Backend[]> {
    return this.db.query(
      `SELECT pid, usename AS role, backend_xid::text AS transaction, $1 = ANY(blockers) AS "isAtGate"
       FROM pg_stat_activity, pg_blocking_pids(pid) blockers
       WHERE datname = current_database() AND usename <> user AND cardinality(blockers) > 0`,
      [this.pid],
    );
  }

  async held(): Promise<Backend[]> {
    return (await this.blocked()).filter(({ isAtGate }) => isAtGate);
  }

  /** Postgres releases the locks when their session ends. */
  open(): void {
    if (!this.isOpen) this.holder.release(true);
    this.isOpen = true;
  }

  [Symbol.asyncDispose](): Promise<void> {
    this.open();
    return Promise.resolve();
  }
}
