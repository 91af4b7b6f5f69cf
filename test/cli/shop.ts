// Small programs that pay through Stripe, for the tests that change one step at a time.

export const HEAD = 'import { tool } from "ai";\nimport Stripe from "stripe";\nconst stripe = new Stripe("k");\n';
export const RANDOM = ", { idempotencyKey: crypto.randomUUID() }";
export const KEYED = ", { idempotencyKey: id }";

export const customer = (key = "") =>
  `await stripe.customers.create({ name: id }${key.replace(": id", ': "customer" + id')});`;
export const transfer = (key = "", amount = 90) =>
  `await stripe.transfers.create({ amount: ${amount}, destination: id }${key});`;

export const toolThat = (body, name = "pay") =>
  `export const ${name} = tool({ description: "d", inputSchema: {}, execute: async ({ id }) => {\n${body}\nreturn { ok: true, id }; } });\n`;

export const helper = (body) => `export async function act(id) {\n${body}\n}\n`;

/** A file with a tool that calls the `act` of `helper.js`. */
export const caller = (name = "pay") =>
  `${HEAD}import { act } from "./helper.js";\n${toolThat("await act(id);", name)}`;
