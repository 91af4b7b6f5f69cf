import type { Sdk } from "../types.ts";

export const anthropic: Sdk = {
  name: "Anthropic",
  packages: ["@anthropic-ai/sdk", "@anthropic-ai/bedrock-sdk", "@anthropic-ai/vertex-sdk"],
  clientNames: /^(anthropic|claude)$/i,
  calls: [{ match: /messages\.(create|parse|stream|toolRunner)$/, does: "model" }],
  handlers: [
    {
      kind: "tool",
      call: /(^|\.)beta(Zod)?Tool$/,
      at: "0.run",
      name: ["0.name"],
      definition: ["0"],
      inputSchema: ["0.inputSchema"],
      result: "text",
      changing: { "1.toolUse.id": "callId" },
    },
  ],
};
