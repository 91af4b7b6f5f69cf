import { check, checkOptionNames, checkText, isObject } from "../core/arguments.ts";
import type { Store, StoreEntry } from "./store.ts";

/** A `pg` Pool, or a Client that is never inside a transaction: a rollback would erase the record of an effect. */
export interface PostgresPool {
  query(text: string, values?: unknown[]): Promise<{ rows: unknown[] }>;
}

export interface PostgresStoreOptions {
  /** Made on first use. Default: "surefoot_records". */
  table?: string | undefined;
  /** Default: the connection's search path. */
  schema?: string | undefined;
}

/** Everything is text, so the pool's own type parsers make no difference. */
interface Row {
  key: string;
  revision: string;
  data: string;
  written_at: string;
  read_at: string;
  commit_mode: string;
}

const UNDEFINED_TABLE = "42P01";
const SERIALIZATION_FAILURE = "40001";
/** What the loser of a race to make the table is told. */
const ALREADY_MADE = ["42P07", "42710", "23505"];
const LONGEST_NAME_BYTES = 63;
const MOST_TRIES = 20;
const PAGE_SIZE = 500;

/** A store for many machines, in one table. */
export function postgresStore(pool: PostgresPool, options: PostgresStoreOptions = {}): Store {
  check(isObject(pool) && typeof pool.query === "function", "The argument of postgresStore", "a pg Pool", pool);
  checkOptionNames("The second argument of postgresStore", options, ["table", "schema"]);
  const { table = "surefoot_records", schema } = options;
  const sql = statements((schema === undefined ? "" : `${quote("schema", schema)}.`) + quote("table", table));

  async function query(text: string, values: unknown[]): Promise<Row[]> {
    for (let tries = 1; ; tries++) {
      try {
        return (await pool.query(text, values)).rows as Row[];
      } catch (error) {
        const code = codeOf(error);
        if (tries === MOST_TRIES || (code !== UNDEFINED_TABLE && code !== SERIALIZATION_FAILURE)) throw error;
        if (code === UNDEFINED_TABLE) await makeTable();
      }
    }
  }

  async function makeTable(): Promise<void> {
    try {
      await pool.query(sql.makeTable);
    } catch (error) {
      if (!ALREADY_MADE.includes(codeOf(error))) throw error;
    }
  }

  async function get(key: string): Promise<StoreEntry | null> {
    const [row] = await query(sql.get, [key]);
    return row ? toEntry(row) : null;
  }

  return {
    get,

    async swap(key, expected, next) {
      if (!next) return (await query(sql.remove, [key, expected])).length > 0 ? null : get(key);
      const values = [key, next.revision, next.data, next.ttlMs];
      if (expected !== null) {
        const [row] = await query(sql.replace, [...values, expected]);
        return row ? toEntry(row) : get(key);
      }
      // No row means that a rival's insert was committed after this statement took its snapshot.
      for (let tries = 1; tries <= MOST_TRIES; tries++) {
        const [row] = await query(sql.create, values);
        if (row) return toEntry(row);
      }
      throw new Error(`The row ${key} can be neither inserted nor read. Check the table's row security and triggers`);
    },

    async *listLasting() {
      for (let after: string | undefined = ""; after !== undefined;) {
        const rows = await query(sql.list, [after]);
        for (const row of rows) yield { key: row.key, ...toEntry(row) };
        after = rows[PAGE_SIZE - 1]?.key;
      }
    },
  };
}

function statements(table: string): Record<"makeTable" | "get" | "create" | "replace" | "remove" | "list", string> {
  const milliseconds = (time: string): string => `floor(extract(epoch FROM ${time}) * 1000)::text`;
  const row = `key, revision, data, ${milliseconds("written_at")} AS written_at,
    ${milliseconds("clock_timestamp()")} AS read_at, current_setting('synchronous_commit') AS commit_mode`;
  const live = "(expires_at IS NULL OR expires_at > clock_timestamp())";
  const expiry = "clock_timestamp() + $4::float8 * interval '1 millisecond'";
  return {
    // One transaction, so whoever makes the table also makes its indexes.
    makeTable: `
      CREATE TABLE ${table} (
        key text PRIMARY KEY,
        revision text NOT NULL,
        data text NOT NULL,
        written_at timestamptz NOT NULL,
        expires_at timestamptz
      );
      CREATE INDEX ON ${table} (expires_at);
      COMMENT ON TABLE ${table} IS 'surefoot-runtime, format 1'`,
    get: `SELECT ${row} FROM ${table} WHERE key = $1 AND ${live}`,
    // Looking first keeps a repeat from locking the row, which would cost a write to disk.
    create: `
      WITH present AS (SELECT ${row} FROM ${table} WHERE key = $1 AND ${live}),
      written AS (
        INSERT INTO ${table} AS earlier (key, revision, data, written_at, expires_at)
        SELECT $1, $2, $3, clock_timestamp(), ${expiry} WHERE NOT EXISTS (SELECT FROM present)
        ON CONFLICT (key) DO UPDATE
        SET revision = excluded.revision, data = excluded.data,
          written_at = excluded.written_at, expires_at = excluded.expires_at
        WHERE earlier.expires_at <= clock_timestamp()
        RETURNING ${row}
      )
      SELECT * FROM written UNION ALL SELECT * FROM present`,
    // Each write also clears away a few expired rows, so the table needs no cleaning job.
    replace: `
      WITH swept AS (
        DELETE FROM ${table} WHERE key = ANY (ARRAY(
          SELECT key FROM ${table} WHERE expires_at <= now() AND key <> $1
          ORDER BY expires_at LIMIT 4 FOR UPDATE SKIP LOCKED
        ))
      )
      UPDATE ${table} SET revision = $2, data = $3, written_at = clock_timestamp(), expires_at = ${expiry}
      WHERE key = $1 AND revision = $5 AND ${live} RETURNING ${row}`,
    remove: `DELETE FROM ${table} WHERE key = $1 AND revision = $2 RETURNING key`,
    list: `SELECT ${row} FROM ${table} WHERE expires_at IS NULL AND key > $1 ORDER BY key LIMIT ${PAGE_SIZE}`,
  };
}

function quote(option: string, name: string): string {
  checkText(option, name);
  // PostgreSQL cuts longer names short without a word, so two stores could end up in one table.
  if (name.includes("\0") || new TextEncoder().encode(name).length > LONGEST_NAME_BYTES) {
    throw new TypeError(`${option} must have at most ${LONGEST_NAME_BYTES} bytes and no NUL character.`);
  }
  return `"${name.replaceAll('"', '""')}"`;
}

function toEntry({ revision, data, written_at, read_at }: Row): StoreEntry {
  return { revision, data, writtenAt: Number(written_at), readAt: Number(read_at) };
}

function codeOf(error: unknown): string {
  return isObject(error) ? String(error.code) : "";
}
