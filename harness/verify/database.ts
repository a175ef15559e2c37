import pg from "pg";
import type { Database } from "../app/database.js";
import { openPool } from "../app/pool.js";
import { messageOf, UsageError } from "../support/errors.js";
import { masked } from "../support/masking.js";
import { within } from "../support/wait.js";
import { ID_PATTERN } from "./event-ids.js";
import type { ServiceSpec } from "./service-spec.js";

const UNDEFINED_TABLE = "42P01";
const AS_TEXT = { getTypeParser: () => (text: string) => text };
/** pg_dump wraps its output in these two commands of psql's. */
const PSQL_GUARD = /^\\(un)?restrict .*$/gm;

let databases = 0;

export class MissingTable extends UsageError {}

export interface UserTable {
  name: string;
  /** Quoted for a query. */
  sql: string;
  columns: string[];
  primaryKey: string[];
}

/** A new database for the user's tables, seen from the side that no fault touches. */
export class UserDatabase {
  readonly pool: pg.Pool;
  /** The user's query can change nothing. */
  private readonly reader: pg.Pool;
  private readonly name: string;

  constructor(
    private readonly home: Database,
    private readonly spec: ServiceSpec,
  ) {
    this.name = `${home.schema}_${++databases}`;
    const url = this.at(home.server.deployment.layout.probeUrl).href;
    // An id inside a bytea column is then text too.
    this.pool = openPool(`${url}&options=${encodeURIComponent("-c bytea_output=escape")}`);
    const options = "-c default_transaction_read_only=on -c statement_timeout=10s";
    this.reader = openPool(`${url}&options=${encodeURIComponent(options)}`);
  }

  async create(): Promise<void> {
    const name = pg.escapeIdentifier(this.name);
    await this.home.query(`CREATE DATABASE ${name}`);
    // A statement that waits for a lock would otherwise outlive its killed client, and commit when the lock is released.
    await this.home.query(`ALTER DATABASE ${name} SET client_connection_check_interval = '20ms'`);
    if (this.spec.schema) await this.runSchema(this.spec.schema);
  }

  /** A role of its own tells an instance's connections and writes from another's. Its URL has that port. */
  async addRole(instance: number, port: number): Promise<{ role: string; url: string }> {
    const url = this.at(this.home.server.deployment.layout.clientUrl);
    url.port = String(port);
    const role = (url.username = `${this.name}_${instance}`);
    await this.query(
      `CREATE ROLE ${pg.escapeIdentifier(role)} LOGIN SUPERUSER PASSWORD ${pg.escapeLiteral(url.password)}`,
    );
    // SQLAlchemy, for one, knows only the long form of the scheme.
    return { role, url: url.href.replace(/^postgres:/, "postgresql:") };
  }

  async query<Row extends pg.QueryResultRow>(sql: string, values?: unknown[]): Promise<Row[]> {
    return (await within("Postgres answers", this.pool.query<Row>(sql, values))).rows;
  }

  /** The first column of the user's query. */
  async effectIds(effects: string): Promise<string[]> {
    // A prepared statement holds one command only.
    const query = { name: "effects", text: effects, rowMode: "array", types: AS_TEXT } as const;
    try {
      const { rows, fields } = await this.reader.query<[string | null]>(query as pg.QueryArrayConfig);
      if (fields.length === 0) throw new UsageError("--effects must return the event id in its first column");
      return rows.map(([id]) => id?.trimEnd() ?? "NULL");
    } catch (error) {
      if (!(error instanceof pg.DatabaseError)) throw error;
      const message = masked([`The --effects query failed: ${error.message}.`, error.hint].filter(Boolean).join(" "));
      throw error.code === UNDEFINED_TABLE ? new MissingTable(message) : new UsageError(message);
    }
  }

  /** How many rows the user's query would give with each row of a table there twice; 0 if that can't be. */
  async effectCountIfDoubled(effects: string, relation: number): Promise<number> {
    const client = await this.pool.connect();
    try {
      await client.query("BEGIN; SET LOCAL statement_timeout = '10s'");
      await client.query("SELECT brokerproof.double_rows($1::oid, $2)", [relation, ID_PATTERN]);
      await client.query("SET TRANSACTION READ ONLY");
      return (await client.query(effects)).rows.length;
    } catch (error) {
      if (error instanceof pg.DatabaseError) return 0;
      throw error;
    } finally {
      // Closing the connection rolls the copies back.
      client.release(true);
    }
  }

  /** By the names that reports use. */
  tables(): Promise<UserTable[]> {
    return this.query(
      `SELECT concat(nullif(nspname, 'public') || '.', relname) AS name, format('%I.%I', nspname, relname) AS sql,
         ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = class.oid AND attnum > 0 AND NOT attisdropped
           ORDER BY attnum) AS columns,
         ARRAY(SELECT attname::text FROM pg_index JOIN pg_attribute ON attrelid = indrelid AND attnum = ANY(indkey)
           WHERE indrelid = class.oid AND indisprimary) AS "primaryKey"
       FROM pg_class class JOIN pg_namespace space ON space.oid = relnamespace
       WHERE relkind = 'r' AND nspname !~ '^(pg_|information_schema$|brokerproof$)' ORDER BY 1`,
    );
  }

  /** The events whose ids are in a table's rows now. */
  async eventsIn({ sql }: UserTable): Promise<string[]> {
    const found = await this.query<{ event: string }>(
      `SELECT DISTINCT 'E' || digits[1] AS event FROM ${sql} AS whole_row, regexp_matches(whole_row::text, $1, 'g') digits`,
      [ID_PATTERN],
    );
    return found.map(({ event }) => event);
  }

  /** So that no serial number is the same as in another run. */
  async skipSerialNumbers(): Promise<void> {
    await this.query(
      `SELECT setval(name, least(nextval(name) + 1000, max_value))
       FROM pg_sequences, format('%I.%I', schemaname, sequencename) name WHERE increment_by > 0`,
    );
  }

  /** The connections of this role that wait for a lock. */
  async blockedOf(role: string): Promise<number> {
    const blocked = "SELECT FROM pg_stat_activity WHERE usename = $1 AND cardinality(pg_blocking_pids(pid)) > 0";
    return (await this.query(blocked, [role])).length;
  }

  async connectionsOf(role: string): Promise<number> {
    return (await this.query("SELECT FROM pg_stat_activity WHERE usename = $1", [role])).length;
  }

  /** The service has uncommitted writes, or a statement running. A standby may wait for a lock for ever. */
  async isBusy(): Promise<boolean> {
    const busy = `SELECT FROM pg_stat_activity WHERE datname = $1 AND usename <> user AND backend_type = 'client backend'
      AND (backend_xid IS NOT NULL OR state = 'active' AND wait_event_type IS DISTINCT FROM 'Lock')`;
    return (await this.query(busy, [this.name])).length > 0;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.all([this.pool.end(), this.reader.end()]);
  }

  private at(server: string): URL {
    return new URL(`/${this.name}?sslmode=disable`, server);
  }

  private async runSchema({ path, content }: { path: string; content: string }): Promise<void> {
    const sql = content.replace(PSQL_GUARD, "");
    const client = await this.pool.connect();
    try {
      await within("the schema is in place", client.query(sql));
      await client.query("COMMIT");
    } catch (error) {
      const { position } = error as pg.DatabaseError;
      const before = position && Array.from(sql).slice(0, Number(position) - 1);
      const line = before ? `:${before.filter((character) => character === "\n").length + 1}` : "";
      throw new UsageError(`${path}${line}: ${masked(messageOf(error))}`);
    } finally {
      // The file may have changed the session's settings.
      client.release(true);
    }
  }
}
