import type { Sdk } from "../types.ts";

const key = { at: ["0.idempotencyKey"], isUuid: true, comparesBody: true, keptMs: 86_400_000 } as const;

export const coinbase: Sdk = {
  name: "Coinbase CDP",
  packages: ["@coinbase/cdp-sdk"],
  calls: [
    { match: /\.(sendTransaction|sendUserOperation|swap)$/, does: "create", consequence: "money", key },
    { match: /\.createSwapQuote$/, does: "create", consequence: "money", isRepeatable: true, key },
    { match: /\.transfer$/, does: "create", consequence: "money" },
  ],
};
