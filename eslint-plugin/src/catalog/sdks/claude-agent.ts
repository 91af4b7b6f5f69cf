import type { Sdk } from "../types.ts";

export const claudeAgent: Sdk = {
  name: "Claude Agent SDK",
  packages: ["@anthropic-ai/claude-agent-sdk", "@anthropic-ai/claude-code"],
  calls: [{ match: /^query$/, does: "model" }],
  handlers: [
    { kind: "tool", call: /^tool$/, at: "3", name: ["0"], definition: ["4"], inputSchema: ["2"], result: "mcp" },
  ],
};
