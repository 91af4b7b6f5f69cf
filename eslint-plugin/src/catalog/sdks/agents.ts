import { toolIn } from "../shapes.ts";
import type { Sdk } from "../types.ts";

/** Frameworks for agents. One whose tools are plain objects, with a description, a schema and a function, needs no entry. */
export const AGENTS: readonly Sdk[] = [
  {
    name: "TanStack AI",
    packages: ["@tanstack/ai"],
    calls: [{ match: /^chat$/, does: "model" }],
    handlers: [
      {
        kind: "tool",
        call: /^toolDefinition\.server$/,
        at: "0",
        name: ["toolDefinition:0.name"],
        definition: ["toolDefinition:0"],
        inputSchema: ["toolDefinition:0.inputSchema"],
        changing: { "1.toolCallId": "callId" },
      },
    ],
  },
  {
    name: "LlamaIndex",
    packages: ["llamaindex", "@llamaindex/*"],
    handlers: [
      {
        kind: "tool",
        call: /^(tool|FunctionTool\.from)$/,
        at: "0",
        name: ["1.name"],
        definition: ["1"],
        inputSchema: ["1.parameters"],
      },
    ],
  },
  {
    name: "VoltAgent",
    packages: ["@voltagent/core"],
    toolSets: /MCPConfiguration\.(getTools|getToolsets)$/,
    handlers: [{ ...toolIn("execute"), call: /^(createTool|tool)$/, changing: { "1.toolContext.callId": "callId" } }],
  },
  {
    name: "Google ADK",
    packages: ["@google/adk"],
    toolSets: /^MCPToolset$/,
    handlers: [{ ...toolIn("execute"), call: /FunctionTool$/, changing: { "1.functionCallId": "callId" } }],
  },
  {
    name: "Strands",
    packages: ["@strands-agents/sdk"],
    toolSets: /^McpClient$/,
    handlers: [{ ...toolIn("callback"), call: /^(tool|FunctionTool)$/, changing: { "1.toolUse.toolUseId": "callId" } }],
  },
  {
    name: "ElizaOS",
    packages: ["@elizaos/core", "@ai16z/eliza"],
    calls: [{ match: /(^|\.)(runtime|I?AgentRuntime)\.useModel$/, does: "model", distinctive: true }],
    // An action speaks through its callback.
    handlers: [
      { kind: "tool", members: ["handler", "validate", "description", "name"], input: ["1"], answersCaller: true },
    ],
  },
  {
    name: "xmcp",
    packages: ["xmcp"],
    handlers: [{ kind: "tool", parameterType: /^InferSchema$/, changing: { "1.requestId": "callId" } }],
  },
  { name: "Mastra MCP", packages: ["@mastra/mcp"], toolSets: /\.(getTools|getToolsets|listTools|listToolsets)$/ },
  {
    name: "Stripe toolkit",
    packages: ["@stripe/agent-toolkit"],
    toolSets: /^(StripeAgentToolkit|createStripeAgentToolkit)$/,
  },
  {
    name: "Coinbase AgentKit",
    packages: ["@coinbase/agentkit*"],
    toolSets: /^(getLangChainTools|getVercelAITools|getMcpTools)$|\.getActions$/,
  },
];
