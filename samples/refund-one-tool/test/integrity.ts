import { withIntentScope } from "surefoot-runtime";
import { scriptModel } from "../../test/model.ts";
import { callTool, type Sample } from "../../test/sample.ts";
import { FakeStripe, type Account } from "../../test/stripe.ts";

const PAID = { amount: 8000, description: "A desk lamp", disputed: false, refunded: false };

export const sample: Sample<Account, { chargeId: string; complaint: string }> = {
  title: "A chargeback arrives while a tool decides",
  // It is only a tool, so this world sets the scope.
  flags: ["--unsafe", "--incomplete"],

  async start(source, defer) {
    const stripe = await FakeStripe.start(defer);
    scriptModel(({ message }) => (message.includes("broken") ? "REFUND" : "DECLINE"));
    const { reviewComplaint } = await import(new URL("tools.ts", source).href);
    return {
      world: {
        reset: (wire) => stripe.reset(wire, { ch_1: { ...PAID } }),
        snapshot: () => stripe.account,
        expected(account, { chargeId }) {
          const charge = account.charges[chargeId];
          if (!charge || charge.disputed || charge.refunded) return account;
          charge.refunded = true;
          account.refunds.push({ charge: chargeId, cents: charge.amount });
          return account;
        },
        interfere: () => (stripe.account.charges.ch_1 = { ...PAID, disputed: true }),
      },
      input: { chargeId: "ch_1", complaint: "It arrived broken." },
      // The sample is only a tool, so its turn starts here.
      tool: (input) => withIntentScope("ann:m1", () => callTool(reviewComplaint, input)),
    };
  },
};
