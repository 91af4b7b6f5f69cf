import type { Sdk } from "../types.ts";

const filter = ["where:0"];

export const drizzle: Sdk = {
  name: "Drizzle",
  packages: ["drizzle-orm"],
  dialect: "drizzle",
  lazyQueries: /^/,
  calls: [
    { match: /\.select(Distinct)?$/, does: "read", distinctive: "from:0", resource: ["from:0"], filter },
    {
      match: /(^|\.)query\.\w+\.find(First|Many)$/,
      does: "read",
      distinctive: true,
      resource: ["^"],
      filter: ["0.where"],
    },
    { match: /\.\$count$/, does: "read", distinctive: true, resource: ["0"], filter: ["1"], tallies: true },
    { match: /\.insert$/, does: "create", distinctive: "values:0", resource: ["0"], filter: [], payload: ["values:0"] },
    {
      match: /\.update$/,
      does: "update",
      distinctive: "set:0",
      resource: ["0"],
      filter,
      payload: ["set:0"],
      count: null,
    },
    { match: /\.delete$/, does: "delete", distinctive: "where:0", resource: ["0"], filter, payload: [], count: null },
  ],
};
