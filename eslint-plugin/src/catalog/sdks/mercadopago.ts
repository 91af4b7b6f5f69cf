import type { Sdk } from "../types.ts";

// The SDK keeps a call's options on the shared config, so later calls with no key would send this one.
const key = {
  at: ["0.requestOptions.idempotencyKey"],
  ignoredAt: ["0.idempotencyKey", "0.body.idempotencyKey"],
  put: null,
};

export const mercadopago: Sdk = {
  name: "Mercado Pago",
  packages: ["mercadopago"],
  retriesItself: true,
  calls: [
    { match: /(Payment|PaymentRefund|Order)\.(create|refund)$/, does: "create", consequence: "money", key },
    {
      match: /\.(capture|total|process)$|(Preference|CardToken)\.create$/,
      does: "create",
      consequence: "money",
      isRepeatable: true,
      key: { ...key, wanted: "strict" },
    },
    { match: /\.create$/, does: "create", key: { ...key, wanted: "strict" } },
  ],
};
