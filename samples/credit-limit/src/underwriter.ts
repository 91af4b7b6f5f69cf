import { generateText, tool } from "ai";
import pg from "pg";
import { z } from "zod";

// The sales agent and the support agent are two processes, and each of them has this tool.
const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL });
const CREDIT_LIMIT_CENTS = 1_000_000;

export const approveCredit = tool({
  description: "Let a customer pay for an order later, if their credit limit allows it",
  inputSchema: z.object({ customerId: z.string(), orderId: z.string(), cents: z.number().int().positive() }),
  execute: async ({ customerId, orderId, cents }) => {
    const { rows } = await pool.query(
      "SELECT COALESCE(SUM(cents), 0)::int AS used FROM credit_approvals WHERE customer_id = $1",
      [customerId],
    );
    const used = rows[0].used;
    if (used + cents > CREDIT_LIMIT_CENTS) return { ok: false, reason: "over_limit", used };

    const { text: risk } = await generateText({
      model: "openai/gpt-5",
      prompt: `Customer ${customerId} asks for ${cents} cents of credit. Is the risk LOW or HIGH?`,
    });
    if (risk !== "LOW") return { ok: false, reason: "too_risky" };

    await pool.query("INSERT INTO credit_approvals (order_id, customer_id, cents) VALUES ($1, $2, $3)", [
      orderId,
      customerId,
      cents,
    ]);
    return { ok: true, orderId, approvedCents: cents };
  },
});
