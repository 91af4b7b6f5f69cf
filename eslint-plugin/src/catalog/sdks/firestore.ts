import type { Sdk } from "../types.ts";

const document = { resource: ["collection:0", "doc:0"] };

export const firestore: Sdk = {
  name: "Firestore",
  packages: ["@google-cloud/firestore", "firebase-admin"],
  clientNames: /^firestore$/i,
  dialect: "firestore",
  calls: [
    { ...document, match: /\.doc\.get$/, does: "read", data: null },
    { ...document, match: /\.(doc\.create|collection\.add)$/, does: "create" },
    { ...document, match: /\.doc\.set$/, does: "replace", payload: ["0"] },
    {
      ...document,
      match: /\.doc(\.get\.ref)?\.update$/,
      does: "update",
      onResult: true,
      payload: ["0"],
      precondition: ["1.lastUpdateTime"],
    },
    { ...document, match: /\.doc\.delete$/, does: "delete", payload: [], precondition: ["0.lastUpdateTime"] },
  ],
};
