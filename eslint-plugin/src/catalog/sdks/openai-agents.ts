import type { Sdk } from "../types.ts";

export const openaiAgents: Sdk = {
  name: "OpenAI Agents",
  packages: ["@openai/agents*"],
  calls: [{ match: /^(Runner\.)?run$/, does: "model" }],
  toolSets: /^(MCPServer(Stdio|SSE|StreamableHttp)|hostedMcpTool)$/,
  handlers: [
    {
      kind: "tool",
      call: /^tool$/,
      at: "0.execute",
      name: ["0.name"],
      definition: ["0"],
      inputSchema: ["0.parameters"],
      result: "value",
      changing: { "2.toolCall.callId": "callId", "2.toolCall.id": "callId" },
    },
  ],
};
