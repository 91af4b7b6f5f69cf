import type { Sdk } from "../types.ts";

export const mercadopago: Sdk = {
  name: "Mercado Pago",
  packages: ["mercadopago"],
  calls: [
    {
      match: /\.(create|capture|total|refund|process)$/,
      does: "create",
      movesMoney: true,
      key: { at: ["0.requestOptions.idempotencyKey"] },
    },
  ],
};
