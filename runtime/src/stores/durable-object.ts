import { check, isObject } from "../core/arguments.ts";
import type { Store, StoreEntry } from "./store.ts";

/** The part of `ctx.storage` that we use. */
export interface SqliteStorage {
  sql: { exec(query: string, ...values: (string | number | null)[]): { toArray(): unknown[] } };
}

type Row = Omit<StoreEntry, "readAt"> & { key: string };

const SELECT = "SELECT key, revision, data, written_at AS writtenAt FROM surefoot_records";
const WRITES_BETWEEN_SWEEPS = 100;

/**
 * A store in a Durable Object's SQLite storage, for that object alone. A swap is atomic since nothing else runs between
 * its read and its write, and durable since the platform holds back the object's requests until its writes are.
 */
export function durableObjectStore(storage: SqliteStorage): Store {
  const isSqlite = isObject(storage) && typeof storage.sql?.exec === "function";
  check(isSqlite, "The argument of durableObjectStore", "the ctx.storage of a Durable Object with SQLite", storage);
  let writes = 0;

  function run(query: string, ...values: (string | number | null)[]): Row[] {
    // Each time, since `deleteAll` drops the table.
    storage.sql.exec(`CREATE TABLE IF NOT EXISTS surefoot_records
      (key TEXT PRIMARY KEY, revision TEXT NOT NULL, data TEXT NOT NULL, written_at INTEGER NOT NULL, expires_at INTEGER);
      CREATE INDEX IF NOT EXISTS surefoot_records_expiry ON surefoot_records (expires_at)`);
    return storage.sql.exec(query, ...values).toArray() as Row[];
  }

  function read(key: string, now: number): StoreEntry | null {
    const [row] = run(`${SELECT} WHERE key = ? AND (expires_at IS NULL OR expires_at > ?)`, key, now);
    return row ? { revision: row.revision, data: row.data, writtenAt: row.writtenAt, readAt: now } : null;
  }

  return {
    async get(key) {
      return read(key, Date.now());
    },

    async swap(key, expected, next) {
      const now = Date.now();
      const current = read(key, now);
      if ((current?.revision ?? null) !== expected) return current;
      if (writes++ % WRITES_BETWEEN_SWEEPS === 0) run("DELETE FROM surefoot_records WHERE expires_at <= ?", now);
      if (!next) return (run("DELETE FROM surefoot_records WHERE key = ?", key), null);
      const { revision, data, ttlMs } = next;
      const expiresAt = ttlMs === null ? null : now + ttlMs;
      run("INSERT OR REPLACE INTO surefoot_records VALUES (?, ?, ?, ?, ?)", key, revision, data, now, expiresAt);
      return { revision, data };
    },

    async *listLasting() {
      for (const row of run(`${SELECT} WHERE expires_at IS NULL`)) yield { ...row, readAt: Date.now() };
    },
  };
}
