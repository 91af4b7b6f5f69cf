import type { Sdk } from "../types.ts";

export const adyen: Sdk = {
  name: "Adyen",
  packages: ["@adyen/api-library"],
  failure: "errorField",
  calls: [
    {
      match: /\.(payments|paymentsDetails|sessions|paymentLinks|(refund|capture|cancel)\w+Payment\w*)$/,
      does: "create",
      movesMoney: true,
      key: { at: ["1.idempotencyKey", "2.idempotencyKey"], maxLength: 64 },
    },
  ],
};
