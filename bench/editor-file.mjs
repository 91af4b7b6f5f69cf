const HEAD = `import { PrismaClient } from "@prisma/client";
import { generateText, tool } from "ai";
import Stripe from "stripe";
import { z } from "zod";

const stripe = new Stripe(process.env.STRIPE_KEY ?? "");
const prisma = new PrismaClient();

async function request(method: string, path: string, body?: unknown) {
  const response = await fetch(\`https://shop.example.com\${path}\`, { method, body: JSON.stringify(body) });
  if (!response.ok) throw new Error(\`The shop answered \${response.status}\`);
  return response.json();
}
`;

const READ = `const orders = await request("GET", \`/customers/\${id}/orders\`);
    const open = orders.filter((order: { status: string }) => order.status !== "closed");
    const total = open.reduce((sum: number, order: { total: number }) => sum + order.total, 0);
    return { count: open.length, total, note: note?.trim() };`;

const refund = (key) => `const charge = await stripe.charges.retrieve(id);
    if (charge.refunded) return { refunded: false, reason: "already refunded" };
    const made = await stripe.refunds.create({ charge: id, amount }, { idempotencyKey: ${key} });
    return { refunded: true, refundId: made.id, amount };`;

const update = (answer) => `if (amount > 10_000) throw new Error("The limit is too high");
    const data = { limit: amount, note };
    await prisma.account.update({ where: { id }, data });
    return ${answer};`;

const STALE = `const ticket = await prisma.ticket.findUniqueOrThrow({ where: { id } });
    const { text } = await generateText({ model: "openai/gpt-5", prompt: ticket.summary });
    await prisma.ticket.update({ where: { id }, data: { summary: text } });
    return { id, summary: text };`;

/** Each with its number of findings. Most of the tools write, and a third have a fault. */
const BODIES = [
  [READ, 0],
  [refund("`refund-${id}-${amount}`"), 0],
  [refund("crypto.randomUUID()"), 1],
  [READ, 0],
  [update("{ id, limit: amount }"), 0],
  [update('"Done!"'), 1],
  [READ, 0],
  [update("{ id, limit: amount }"), 0],
  [STALE, 1],
];

/** A file of nothing but tools, with at least so many lines. */
export function toolFile(lines) {
  let [text, faults] = [HEAD, 0];
  for (let at = 0; text.split("\n").length < lines; at++) {
    const [body, findings] = BODIES[at % BODIES.length];
    faults += findings;
    text += `
export const tool${at} = tool({
  description: "Looks after one part of a customer's account",
  inputSchema: z.object({
    id: z.string().describe("The id of the record"),
    amount: z.number().int().positive().describe("In cents"),
    note: z.string().max(200).optional(),
  }),
  execute: async ({ id, amount, note }) => {
    ${body}
  },
});
`;
  }
  return { text, faults };
}
