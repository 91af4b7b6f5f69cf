// The three faults, written once for each way of declaring a tool and of reaching the provider.

const HTTP = {
  head: `import { randomUUID } from "node:crypto";`,
  charge: `// One request, one charge.
    const res = await fetch(\`\${url}/charges\`, {
      method: "POST",
      headers: { "Content-Type": "application/json", "Idempotency-Key": randomUUID() }, // lets the provider spot a repeat
      body: JSON.stringify({ customer, amount }),
    });
    if (!res.ok) throw new Error(\`the provider answered \${res.status}\`);
    const made = (await res.json()) as { id: string };`,
  load: `return (await (await fetch(\`\${url}/orders/\${id}\`)).json()) as { status: string; amount: number };`,
  refund: `const res = await fetch(\`\${url}/refunds\`, { method: "POST", body: JSON.stringify({ orderId, amount: order.amount }) });
    if (!res.ok) throw new Error(\`the provider answered \${res.status}\`);`,
  move: `await fetch(\`\${url}/orders/\${orderId}\`, { method: "PUT", body: JSON.stringify({ address }) });`,
};

const STRIPE = {
  head: `import { randomUUID } from "node:crypto";
import Stripe from "stripe";`,
  setup: `const stripe = new Stripe("sk_test_1", { host: "127.0.0.1", port: new URL(url).port, protocol: "http" });`,
  charge: `// One request, one charge.
    const made = await stripe.paymentIntents.create({ customer, amount, currency: "usd" }, { idempotencyKey: randomUUID() });`,
  load: `return stripe.paymentIntents.retrieve(id);`,
  refund: `await stripe.refunds.create({ payment_intent: orderId, amount: order.amount });`,
  move: `await stripe.customers.update(orderId, { description: address });`,
};

const AI_SDK = {
  head: `import { tool } from "ai";`,
  declare: (name, shape, handler) =>
    `export const ${name} = tool({\n  inputSchema: z.object(${shape}),\n  execute: ${handler},\n});`,
  data: (value) => value,
  text: (sentence) => sentence,
};

const MCP = {
  head: `import type { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";`,
  declare: (name, shape, handler) =>
    `export const ${name} = (server: McpServer) => server.registerTool("${name}", { inputSchema: ${shape} }, ${handler});`,
  data: (value) => `{ content: [{ type: "text", text: JSON.stringify(${value}) }] }`,
  text: (sentence) => `{ content: [{ type: "text", text: ${sentence} }] }`,
};

function programs(sdk, client) {
  const head = (...imports) =>
    [
      sdk.head,
      ...imports,
      `import { z } from "zod";\n`,
      `const url = process.env.SHOP_URL ?? "";`,
      client.setup ?? "",
    ].join("\n");
  const clientImport = client.head.split("\n").slice(1);
  return {
    "charge.ts": `${head(client.head)}
${sdk.declare(
  "charge",
  "{ customer: z.string(), amount: z.number() }",
  `async ({ customer, amount }) => {
    ${client.charge}
    return ${sdk.data("{ ok: true, id: made.id }")};
  }`,
)}
`,
    "refund.ts": `${head(`import { generateText, type LanguageModel } from "ai";`, ...clientImport)}
export const judge = {} as { model: LanguageModel };

async function loadOrder(id: string) {
  ${client.load}
}

${sdk.declare(
  "refund",
  "{ orderId: z.string() }",
  `async ({ orderId }) => {
    // What we know before asking.
    const order = await loadOrder(orderId); // may be out of date soon
    if (order.status === "disputed") return ${sdk.data('{ ok: false, reason: "disputed" }')};
    const { text } = await generateText({ model: judge.model, prompt: \`Refund \${order.amount} cents?\` });
    if (text !== "yes") return ${sdk.data('{ ok: false, reason: "declined" }')};
    /* The money leaves here. */
    ${client.refund}
    return ${sdk.data("{ ok: true, refunded: order.amount }")};
  }`,
)}
`,
    "move.ts": `${head(...clientImport)}
${sdk.declare(
  "move",
  "{ orderId: z.string(), address: z.string() }",
  `async ({ orderId, address }) => {
    // The whole change.
    ${client.move}
    return ${sdk.text("`Done, order ${orderId} has moved.`")}; // for the model
  }`,
)}
`,
  };
}

export const PROGRAMS = { ai: programs(AI_SDK, HTTP), mcp: programs(MCP, HTTP), stripe: programs(AI_SDK, STRIPE) };
