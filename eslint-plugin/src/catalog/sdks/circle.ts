import type { Sdk } from "../types.ts";

export const circle: Sdk = {
  name: "Circle",
  packages: ["@circle-fin/developer-controlled-wallets"],
  calls: [
    { match: /\.create\w*Transaction$/, does: "create", movesMoney: true, key: { at: ["0.idempotencyKey"] } },
    { match: /\.create(Wallets|WalletSet)$/, does: "create", key: { at: ["0.idempotencyKey"] } },
  ],
};
