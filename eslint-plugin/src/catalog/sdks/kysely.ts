import type { Sdk } from "../types.ts";

const rows = { resource: ["0"], filter: ["where:*"], distinctive: true } as const;

export const kysely: Sdk = {
  name: "Kysely",
  packages: ["kysely"],
  dialect: "kysely",
  lazyQueries: /^/,
  calls: [
    { ...rows, match: /\.selectFrom$/, does: "read" },
    { ...rows, match: /\.insertInto$/, does: "create", payload: ["values:0"] },
    { ...rows, match: /\.updateTable$/, does: "update", payload: ["set:*"], count: null },
    { ...rows, match: /\.deleteFrom$/, does: "delete", payload: [], count: null },
  ],
};
