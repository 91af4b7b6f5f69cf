import { payment } from "../shapes.ts";
import type { Sdk } from "../types.ts";

const key = {
  at: ["0.paypalRequestId"],
  ignoredAt: ["0.idempotencyKey", "0.body.paypalRequestId"],
  keptMs: 6 * 3_600_000,
};

export const paypal: Sdk = {
  name: "PayPal",
  packages: ["@paypal/paypal-server-sdk"],
  calls: [
    { ...payment, match: /Controller\.createOrder$/, key: { ...key, maxLength: 108 } },
    { ...payment, match: /Controller\.(captureAuthorizedPayment|createSubscription|captureSubscription)$/, key },
    { ...payment, match: /Controller\.refundCapturedPayment$/, key: { ...key, repeatsWith: "0.body" } },
    {
      ...payment,
      match: /Controller\.(create|capture|authorize|reauthorize|refund|void)\w+$/,
      isRepeatable: true,
      key: { ...key, wanted: "never" },
    },
  ],
};
