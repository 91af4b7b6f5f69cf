import { tool } from "ai";
import { z } from "zod";
import { SHOP } from "./shop.ts";

export const changeAddress = tool({
  description: "Change where an order is sent",
  inputSchema: z.object({ orderId: z.string(), address: z.string() }),
  execute: async ({ orderId, address }) => {
    const response = await fetch(`${SHOP}/orders/${orderId}`, { method: "PUT", body: JSON.stringify({ address }) });
    if (!response.ok) throw new Error(`The shop answered ${response.status}`);
    return "Done!";
  },
});
