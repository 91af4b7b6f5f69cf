import type { Sdk } from "../types.ts";

const key = { at: ["0.idempotencyKey"], isUuid: true, comparesBody: true, keptMs: 86_400_000 } as const;

export const coinbase: Sdk = {
  name: "Coinbase CDP",
  packages: ["@coinbase/cdp-sdk"],
  calls: [
    { match: /\.(sendTransaction|sendUserOperation|swap)$/, does: "create", movesMoney: true, key },
    { match: /\.createSwapQuote$/, does: "create", movesMoney: true, isRepeatable: true, key },
    { match: /\.transfer$/, does: "create", movesMoney: true },
  ],
};
