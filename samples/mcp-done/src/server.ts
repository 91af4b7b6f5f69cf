import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { z } from "zod";

const SHOP_API = process.env.SHOP_API_URL;

export const server = new McpServer({ name: "shop", version: "1.0.0" });

server.registerTool(
  "change_address",
  {
    description: "Change the address that an order is delivered to",
    inputSchema: { orderId: z.string(), address: z.string() },
  },
  async ({ orderId, address }) => {
    await fetch(`${SHOP_API}/orders/${encodeURIComponent(orderId)}`, {
      method: "PATCH",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify({ address }),
    });
    return { content: [{ type: "text", text: "Done" }] };
  },
);
