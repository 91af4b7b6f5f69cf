import type { Sdk } from "../types.ts";

export const resend: Sdk = {
  name: "Resend",
  packages: ["resend"],
  clientNames: /^resend$/i,
  failure: "errorField",
  calls: [
    {
      match: /(^|\.)((emails|batch)\.(send|create)|receiving\.forward)$/,
      does: "send",
      consequence: "message",
      payload: ["0"],
      key: {
        at: ["1.idempotencyKey"],
        ignoredAt: [
          "0.idempotencyKey",
          "0.idempotency_key",
          "0.headers.Idempotency-Key",
          "0.0.idempotencyKey",
          "1.idempotency_key",
        ],
        since: ["resend", "4.5.0"],
        comparesBody: true,
        keepsOnlySuccess: true,
        maxLength: 256,
        keptMs: 86_400_000,
      },
    },
    { match: /\.events\.send$/, does: "create", key: { at: ["1.idempotencyKey"], put: null, wanted: "strict" } },
    { match: /\.broadcasts\.send$/, does: "send", consequence: "message", isRepeatable: true },
    { match: /\.(contacts|domains)\.create$|\.\w+\.add$/, does: "create", isRepeatable: true },
    { match: /\.\w+\.(create|send)$/, does: "create" },
    { match: /\.\w+\.(update|cancel)$/, does: "update" },
    { match: /\.\w+\.remove$/, does: "delete" },
  ],
};
