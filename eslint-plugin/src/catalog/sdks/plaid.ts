import type { Sdk } from "../types.ts";

const key = { at: ["0.idempotency_key"], ignoredAt: ["0.idempotencyKey"], maxLength: 50 };
const transfer = { does: "create", distinctive: true, consequence: "money" } as const;

export const plaid: Sdk = {
  name: "Plaid",
  packages: ["plaid"],
  calls: [
    { ...transfer, match: /(^|\.)transfer(Authorization|Refund)Create$/, key },
    // One authorization gives one transfer.
    { ...transfer, match: /(^|\.)transferCreate$/, isRepeatable: true, key },
  ],
};
