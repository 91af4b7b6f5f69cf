import type { KeySlot } from "../key-facts.ts";
import { OTHER_WRITES, payment } from "../shapes.ts";
import type { Sdk } from "../types.ts";

const mollieKey: KeySlot = { at: ["0.idempotencyKey"], keptMs: 3_600_000 };
// Exchanges differ on whether, and for how long, they refuse an order's id. So no fix relies on one.
const orderId = (...at: string[]): KeySlot => ({ at, put: null, namesWork: true });
const inParams = (index: number): KeySlot => orderId(`${index}.clientOrderId`, `${index}.newClientOrderId`);
const braintree = { ...payment, failsIn: ["success", "errors"] };

export const PAYMENTS: readonly Sdk[] = [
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
