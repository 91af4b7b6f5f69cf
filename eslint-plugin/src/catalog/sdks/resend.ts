import type { Sdk } from "../types.ts";

export const resend: Sdk = {
  name: "Resend",
  packages: ["resend"],
  clientNames: /^resend$/i,
  failure: "errorField",
  calls: [
    {
      match: /(^|\.)(emails|batch)\.(send|create)$/,
      does: "send",
      payload: ["0"],
      key: { at: ["1.idempotencyKey"], maxLength: 256, keptMs: 86_400_000 },
    },
    { match: /\.\w+\.(create|send|add)$/, does: "create" },
    { match: /\.\w+\.(update|cancel)$/, does: "update" },
    { match: /\.\w+\.remove$/, does: "delete" },
  ],
};
