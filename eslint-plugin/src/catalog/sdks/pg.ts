import type { Sdk } from "../types.ts";

export const pg: Sdk = {
  name: "PostgreSQL",
  packages: ["pg", "@neondatabase/serverless", "@vercel/postgres"],
  dialect: "pg",
  makesCallableClient: "neon",
  calls: [
    // Neon's function for HTTP gives the rows themselves, and no count.
    { match: /^neon(\.query)?$/, does: "sql", count: null },
    { match: /(^|\.)(query|sql)$/, does: "sql", count: "rowCount", data: "rows" },
  ],
};
