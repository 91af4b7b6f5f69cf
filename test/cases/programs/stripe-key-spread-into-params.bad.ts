import { tool } from "@openai/agents-core";
import Stripe from "stripe";
import { z } from "zod";

const stripe = new Stripe(process.env.STRIPE_KEY ?? "");

export const reverseFee = tool({
  name: "reverse_fee",
  description: "Take back part of a transfer to a seller, for one dispute",
  parameters: z.object({ transfer: z.string(), dispute: z.string(), cents: z.number() }),
  async execute({ transfer, dispute, cents }) {
    const once = { idempotencyKey: `reverse-${transfer}-${dispute}-${cents}` };
    const reversal = await stripe.transfers.createReversal(transfer, { amount: cents, ...once }); // expect: valid-idempotency-key
    return { ok: true, reversalId: reversal.id };
  },
});
