import { generateText, stepCountIs, tool } from "ai";
import pg from "pg";
import { z } from "zod";

export const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL });

const getOrder = tool({
  description: "Look up an order",
  inputSchema: z.object({ orderId: z.string() }),
  execute: async ({ orderId }) => {
    const { rows } = await pool.query("SELECT id, status, total_cents, version FROM orders WHERE id = $1", [orderId]);
    return rows[0] ?? { error: "No such order" };
  },
});

// Tonight's payout run sends the money for every order that is marked as refunded.
const refundOrder = tool({
  description: "Refund an order",
  inputSchema: z.object({ orderId: z.string(), cents: z.number().int().positive() }),
  execute: async ({ orderId, cents }) => {
    const { rowCount } = await pool.query("UPDATE orders SET status = 'refunded', refund_cents = $2 WHERE id = $1", [
      orderId,
      cents,
    ]);
    if (rowCount === 0) return { ok: false, error: "No such order" };
    return { ok: true, orderId, status: "refunded", cents };
  },
});

export function answer(message: string) {
  return generateText({
    model: "openai/gpt-5",
    system: "You handle refunds. Look the order up first. Refund only orders that are paid, never disputed ones.",
    prompt: message,
    tools: { getOrder, refundOrder },
    stopWhen: stepCountIs(6),
  });
}
