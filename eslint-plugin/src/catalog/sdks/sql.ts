import type { Sdk } from "../types.ts";

export const postgresJs: Sdk = {
  name: "Postgres.js",
  packages: ["postgres"],
  dialect: "postgres.js",
  calls: [{ match: /^(default)?$|(^|\.)(sql|unsafe)$/, does: "sql", count: "count" }],
};

export const mysql: Sdk = {
  name: "MySQL",
  packages: ["mysql2"],
  dialect: "mysql",
  calls: [{ match: /(^|\.)(query|execute)$/, does: "sql", count: null, data: "0" }],
};

export const sqlite: Sdk = {
  name: "SQLite",
  packages: ["better-sqlite3", "sqlite", "bun:sqlite"],
  dialect: "sqlite",
  calls: [
    { match: /\.run$/, does: "sql", count: "changes" },
    { match: /\.(get|all)$/, does: "sql", count: null },
  ],
};

export const d1: Sdk = {
  name: "D1",
  packages: ["@cloudflare/workers-types"],
  globals: ["D1Database"],
  dialect: "d1",
  // Its results also hold timings, which differ on each call.
  calls: [
    { match: /\.(run|all)$/, does: "sql", count: null, data: "results" },
    { match: /\.first$/, does: "sql", count: null },
  ],
};

export const sql: Sdk = {
  name: "SQL",
  packages: ["@libsql/client"],
  // The text of the statement is what identifies these.
  calls: [
    {
      match: /(^|\.)(query|execute|run|get|all|first|sql|\$(query|execute)Raw(Unsafe)?)$|^(default)?$/,
      does: "sql",
      distinctive: true,
      count: null,
    },
  ],
};
