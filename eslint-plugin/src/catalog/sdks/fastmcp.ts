import type { Sdk } from "../types.ts";

export const fastmcp: Sdk = {
  name: "FastMCP",
  packages: ["fastmcp"],
  handlers: [
    // A bare object is legal only with an output schema, so results are sent as text.
    {
      kind: "tool",
      call: /(^|\.)addTool$/,
      distinctive: true,
      at: "0.execute",
      name: ["0.name"],
      definition: ["0"],
      inputSchema: ["0.parameters"],
      result: "text",
      changing: { "1.requestId": "callId" },
    },
  ],
};
