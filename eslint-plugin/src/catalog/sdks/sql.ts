import type { Sdk } from "../types.ts";

export const sql: Sdk = {
  name: "SQL",
  packages: ["mysql2", "postgres", "better-sqlite3", "sqlite", "@libsql/client", "bun:sqlite"],
  // The text of the statement is what identifies these.
  calls: [
    {
      match: /(^|\.)(query|execute|run|get|all|first|sql|\$(query|execute)Raw)$|^(default)?$/,
      does: "sql",
      distinctive: true,
      count: null,
    },
  ],
};
