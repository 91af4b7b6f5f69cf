import type { KeySlot } from "../key-facts.ts";
import { payment } from "../shapes.ts";
import type { Sdk } from "../types.ts";

const keyAt = (index: number): KeySlot => ({
  at: [`${index}.idempotencyKey`],
  ignoredAt: [`${index - 1}.idempotencyKey`],
  maxLength: 64,
  keptMs: 7 * 86_400_000,
});

export const adyen: Sdk = {
  name: "Adyen",
  packages: ["@adyen/api-library"],
  calls: [
    {
      ...payment,
      match: /\.(payments|paymentsDetails|authorise|payout)$/,
      key: keyAt(1),
      failsIn: ["resultCode", "refusalReason"],
    },
    { ...payment, match: /\.(transferFunds|donations|refund|capture|submitThirdParty)$/, key: keyAt(1) },
    {
      ...payment,
      match: /\.(sessions|paymentLinks|cancelAuthorisedPayment|cancel|cancelOrRefund)$/,
      key: keyAt(1),
      isRepeatable: true,
    },
    {
      ...payment,
      match: /\.(cancelAuthorisedPaymentByPspReference|refundOrCancelPayment)$/,
      key: keyAt(2),
      isRepeatable: true,
    },
    { ...payment, match: /\.(refund|capture)\w+Payment\w*$/, key: keyAt(2) },
  ],
};
