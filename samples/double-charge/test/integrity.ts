import { lastAnswer, scriptModel } from "../../test/model.ts";
import type { Sample } from "../../test/sample.ts";
import { FakeStripe, type Account } from "../../test/stripe.ts";

type Invoice = { customerId: string; invoiceId: string; cents: number };

export const sample: Sample<Account, Invoice> = {
  title: "An agent retries a Stripe charge",
  needsStore: true,
  flags: [],

  async start(source, defer) {
    const stripe = await FakeStripe.start(defer);
    scriptModel(({ message, results }) => {
      const shouldTry = results.length < 2 && results.every(({ value }) => value.error);
      return shouldTry ? { tool: "chargeInvoice", input: JSON.parse(message) } : "That is all I can do.";
    });
    const { answer } = await import(new URL("agent.ts", source).href);
    let messageId: string;
    return {
      world: {
        reset(wire) {
          stripe.reset(wire);
          messageId = crypto.randomUUID();
        },
        snapshot: () => stripe.account,
        expected: (account, { customerId, cents }) => ({
          ...account,
          payments: [...account.payments, { customer: customerId, cents }],
        }),
      },
      input: { customerId: "cus_1", invoiceId: "in_1", cents: 4900 },
      // The same customer and amount, so that a key which swallows a wanted charge is caught too.
      rival: { customerId: "cus_1", invoiceId: "in_2", cents: 4900 },
      tool: async (invoice) => {
        // Both invoices come in one turn, so that the key itself has to tell them apart.
        return lastAnswer(await answer("clerk", messageId, JSON.stringify(invoice)), "chargeInvoice");
      },
    };
  },
};
