import { tool } from "ai";
import Stripe from "stripe";
import { z } from "zod";

const stripe = new Stripe(process.env.STRIPE_KEY ?? "");

export const refund = tool({
  description: "Refund part of a charge",
  inputSchema: z.object({ charge: z.string(), amount: z.number() }),
  execute: async ({ charge, amount }) => {
    const idempotencyKey = crypto.randomUUID();
    const { id, status } = await stripe.refunds.create({ charge, amount }, { idempotencyKey });
    return { id, status, amount };
  },
});
