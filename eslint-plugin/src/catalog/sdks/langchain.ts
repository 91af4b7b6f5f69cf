import type { Sdk } from "../types.ts";

const thirdIsConfig = {
  kind: "tool",
  result: "value",
  contextType: /RunnableConfig$/,
  thread: "2?.configurable?.thread_id",
  changing: { "2.toolCall.id": "callId", "1.runId": "callId" },
} as const;

export const langchain: Sdk = {
  name: "LangChain",
  packages: ["langchain", "@langchain/*"],
  clientNames: /^(llm|model|chain|agent|graph)$|[a-z](LLM|Llm|Model|Chain|Agent)$/,
  calls: [
    { match: /^(?!.*(Prompt|Tool|Parser|^tool\.)).*\.invoke$/, does: "model" },
    { match: /(^|\.)runs\.(wait|join)$/, does: "model", distinctive: true },
  ],
  toolSets: /(MCPClient|MCPAdapter)\.(getTools|listTools|listToolsets)$|^loadMcpTools$|[a-z]Toolkit$/,
  toolHosts: [
    { call: /^(createAgent|createReactAgent|AgentExecutor(\.fromAgentAndTools)?)$/, at: "0.tools" },
    { call: /^ToolNode$/, at: "0" },
  ],
  turns: {
    call: /\.invoke$/,
    tools: ["createAgent|createReactAgent|AgentExecutor|fromAgentAndTools:0.tools", "addNode:1"],
  },
  handlers: [
    {
      kind: "tool",
      call: /^tool$/,
      at: "0",
      name: ["1.name"],
      definition: ["1"],
      inputSchema: ["1.schema"],
      result: "value",
      contextType: /RunnableConfig$/,
      thread: "1.configurable?.thread_id",
      changing: { "1.toolCall.id": "callId", "1.toolCallId": "callId" },
    },
    {
      ...thirdIsConfig,
      call: /(^|\.)Dynamic(Structured)?Tool$/,
      at: "0.func",
      name: ["0.name"],
      definition: ["0"],
      inputSchema: ["0.schema"],
    },
    { ...thirdIsConfig, subclass: { of: /^(Structured)?Tool$/, method: "_call" } },
  ],
};
