import type { Sdk } from "../types.ts";

// In `knex("orders")` the table is the argument of a call that has no name.
const rows = { resource: ["from|table|into|:0"], filter: ["where|andWhere|orWhere|whereIn|whereNull:*"] };

export const knex: Sdk = {
  name: "Knex",
  packages: ["knex"],
  clientNames: /^knex$/i,
  dialect: "knex",
  lazyQueries: /^/,
  calls: [
    { ...rows, match: /\.(select|first|pluck)$/, does: "read" },
    { ...rows, match: /\.(count|sum)$/, does: "read", tallies: true },
    { ...rows, match: /\.(in|de)crement$/, does: "update", payload: ["*"], count: "", adds: true },
    { ...rows, match: /\.insert$/, does: "create", payload: ["0"] },
    { ...rows, match: /\.update$/, does: "update", payload: ["*"], count: "" },
    { ...rows, match: /\.(del|delete)$/, does: "delete", payload: [], count: "" },
  ],
};
