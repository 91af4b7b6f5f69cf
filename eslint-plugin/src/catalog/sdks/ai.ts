import type { Sdk } from "../types.ts";

export const aiSdk: Sdk = {
  name: "AI SDK",
  packages: ["ai", "@ai-sdk/*"],
  calls: [{ match: /(^|\.)(generate|stream)(Text|Object)$|\w*Agent\.(generate|stream)$/, does: "model" }],
  unstable: [{ match: /^(generateId|createIdGenerator)$/, is: "random" }],
  toolSets: /(createMCPClient|MCPClient)\.tools$/,
  handlers: [
    {
      kind: "tool",
      call: /(^|\.)(tool|dynamicTool)$/,
      at: "0.execute",
      definition: ["0"],
      inputSchema: ["0.inputSchema", "0.parameters"],
      result: "value",
      changing: { "1.toolCallId": "callId" },
    },
  ],
};
