import type { KeySlot } from "../key-facts.ts";
import { OTHER_WRITES, payment } from "../shapes.ts";
import type { Sdk } from "../types.ts";

const mollieKey: KeySlot = { at: ["0.idempotencyKey"], keptMs: 3_600_000 };
// Exchanges differ on whether, and for how long, they refuse an order's id. So no fix relies on one.
const orderId = (...at: string[]): KeySlot => ({ at, put: null, namesWork: true });
const inParams = (index: number): KeySlot => orderId(`${index}.clientOrderId`, `${index}.newClientOrderId`);
const braintree = { ...payment, failsIn: ["success", "errors"], hidesRefusal: true } as const;
const circleKey = { at: ["0.idempotencyKey"], isUuid: true } as const;
const coinbaseKey = { at: ["0.idempotencyKey"], isUuid: true, comparesBody: true, keptMs: 86_400_000 } as const;
const plaidKey = { at: ["0.idempotency_key"], ignoredAt: ["0.idempotencyKey"], maxLength: 50 };
const transfer = { does: "create", distinctive: true, consequence: "money" } as const;
// The SDK keeps a call's options on the shared config, so later calls with no key would send this one.
const mercadopagoKey = {
  at: ["0.requestOptions.idempotencyKey"],
  ignoredAt: ["0.idempotencyKey", "0.body.idempotencyKey"],
  put: null,
};

