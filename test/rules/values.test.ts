import { itReports } from "./samples.ts";

const refundThrough = (client, marker) => `
  import { tool } from "ai"; import Stripe from "stripe";
  const billing = ${client};
  tool({ execute: ({ charge }) => billing.refunds.create({ charge }) }); ${marker}`;

describe("where a client comes from", () => {
  itReports("require-idempotency-key", {
    "a proxy that has its type": refundThrough(
      "new Proxy({} as Stripe, { get: (_, name) => lazy()[name] })",
      "// <- refused",
    ),
    "not a proxy of another type": refundThrough("new Proxy({} as Ledger, { get: (_, name) => lazy()[name] })", ""),
  });
});
