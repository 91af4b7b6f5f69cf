import type { Sdk } from "../types.ts";

export const linear: Sdk = {
  name: "Linear",
  packages: ["@linear/sdk"],
  // Such as `payload.issue`, which asks the server.
  hasLazyResults: true,
  calls: [
    // The caller may choose the new record's id, and a second one with that id is refused.
    {
      match: /LinearClient\.create(Issue|Comment|Project|ProjectUpdate|Document)$/,
      does: "create",
      key: { at: ["0.id"], put: null, namesWork: true, wanted: "strict" },
    },
    { match: /LinearClient\.update(Issue|Comment|Project|Document)$/, does: "update", payload: ["1"] },
  ],
};
