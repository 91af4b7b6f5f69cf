import type { Sdk } from "../types.ts";

const object = {
  resource: ["bucket:0", "file:0"],
  precondition: ["1.preconditionOpts", "0.ifGenerationMatch", "file:1.generation"],
  consequence: "file",
} as const;

export const googleStorage: Sdk = {
  name: "Cloud Storage",
  packages: ["@google-cloud/storage"],
  dialect: "cloud-storage",
  calls: [
    { resource: object.resource, match: /\.file\.(download|exists)$/, does: "read" },
    { ...object, match: /\.file\.save$/, does: "replace", payload: ["0"] },
    { ...object, match: /\.file\.delete$/, does: "delete", payload: [] },
  ],
};
