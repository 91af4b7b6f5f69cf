import type { Sdk } from "../types.ts";

export const paypal: Sdk = {
  name: "PayPal",
  packages: ["@paypal/paypal-server-sdk"],
  calls: [
    {
      match: /Controller\.(create|capture|authorize|reauthorize|refund|void)\w+$/,
      does: "create",
      movesMoney: true,
      key: { at: ["0.paypalRequestId"], maxLength: 38 },
    },
  ],
};
