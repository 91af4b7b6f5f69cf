import type { Sdk } from "../types.ts";

const blob = { resource: ["0"], consequence: "file" } as const;

export const vercelBlob: Sdk = {
  name: "Vercel Blob",
  packages: ["@vercel/blob"],
  calls: [
    { ...blob, match: /^(get|head)$/, does: "read", data: null },
    { ...blob, match: /^put$/, does: "replace", payload: ["1"], precondition: ["2.ifMatch"] },
    { ...blob, match: /^copy$/, does: "replace", resource: ["1"] },
    { ...blob, match: /^del$/, does: "delete", payload: [], precondition: ["1.ifMatch"] },
  ],
};
