import { PROSE_RESULT, RANDOM_KEY } from "../cli/command.ts";

/** An error and a warning. */
export const TWO_FAULTS = RANDOM_KEY + PROSE_RESULT.replace(/^import .* from "(ai|zod)";\n/gm, "");

/** Each with one error. */
export const COMPONENTS = {
  "Pay.vue": `<script lang="ts">\n${RANDOM_KEY}</script>\n<template><p>Pay</p></template>\n`,
  "Pay.svelte": `<script lang="ts">\n${RANDOM_KEY}</script>\n<p>Pay</p>\n`,
  "Pay.astro": `---\n${RANDOM_KEY}---\n<p>Pay</p>\n`,
};

/** Its fix reaches from the read to the end of the write. */
export const LARGE_FIX = `import { generateText, tool } from "ai";
import { z } from "zod";

const SHOP = "https://shop.example.com";

async function loadOrder(id) {
  const response = await fetch(\`\${SHOP}/orders/\${id}\`);
  return response.json();
}

export const review = tool({
  inputSchema: z.object({ orderId: z.string(), complaint: z.string() }),
  execute: async ({ orderId, complaint }) => {
    const order = await loadOrder(orderId);
    if (order.status !== "paid") return { refunded: false };

    const { text } = await generateText({ model: "openai/gpt-5", prompt: complaint });
    if (text !== "yes") return { refunded: false };

    const response = await fetch(\`\${SHOP}/refunds\`, {
      method: "POST",
      headers: {
        "Idempotency-Key": \`refund-\${orderId}\`,
        "Content-Type": "application/json",
      },
      body: JSON.stringify({
        orderId,
        amount: order.total,
        reason: "complaint",
      }),
    });
    return { refunded: response.ok, amount: order.total };
  },
});
`;
