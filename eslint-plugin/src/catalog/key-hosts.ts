import type { KeySlot } from "./key-facts.ts";

/** An HTTP API that removes duplicates by a header. */
export interface KeyHost extends Pick<KeySlot, "maxLength" | "keptMs" | "comparesBody"> {
  readonly host: RegExp;
  /** The paths on which a POST honours the header, and does harm when it is repeated. */
  readonly paths: RegExp;
  readonly header: string;
}

const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;
const header = "Idempotency-Key";

export const KEY_HOSTS: readonly KeyHost[] = [
  {
    host: /^api\.stripe\.com$/,
    paths:
      /\/(charges|payment_intents|refunds|transfers|reversals|payouts|topups|invoices|invoiceitems|credit_notes|subscriptions|customers|balance_transactions)$/,
    header,
    maxLength: 255,
    keptMs: DAY_MS,
    comparesBody: true,
  },
  {
    host: /^api\.resend\.com$/,
    paths: /\/emails(\/batch)?$/,
    header,
    maxLength: 256,
    keptMs: DAY_MS,
    comparesBody: true,
  },
  {
    host: /^api\.mercadopago\.com$/,
    paths: /\/v1\/(payments|advanced_payments|orders)$|\/refunds?$/,
    header: "X-Idempotency-Key",
  },
  {
    host: /^api(-m)?(\.sandbox)?\.paypal\.com$/,
    paths: /\/(checkout\/orders|refund|billing\/subscriptions|authorizations\/[^/]+\/capture)$/,
    header: "PayPal-Request-Id",
    keptMs: 6 * HOUR_MS,
  },
  {
    host: /(^|[.-])checkout-(test|live)\.adyen(payments)?\.com$/,
    paths: /\/(payments|refunds|captures)$/,
    header,
    maxLength: 64,
    keptMs: 7 * DAY_MS,
  },
  {
    host: /^api\.xero\.com$/,
    paths: /\/(Invoices|Payments|CreditNotes|BankTransactions|ManualJournals)$/,
    header,
    maxLength: 128,
    keptMs: 5 * 60_000,
  },
  { host: /^api(-sandbox)?\.gocardless\.com$/, paths: /\/(payments|refunds|subscriptions|mandates)$/, header },
  { host: /^api\.mollie\.com$/, paths: /\/(payments|refunds|subscriptions)$/, header, keptMs: HOUR_MS },
  {
    host: /(^|\.)api(\.sandbox)?\.checkout\.com$/,
    paths: /\/(payments|refunds|captures)$/,
    header: "Cko-Idempotency-Key",
    keptMs: DAY_MS,
  },
  { host: /^app\.loops\.so$/, paths: /\/(transactional|events\/send)$/, header },
  { host: /^api\.knock\.app$/, paths: /\/workflows\/[^/]+\/trigger$/, header },
];
