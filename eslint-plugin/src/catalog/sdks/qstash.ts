import type { Sdk } from "../types.ts";

export const qstash: Sdk = {
  name: "QStash",
  isQueue: true,
  packages: ["@upstash/qstash"],
  clientNames: /^qstash$/i,
  retriesItself: true,
  calls: [
    {
      match: /\.(publish|enqueue)(JSON)?$/,
      does: "send",
      key: {
        at: ["0.deduplicationId", "0.contentBasedDeduplication"],
        ignoredAt: ["0.idempotencyKey"],
        refuses: { match: /:/, what: "a colon" },
        startsWork: true,
        wanted: "strict",
      },
    },
  ],
};
