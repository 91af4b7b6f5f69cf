import type { Sdk } from "../types.ts";

const documents = { resource: ["collection|model:0", "^"], filter: ["0"] };

export const mongodb: Sdk = {
  name: "MongoDB",
  packages: ["mongodb", "mongoose"],
  dialect: "mongodb",
  // Those of a Mongoose model. The driver sends at once.
  lazyQueries: /(^|\.)model\.(update|replace|delete|find)\w*$/,
  liveMembers: /^(insertedIds?|upsertedIds?|_id)$/,
  calls: [
    { ...documents, match: /\.(findOne|findById|find|exists)$/, does: "read", distinctive: "0._id" },
    { ...documents, match: /\.countDocuments$/, does: "read", distinctive: true, tallies: true },
    { ...documents, match: /\.aggregate$/, does: "read", tallies: true },
    { ...documents, match: /\.insert(One|Many)$|[mM]odel\.create$/, does: "create", filter: [] },
    {
      ...documents,
      match: /\.update(One|Many)$/,
      does: "update",
      distinctive: true,
      payload: ["1"],
      count: "matchedCount",
    },
    { ...documents, match: /\.replaceOne$/, does: "replace", payload: ["1"], count: "matchedCount" },
    {
      ...documents,
      match: /\.find(One|ById)AndUpdate$/,
      does: "update",
      distinctive: true,
      payload: ["1"],
      count: null,
    },
    { ...documents, match: /\.delete(One|Many)$/, does: "delete", payload: [], count: "deletedCount" },
    { ...documents, match: /\.find(One|ById)AndDelete$/, does: "delete", payload: [], count: null },
    { match: /\.save$/, does: "update", onResult: true, resource: ["model:0"], filter: ["findOne|findById:0"] },
  ],
};
