import type { Sdk } from "../types.ts";

export const plaid: Sdk = {
  name: "Plaid",
  packages: ["plaid"],
  calls: [
    {
      match: /(^|\.)transfer(Authorization|Refund)?Create$/,
      does: "create",
      distinctive: true,
      movesMoney: true,
      key: { at: ["0.idempotency_key"], maxLength: 50 },
    },
  ],
};
