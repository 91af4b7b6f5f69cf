import type { Sdk } from "../types.ts";

const key = { at: ["0.idempotencyKey"], isUuid: true } as const;

export const circle: Sdk = {
  name: "Circle",
  packages: ["@circle-fin/developer-controlled-wallets"],
  calls: [
    { match: /\.create\w*Transaction$/, does: "create", consequence: "money", key },
    { match: /\.create(Wallets|WalletSet)$/, does: "create", key },
  ],
};
