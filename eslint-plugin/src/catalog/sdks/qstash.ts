import type { Sdk } from "../types.ts";

export const qstash: Sdk = {
  name: "QStash",
  packages: ["@upstash/qstash"],
  clientNames: /^qstash$/i,
  calls: [{ match: /\.(publish|enqueue)(JSON)?$/, does: "send", key: { at: ["0.deduplicationId"] } }],
};