export const PAYMENTS: readonly Sdk[] = [
  {
    name: "Circle",
    packages: ["@circle-fin/developer-controlled-wallets"],
    calls: [
      { ...payment, match: /\.create\w*Transaction$/, key: circleKey },
      { match: /\.create(Wallets|WalletSet)$/, does: "create", key: circleKey },
    ],
  },
  {
    name: "Coinbase CDP",
    packages: ["@coinbase/cdp-sdk"],
    calls: [
      { ...payment, match: /\.(sendTransaction|sendUserOperation|swap)$/, key: coinbaseKey },
      { ...payment, match: /\.createSwapQuote$/, isRepeatable: true, key: coinbaseKey },
      { ...payment, match: /\.transfer$/ },
    ],
  },
  {
    name: "Plaid",
    packages: ["plaid"],
    calls: [
      { ...transfer, match: /(^|\.)transfer(Authorization|Refund)Create$/, key: plaidKey },
      // One authorization gives one transfer.
      { ...transfer, match: /(^|\.)transferCreate$/, isRepeatable: true, key: plaidKey },
    ],
  },
  {
    name: "a wallet",
    packages: ["viem", "ethers", "@solana/web3.js", "@solana/spl-token"],
    clientNames: /^(wallet(Provider)?|signer)$/i,
    calls: [
      // A signed transaction is applied once, and an approval sets a limit.
      {
        ...payment,
        match: /(^|\.)(sendRawTransaction|sendAndConfirmRawTransaction|broadcastTransaction)$/,
        isRepeatable: true,
      },
      {
        ...payment,
        match: /(^|\.)writeContract$/,
        when: ["0.functionName", /^(approve$|(set|claim)([A-Z]|$))/],
        isRepeatable: true,
      },
      {
        ...payment,
        match: /(^|\.)((send|sendAndConfirm|signAndSend)Transaction|writeContract|sendCalls|nativeTransfer)$/,
      },
      { ...payment, match: /Contract(\.connect)?\.(transfer|(safeT|t)ransferFrom)$|^(transfer(Checked)?|mintTo)$/ },
      // These resolve when the transaction has reverted, too.
      { match: /(^|\.)waitForTransactionReceipt$/, does: "wait", failsIn: ["status"] },
      { match: /Connection\.confirmTransaction$/, does: "wait", failsIn: ["err"] },
    ],
  },
  {
    name: "Mercado Pago",
    packages: ["mercadopago"],
    retriesItself: true,
    calls: [
      { ...payment, match: /(Payment|PaymentRefund|Order)\.(create|refund)$/, key: mercadopagoKey },
      {
        ...payment,
        match: /\.(capture|total|process)$|(Preference|CardToken)\.create$/,

        isRepeatable: true,
        key: { ...mercadopagoKey, wanted: "strict" },
      },
      { match: /\.create$/, does: "create", key: { ...mercadopagoKey, wanted: "strict" } },
    ],
  },
  {
    name: "Mollie",
    packages: ["@mollie/api-client"],
    retriesItself: true,
    calls: [
      {
        ...payment,
        match: /\.(payments|(payment|order)Refunds|paymentCaptures|customer(Payments|Subscriptions))\.create$/,
        key: mollieKey,
      },
      ...OTHER_WRITES,
    ],
  },
  {
    name: "Braintree",
    packages: ["braintree"],
    calls: [
      { ...braintree, match: /\.transaction\.(sale|credit)$/, key: { at: ["0.apiRequestKey"], put: null } },
      { ...braintree, match: /\.transaction\.refund$/, key: { at: ["1.apiRequestKey"], put: null, repeatsWith: "1" } },
      { ...braintree, match: /\.transaction\.(submitForSettlement|void)$/, isRepeatable: true },
      { ...braintree, match: /\.subscription\.create$/ },
      ...OTHER_WRITES,
    ],
  },
  {
    name: "Razorpay",
    packages: ["razorpay"],
    calls: [
      // An order is only what a checkout starts from.
      { ...payment, match: /\.(orders\.create|payments\.capture)$/, isRepeatable: true },
      { ...payment, match: /\.(payments\.(refund|transfer|createRecurringPayment)|transfers\.(create|reverse))$/ },
      ...OTHER_WRITES,
    ],
  },
  {
    name: "Paddle",
    packages: ["@paddle/paddle-node-sdk"],
    // An adjustment is a refund or a credit. A transaction takes no money until its checkout.
    calls: [{ ...payment, match: /\.(adjustments\.create|createOneTimeCharge)$/ }, ...OTHER_WRITES],
  },
  {
    name: "Lemon Squeezy",
    packages: ["@lemonsqueezy/lemonsqueezy.js"],
    failure: "errorField",
    calls: [
      { ...payment, match: /^(issue\w+Refund|createUsageRecord)$/ },
      { match: /^createCheckout$/, does: "create", isRepeatable: true },
      { match: /^create/, does: "create" },
      { match: /^(update|cancel|archive)/, does: "update" },
    ],
  },
  {
    name: "ccxt",
    packages: ["ccxt"],
    calls: [
      { ...payment, match: /\.createOrder$/, key: inParams(5) },
      { ...payment, match: /\.create(Limit|Market)Order$/, key: inParams(4) },
      { ...payment, match: /\.createLimit(Buy|Sell)Order$/, key: inParams(3) },
      { ...payment, match: /\.createMarket(Buy|Sell)Order(WithCost)?$/, key: inParams(2) },
      { ...payment, match: /\.(create\w*Order\w*|withdraw|transfer)$/ },
      { match: /\.(edit|cancel)\w*Orders?$|\.(setLeverage|closePosition)$/, does: "update" },
      { match: /\.(fetch[A-Z]\w+|loadMarkets)$/, does: "read" },
    ],
  },
  {
    name: "Alpaca",
    packages: ["@alpacahq/alpaca-trade-api"],
    calls: [
      { ...payment, match: /\.createOrder$/, key: orderId("0.client_order_id") },
      {
        ...payment,
        match: /\.orders\.(market|limit|stop(Limit)?|trailingStop|bracket|oco|oto|submit)$/,
        key: orderId("0.clientOrderId"),
      },
      { ...payment, match: /\.postOrder$/, key: orderId("0.postOrderRequest.clientOrderId") },
      { match: /\.close(AllPositions|Position)$/, does: "update", consequence: "money", isRepeatable: true },
      { match: /\.get[A-Z]\w+$/, does: "read" },
      ...OTHER_WRITES,
    ],
  },
];
