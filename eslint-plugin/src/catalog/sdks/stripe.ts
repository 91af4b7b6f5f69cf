import type { KeySlot } from "../key-facts.ts";
import type { Sdk } from "../types.ts";

const MONEY = "charges|transfers|topups|creditNotes|outboundPayments|outboundTransfers|subscriptions";
// The options come after the params, and after one or two ids.
const keyAfter = (ids: number): KeySlot => ({
  at: ["1.idempotencyKey", "2.idempotencyKey", "3.idempotencyKey", `${ids + 1}.headers.Idempotency-Key`],
  put: `${ids + 1}.idempotencyKey`,
  ignoredAt: [
    `${ids}.idempotencyKey`,
    `${ids}.idempotency_key`,
    `${ids + 1}.idempotency_key`,
    `${ids}.metadata.idempotencyKey`,
    `${ids}.metadata.idempotency_key`,
  ],
  // With the params left out, versions differ on which argument holds the options.
  padding: "{}",
  maxLength: 255,
  keptMs: 86_400_000,
  comparesBody: true,
});
const [key, keyAfterId] = [keyAfter(0), keyAfter(1)];
const create = { does: "create", resource: ["^"], key } as const;
const payment = { ...create, consequence: "money" } as const;
const record = { resource: ["^"], filter: ["0"] };
const update = { ...record, does: "update" } as const;

export const stripe: Sdk = {
  name: "Stripe",
  packages: ["stripe"],
  clientNames: /^stripe$/i,
  retriesItself: true,
  calls: [
    {
      ...payment,
      match: /(^|\.)paymentIntents\.create$/,
      distinctive: true,
      key: { ...key, paysOnlyWith: "0.confirm" },
    },
    { ...payment, match: /(^|\.)invoiceItems\.create$/, distinctive: true },
    { ...payment, match: /\.invoices\.create$/, key: { ...key, paysOnlyWith: "0.auto_advance" } },
    { ...payment, match: /(^|\.)(setupIntents|checkout\.sessions)\.create$/, distinctive: true, isRepeatable: true },
    { ...payment, match: /\.refunds\.create$/, key: { ...key, repeatsWith: "0.amount" } },
    { ...payment, match: /\.payouts\.create$/, drains: "balance.retrieve" },
    { ...payment, match: new RegExp(`\\.(${MONEY})\\.create$`) },
    {
      ...payment,
      match: /\.(createBalanceTransaction|transfers\.createReversal|createRefund|invoices\.addLines)$/,
      key: keyAfterId,
    },
    { ...record, match: /\.sendInvoice$/, does: "send", consequence: "message", payload: ["1"], key: keyAfterId },
    { ...create, match: /\.accounts\.persons\.create$/, key: keyAfterId },
    {
      ...create,
      match: /\.(personTokens\.create|create(LoginLink|FundingInstructions|Feature))$/,
      key: keyAfterId,
      isRepeatable: true,
    },
    {
      ...create,
      match: /\.(\w*[sS]essions?|meterEventStream|\w*[tT]okens|accountLinks|ephemeralKeys|calculations)\.create$/,
      isRepeatable: true,
    },
    // An event's `identifier` does the same job.
    {
      ...create,
      match: /\.meterEvents\.create$/,
      key: { ...key, at: [...key.at, "0.identifier"], maxLength: undefined, comparesBody: undefined },
    },
    // The caller often names these, and a second one of that name is refused.
    {
      ...create,
      match: /\.(promotionCodes|coupons|features|meters|valueListItems|\w*Domains)\.create$/,
      key: { ...key, wanted: "strict" },
    },
    { ...create, match: /\.create$/ },
    { ...create, match: /\.create(ExternalAccount|Person|Source|TaxId|UsageRecord)$/, key: keyAfterId },
    { ...create, match: /\.create(?!Preview|FetchHttp|NodeHttp|Subtle|NodeCrypto)\w+$/, isRepeatable: true },
    {
      ...record,
      match: /\.(capture|confirm|pay|incrementAuthorization)$/,
      does: "update",
      consequence: "money",
      isRepeatable: true,
      payload: ["1"],
      key: keyAfterId,
    },
    { ...update, match: /\.\w*[sS]ettings\.update$/, filter: [], payload: ["0"], key },
    {
      ...update,
      match:
        /\.(persons\.update|update(Capability|ExternalAccount|Person|Refund|BalanceTransaction|Source|LineItem|Reversal))$/,
      payload: ["2"],
      key: keyAfter(2),
    },
    {
      ...update,
      match:
        /\.(update\w*|cancel|finalizeInvoice|removeLines|voidInvoice|markUncollectible|resume|attach|detach|expire|close|reverse)$/,
      payload: ["1"],
      key: keyAfterId,
    },
    { ...record, match: /\.(del|delete\w+)$/, does: "delete", payload: [] },
    { ...record, match: /\.(retrieve\w*|list\w*|search)$/, does: "read" },
  ],
};
