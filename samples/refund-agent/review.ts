import { generateText, tool } from "ai";
import { z } from "zod";
import { loadOrder, SHOP } from "./shop.ts";

export const reviewComplaint = tool({
  description: "Judge a complaint, and refund the order if it is fair",
  inputSchema: z.object({ orderId: z.string(), complaint: z.string() }),
  execute: async ({ orderId, complaint }) => {
    const order = await loadOrder(orderId);
    if (order.status !== "paid") return { refunded: false, status: order.status };

    const { text } = await generateText({
      model: "openai/gpt-5",
      prompt: `Is this fair? Say yes or no.\n${complaint}`,
    });
    if (text !== "yes") return { refunded: false, status: order.status };

    const response = await fetch(`${SHOP}/refunds`, {
      method: "POST",
      body: JSON.stringify({ orderId, amount: order.total }),
    });
    return { refunded: response.ok, amount: order.total };
  },
});
