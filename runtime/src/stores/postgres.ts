import { check, checkOptionNames, checkText, isObject } from "../core/arguments.ts";
import { acceptsDataLoss, dataLossError, type DataLossOption } from "./data-loss.ts";
import { queryPromptly, type PostgresPool } from "./postgres-pool.ts";
import { PAGE_SIZE, WEB_ROLES, statements } from "./postgres-sql.ts";
import type { Store, StoreEntry } from "./store.ts";

export interface PostgresStoreOptions extends DataLossOption {
  /** Made on first use. Default: "surefoot_records". */
  table?: string | undefined;
  /** Made on first use. Default: the connection's search path. */
  schema?: string | undefined;
}

/** Everything is text, so the pool's own type parsers make no difference. */
interface Row {
  key: string;
  revision: string;
  data: string;
  written_at: string;
  read_at: string;
}

/** What a claim gives: a row of nulls if it found none, and what is wrong with the server, if anything. */
type ClaimRow = (Row | { key: null }) & { risk: keyof typeof RISKS | null };

const RISKS = {
  commit: ["PostgreSQL has synchronous_commit off on this connection", "Set synchronous_commit = on"],
  fsync: ["PostgreSQL has fsync off", "Set fsync = on"],
  table: ["The store's table is unlogged or temporary", "Run ALTER TABLE … SET LOGGED"],
} as const;

const UNDEFINED_TABLE = "42P01";
const UNDEFINED_SCHEMA = "3F000";
const SERIALIZATION_FAILURE = "40001";
/** What the loser of a race to make the table or its schema is told. */
const ALREADY_MADE = ["42P07", "42P06", "42710", "23505"];
const LONGEST_NAME_BYTES = 63;
const MOST_TRIES = 20;

/** A store for many machines, in one table. It refuses a server or a connection whose commits are not durable. */
export function postgresStore(pool: PostgresPool, options: PostgresStoreOptions = {}): Store {
  check(isObject(pool) && typeof pool.query === "function", "The argument of postgresStore", "a pg Pool", pool);
  checkOptionNames("The second argument of postgresStore", options, ["table", "schema", "acceptDataLoss"]);
  const { table = "surefoot_records", schema } = options;
  const mustLast = !acceptsDataLoss(options);
  const name = (schema === undefined ? "" : `${quote("schema", schema)}.`) + quote("table", table);
  const sql = statements(name);

  async function query<R = Row>(text: string, values: unknown[]): Promise<R[]> {
    for (let tries = 1; ; tries++) {
      try {
        return (await queryPromptly(pool, text, values)).rows as R[];
      } catch (error) {
        const code = codeOf(error);
        if (tries === MOST_TRIES || (code !== UNDEFINED_TABLE && code !== SERIALIZATION_FAILURE)) throw error;
        if (code === UNDEFINED_TABLE) await makeTable();
      }
    }
  }

  /** Records hold what tools answer, and a forged one would stop an effect. So the table is never open to a web API. */
  async function makeTable(): Promise<void> {
    const roles = (await queryPromptly(pool, WEB_ROLES)).rows as { rolname: string }[];
    await make([sql.makeTable, ...roles.map(({ rolname }) => `REVOKE ALL ON ${name} FROM ${rolname}`)].join(";\n"));
  }

  async function make(statement: string): Promise<void> {
    try {
      await queryPromptly(pool, statement);
    } catch (error) {
      // Only when it is missing, as CREATE SCHEMA needs a right that CREATE TABLE does not. The next try makes the table.
      if (codeOf(error) === UNDEFINED_SCHEMA && schema !== undefined)
        await make(`CREATE SCHEMA ${quote("schema", schema)}`);
      else if (!ALREADY_MADE.includes(codeOf(error))) throw error;
    }
  }

  async function write(kind: "create" | "replace", values: unknown[], isClaim = false): Promise<Row | undefined> {
    if (!isClaim || !mustLast) return (await query(sql[kind], values))[0];
    const [row] = await query<ClaimRow>(sql[`${kind}IfDurable`], [...values, name]);
    if (row?.risk) throw dataLossError("postgresStore", RISKS[row.risk][0], RISKS[row.risk][1]);
    return row?.key === null ? undefined : row;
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
        const row = await write("replace", [...values, expected], next.isClaim);
        return row ? toEntry(row) : get(key);
      }
      // No row means that a rival's insert was committed after this statement took its snapshot.
      for (let tries = 1; tries <= MOST_TRIES; tries++) {
        const row = await write("create", values, next.isClaim);
        if (row) return toEntry(row);
      }
      throw new Error(`The row ${key} can be neither inserted nor read. Check the table's row security and triggers`);
    },

    async *listLasting() {
      for (let after: string | undefined = ""; after !== undefined;) {
        const rows: Row[] = await query(sql.list, [after]);
        for (const row of rows) yield { key: row.key, ...toEntry(row) };
        after = rows[PAGE_SIZE - 1]?.key;
      }
    },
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
