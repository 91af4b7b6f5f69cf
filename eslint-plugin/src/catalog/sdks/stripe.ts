import type { Sdk } from "../types.ts";

const MONEY = "charges|paymentIntents|refunds|transfers|payouts|topups|invoices|invoiceItems|creditNotes|subscriptions";
// The options come after the params, and after one or two ids.
const key = { at: ["1.idempotencyKey", "2.idempotencyKey", "3.idempotencyKey"], maxLength: 255, keptMs: 86_400_000 };
const record = { resource: ["^"], filter: ["0"] };

export const stripe: Sdk = {
  name: "Stripe",
  packages: ["stripe"],
  clientNames: /^stripe$/i,
  calls: [
    {
      match: /(^|\.)(paymentIntents|setupIntents|invoiceItems|checkout\.sessions)\.create$/,
      does: "create",
      distinctive: true,
      movesMoney: true,
      resource: ["^"],
      key,
    },
    {
      match: new RegExp(`\\.((${MONEY})\\.create|createBalanceTransaction|createReversal|createRefund)$`),
      does: "create",
      movesMoney: true,
      resource: ["^"],
      key,
    },
    { match: /\.create(?!Preview|FetchHttp|NodeHttp|Subtle|NodeCrypto)\w*$/, does: "create", resource: ["^"], key },
    { ...record, match: /\.(capture|confirm|pay)$/, does: "update", movesMoney: true, payload: ["1"], key },
    {
      ...record,
      match:
        /\.(update\w*|cancel|finalizeInvoice|sendInvoice|voidInvoice|markUncollectible|resume|attach|detach|expire|close|reverse)$/,
      does: "update",
      payload: ["1"],
      key,
    },
    { ...record, match: /\.(del|delete\w+)$/, does: "delete", payload: [] },
    { ...record, match: /\.(retrieve\w*|list\w*|search)$/, does: "read" },
  ],
};
