import type { Sdk } from "../types.ts";

const key = { at: ["0.idempotencyKey", "1.idempotencyKey"], maxLength: 45 };

export const square: Sdk = {
  name: "Square",
  packages: ["square"],
  clientNames: /^square$/i,
  calls: [
    {
      match: /\.(payments\.create|createPayment|refundPayment|orders\.pay|payOrder)$/,
      does: "create",
      movesMoney: true,
      key,
    },
    { match: /\.(create|upsert|batchUpsert|batchCreate|publish)\w*$/, does: "create", key },
  ],
};
