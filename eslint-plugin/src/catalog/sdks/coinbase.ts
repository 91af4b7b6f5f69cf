import type { Sdk } from "../types.ts";

export const coinbase: Sdk = {
  name: "Coinbase CDP",
  packages: ["@coinbase/cdp-sdk"],
  calls: [
    {
      match: /\.(sendTransaction|sendUserOperation|swap|createSwapQuote)$/,
      does: "create",
      movesMoney: true,
      key: { at: ["0.idempotencyKey"] },
    },
    { match: /\.transfer$/, does: "create", movesMoney: true },
  ],
};
