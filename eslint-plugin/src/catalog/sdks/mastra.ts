import type { Sdk } from "../types.ts";

const suspends = {
  by: ["0.suspend", "1.suspend", "1.agent.suspend", "1.workflow.suspend"],
  resumed: /^(resumeData|suspendData)$/,
  returns: true,
} as const;

export const mastra: Sdk = {
  name: "Mastra",
  packages: ["@mastra/core"],
  clientNames: /^agent$|[a-z]Agent$/,
  calls: [{ match: /[aA]gent\.(generate|stream)(VNext|Legacy)?$/, does: "model" }],
  toolHosts: [{ call: /^Agent$/, at: "0.tools" }],
  turns: { call: /\.generate/, tools: ["Agent:0.tools", "1.toolsets"] },
  handlers: [
    {
      kind: "tool",
      call: /(^|\.)createTool$/,
      at: "0.execute",
      name: ["0.id"],
      definition: ["0"],
      inputSchema: ["0.inputSchema"],
      result: "value",
      // Version 0 passes the input as `context`, and has no `agent` in its second parameter.
      input: ["0.context", "0"],
      suspends,
      thread: "1?.agent?.threadId",
      changing: { "1.agent.toolCallId": "callId", "1.toolCallId": "callId" },
    },
    {
      kind: "job",
      seldomRetried: true,
      failsInAnswer: true,
      call: /(^|\.)createStep$/,
      at: "0.execute",
      name: ["0.id"],
      input: ["0.inputData"],
      scope: ["0.runId"],
      sharesScope: true,
      suspends,
      rerunBy: /^(foreach|dowhile|dountil)$/,
      changing: { "0.retryCount": "attempt" },
    },
  ],
};
