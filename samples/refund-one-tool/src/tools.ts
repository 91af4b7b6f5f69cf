import { generateText, tool } from "ai";
import { z } from "zod";
import { stripe } from "./stripe.ts";

export const reviewComplaint = tool({
  description: "Judge a complaint against the refund policy, and refund the charge if it qualifies",
  inputSchema: z.object({ chargeId: z.string(), complaint: z.string() }),
  execute: async ({ chargeId, complaint }) => {
    const charge = await stripe.charges.retrieve(chargeId);
    if (charge.disputed) return { ok: false, reason: "The bank is already returning this money." };
    if (charge.refunded) return { ok: false, reason: "This charge was refunded earlier." };

    const { text: verdict } = await generateText({
      model: "openai/gpt-5",
      system: "We refund goods that arrive broken or not at all. Answer REFUND or DECLINE.",
      prompt: `Order: ${charge.description}\nComplaint: ${complaint}`,
    });
    if (verdict !== "REFUND") return { ok: false, reason: "The policy does not cover this." };

    const refund = await stripe.refunds.create({ charge: chargeId, amount: charge.amount });
    return { ok: true, refundId: refund.id, cents: refund.amount };
  },
});
