import type { Sdk } from "../types.ts";

export const pg: Sdk = {
  name: "PostgreSQL",
  packages: ["pg", "@neondatabase/serverless", "@vercel/postgres"],
  dialect: "pg",
  calls: [{ match: /(^|\.)query$|^sql$/, does: "sql", count: "rowCount", data: "rows" }],
};
