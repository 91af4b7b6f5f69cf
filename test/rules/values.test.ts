import assert from "node:assert/strict";
import { findings, itReports } from "./samples.ts";

const refundThrough = (client, marker) => `
  import { tool } from "ai"; import Stripe from "stripe";
  const billing = ${client};
  tool({ execute: ({ charge }) => billing.refunds.create({ charge }) }); ${marker}`;

describe("a member of an earlier call's result", () => {
  it("is shown in the chain where it is taken", () => {
    const [{ related }] = findings(
      "no-random-idempotency-key",
      `import { Context } from "@temporalio/activity"; import Stripe from "stripe";
      export async function charge(amount) {
        const { info } = Context.current();
        const idempotencyKey = "try-" + info.attempt;
        await new Stripe("key").charges.create({ amount }, { idempotencyKey });
      }`,
    );
    const { file, start, end } = related.find(({ message }) => message === "This value differs each time.");
    assert.equal(file.text.slice(start, end), "info.attempt");
  });
});

describe("where a client comes from", () => {
  itReports("require-idempotency-key", {
    "a proxy that has its type": refundThrough(
      "new Proxy({} as Stripe, { get: (_, name) => lazy()[name] })",
      "// <- refused",
    ),
    "not a proxy of another type": refundThrough("new Proxy({} as Ledger, { get: (_, name) => lazy()[name] })", ""),
  });
});
