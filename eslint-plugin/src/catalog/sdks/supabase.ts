import type { Sdk } from "../types.ts";

const rows = {
  distinctive: "from:0",
  resource: ["from:0"],
  filter: ["eq|neq|is|in|not|gt|gte|lt|lte|match|filter|or:*"],
};
const object = { resource: ["from:0", "0"], consequence: "file" } as const;

export const supabase: Sdk = {
  name: "Supabase",
  packages: ["@supabase/*"],
  clientNames: /^supabase$/i,
  failure: "errorField",
  dialect: "supabase",
  lazyQueries: /(?<!storage)\.from\.\w+$/,
  calls: [
    { ...object, match: /\.storage\.from\.update$/, does: "replace", payload: ["1"] },
    { ...rows, match: /\.from\.select$/, does: "read", data: "data" },
    { ...rows, match: /\.from\.insert$/, does: "create", payload: ["0"] },
    { ...rows, match: /\.from\.upsert$/, does: "replace", payload: ["0"] },
    { ...rows, match: /\.from\.update$/, does: "update", payload: ["0"], count: null },
    { ...rows, match: /\.from\.delete$/, does: "delete", payload: [], count: null },
    { match: /\.rpc$/, does: "work", failsIn: ["error"] },
    { ...object, match: /\.storage\.from\.download$/, does: "read", data: null },
    { ...object, match: /\.storage\.from\.(upload|move|copy)$/, does: "replace", payload: ["1"] },
    { ...object, match: /\.storage\.from\.remove$/, does: "delete", payload: [] },
    { match: /\.auth\.(signUp|admin\.createUser)$/, does: "create", isRepeatable: true },
    { match: /\.auth\.(resetPasswordForEmail|admin\.inviteUserByEmail)$/, does: "send", consequence: "message" },
    { match: /\.auth\.(updateUser|admin\.updateUserById)$/, does: "update" },
    { match: /\.auth\.admin\.deleteUser$/, does: "delete", payload: [] },
  ],
};
