import type { Sdk } from "../types.ts";

// The caller may choose the new record's id, and a second one with that id is refused.
const create = { does: "create", key: { at: ["0.id"], put: null, namesWork: true, wanted: "strict" } } as const;

export const linear: Sdk = {
  name: "Linear",
  packages: ["@linear/sdk"],
  // Such as `payload.issue`, which asks the server.
  hasLazyResults: true,
  calls: [
    { ...create, match: /LinearClient\.create(Issue|Project)$/, duplicatesHarm: true },
    { ...create, match: /LinearClient\.create(Comment|ProjectUpdate)$/, consequence: "message" },
    { ...create, match: /LinearClient\.createDocument$/ },
    { match: /LinearClient\.update(Issue|Comment|Project|Document)$/, does: "update", payload: ["1"] },
  ],
};
