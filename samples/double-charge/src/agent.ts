import { generateText, stepCountIs, tool } from "ai";
import { z } from "zod";
import { stripe } from "./stripe.ts";

const chargeInvoice = tool({
  description: "Charge a customer's saved card for an invoice",
  inputSchema: z.object({ customerId: z.string(), invoiceId: z.string(), cents: z.number().int().positive() }),
  execute: async ({ customerId, invoiceId, cents }) => {
    const payment = await stripe.paymentIntents.create({
      customer: customerId,
      amount: cents,
      currency: "usd",
      confirm: true,
      off_session: true,
      metadata: { invoiceId },
    });
    return { paymentId: payment.id, status: payment.status };
  },
});

export function answer(userId: string, messageId: string, prompt: string) {
  return generateText({
    model: "openai/gpt-5",
    system: "You collect overdue invoices. If a tool fails, try it once more before you give up.",
    prompt,
    tools: { chargeInvoice },
    stopWhen: stepCountIs(4),
    experimental_telemetry: { metadata: { userId, messageId } },
  });
}
