import type { Sdk } from "../types.ts";

// Its context comes from generated code, so the calls are known by their shape.
export const convex: Sdk = {
  name: "Convex",
  packages: ["convex"],
  isSerialised: true,
  calls: [
    { match: /(^|\.)ctx\.db\.insert$/, does: "create", distinctive: "1", resource: ["0"], payload: ["1"] },
    // The table's name may come before the id.
    { match: /(^|\.)ctx\.db\.patch$/, does: "update", distinctive: "1", filter: ["-2"], payload: ["-1"] },
    { match: /(^|\.)ctx\.runQuery$/, does: "read", distinctive: true, filter: ["1"] },
    { match: /(^|\.)ctx\.runMutation$/, does: "update", distinctive: true, payload: ["1"] },
    // From outside its own functions.
    { match: /(^|\.)(fetchQuery|ConvexHttpClient\.query)$/, does: "read", filter: ["1"] },
    { match: /(^|\.)(fetchMutation|ConvexHttpClient\.mutation)$/, does: "update", payload: ["1"] },
  ],
};
