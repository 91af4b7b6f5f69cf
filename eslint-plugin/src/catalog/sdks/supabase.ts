import type { Sdk } from "../types.ts";

const rows = { distinctive: "from:0", resource: ["from:0"], filter: ["eq|neq|is|in|gt|gte|lt|lte|match|filter|or:*"] };

export const supabase: Sdk = {
  name: "Supabase",
  packages: ["@supabase/*"],
  clientNames: /^supabase$/i,
  failure: "errorField",
  dialect: "supabase",
  calls: [
    { ...rows, match: /\.from\.select$/, does: "read", data: "data" },
    { ...rows, match: /\.from\.insert$/, does: "create", payload: ["0"] },
    { ...rows, match: /\.from\.upsert$/, does: "replace", payload: ["0"] },
    { ...rows, match: /\.from\.update$/, does: "update", payload: ["0"], count: null },
    { ...rows, match: /\.from\.delete$/, does: "delete", payload: [], count: null },
  ],
};
