// The PostgreSQL store's statements, and its stored format (docs/formats.md).

type Statement = "makeTable" | "get" | `${"create" | "replace"}${"" | "IfDurable"}` | "remove" | "list";

export const PAGE_SIZE = 500;

/** The roles as which Supabase's and Neon's web APIs serve browsers. A new table may be granted to them by default. */
export const WEB_ROLES = `SELECT rolname::text FROM pg_roles
  WHERE rolname IN ('anon', 'anonymous', 'authenticated') AND rolname <> current_user`;

/** `table` is quoted already. */
export function statements(table: string): Record<Statement, string> {
  const milliseconds = (time: string): string => `floor(extract(epoch FROM ${time}) * 1000)::text`;
  const row = `key, revision, data, ${milliseconds("written_at")} AS written_at,
    ${milliseconds("clock_timestamp()")} AS read_at`;
  const live = "(expires_at IS NULL OR expires_at > clock_timestamp())";
  const expiry = "clock_timestamp() + $4::float8 * interval '1 millisecond'";

  // Looking first keeps a repeat from locking the row, which would cost a write to disk.
  const create = (allowed: string): string => `
    present AS (SELECT ${row} FROM ${table} WHERE key = $1 AND ${live}),
    written AS (
      INSERT INTO ${table} AS earlier (key, revision, data, written_at, expires_at)
      SELECT $1, $2, $3, clock_timestamp(), ${expiry} WHERE NOT EXISTS (SELECT FROM present) AND ${allowed}
      ON CONFLICT (key) DO UPDATE
      SET revision = excluded.revision, data = excluded.data,
        written_at = excluded.written_at, expires_at = excluded.expires_at
      WHERE earlier.expires_at <= clock_timestamp()
      RETURNING ${row}
    ),
    found AS (SELECT * FROM written UNION ALL SELECT * FROM present)`;

  // Each write also clears away a few expired rows, so the table needs no cleaning job.
  const replace = (allowed: string): string => `
    swept AS (
      DELETE FROM ${table} WHERE key = ANY (ARRAY(
        SELECT key FROM ${table} WHERE expires_at <= now() AND key <> $1
        ORDER BY expires_at LIMIT 4 FOR UPDATE SKIP LOCKED
      ))
    ),
    found AS (
      UPDATE ${table} SET revision = $2, data = $3, written_at = clock_timestamp(), expires_at = ${expiry}
      WHERE key = $1 AND revision = $5 AND ${live} AND ${allowed} RETURNING ${row}
    )`;

  const always = (write: typeof create): string => `WITH ${write("true")} SELECT * FROM found`;
  // Each connection has its own synchronous_commit, so only the statement that writes can tell.
  const ifDurable = (write: typeof create, tableParameter: string): string => `
    WITH server AS (
      SELECT CASE
        WHEN current_setting('synchronous_commit') = 'off' THEN 'commit'
        WHEN current_setting('fsync') = 'off' THEN 'fsync'
        WHEN (SELECT relpersistence FROM pg_class WHERE oid = to_regclass(${tableParameter})) <> 'p' THEN 'table'
      END AS risk
    ), ${write("(SELECT risk FROM server) IS NULL")}
    SELECT * FROM server LEFT JOIN found ON true`;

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
    create: always(create),
    createIfDurable: ifDurable(create, "$5"),
    replace: always(replace),
    replaceIfDurable: ifDurable(replace, "$6"),
    remove: `DELETE FROM ${table} WHERE key = $1 AND revision = $2 RETURNING key`,
    list: `SELECT ${row} FROM ${table} WHERE expires_at IS NULL AND key > $1 ORDER BY key LIMIT ${PAGE_SIZE}`,
  };
}
