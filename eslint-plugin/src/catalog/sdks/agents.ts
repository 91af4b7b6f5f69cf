import { toolIn } from "../shapes.ts";
import type { Sdk } from "../types.ts";

/** Frameworks for agents. One whose tools are plain objects, with a description, a schema and a function, needs no entry. */
export const AGENTS: readonly Sdk[] = [
  {
    name: "AI SDK",
    packages: ["ai", "@ai-sdk/*"],
    turns: { call: /(generateText|\.generate)$/, tools: ["0.tools", "ToolLoopAgent|Agent|Experimental_Agent:0.tools"] },
    calls: [{ match: /(^|\.)(generate|stream)(Text|Object)$|\w*Agent\.(generate|stream)$/, does: "model" }],
    unstable: [{ match: /^(generateId|createIdGenerator)$/, is: "random" }],
    toolHosts: [{ call: /(^|\.)((generate|stream)Text|ToolLoopAgent|(Experimental_)?Agent)$/, at: "0.tools" }],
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
        throwEndsRunBefore: ["ai", "5"],
      },
    ],
  },
  {
    name: "Anthropic",
    packages: ["@anthropic-ai/sdk", "@anthropic-ai/bedrock-sdk", "@anthropic-ai/vertex-sdk"],
    turns: { call: /toolRunner$/, tools: ["0.tools"] },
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
  },
  {
    name: "Claude Agent SDK",
    packages: ["@anthropic-ai/claude-agent-sdk", "@anthropic-ai/claude-code"],
    calls: [{ match: /^query$/, does: "model" }],
    toolHosts: [{ call: /^createSdkMcpServer$/, at: "0.tools" }],
    needsTurn: true,
    handlers: [
      { kind: "tool", call: /^tool$/, at: "3", name: ["0"], definition: ["4"], inputSchema: ["2"], result: "mcp" },
    ],
  },
  {
    name: "FastMCP",
    packages: ["fastmcp"],
    handlers: [
      // A bare object is legal only with an output schema, so results are sent as text.
      {
        kind: "tool",
        call: /(^|\.)addTool$/,
        answersOverMcp: true,
        distinctive: true,
        at: "0.execute",
        name: ["0.name"],
        definition: ["0"],
        inputSchema: ["0.parameters"],
        result: "text",
        changing: { "1.requestId": "callId" },
      },
    ],
  },
  {
    name: "Genkit",
    packages: ["genkit", "@genkit-ai/*"],
    turns: { call: /\.generate$/, tools: ["0.tools"] },
    calls: [{ match: /^genkit\.generate(Stream)?$/, does: "model" }],
    handlers: [
      {
        kind: "tool",
        call: /(^|\.)(defineTool|dynamicTool)$|^(genkit\.)?tool$/,
        at: "-1",
        name: ["0.name", "1.name"],
        definition: ["0", "1"],
        inputSchema: ["0.inputSchema", "1.inputSchema"],
        result: "value",
        throwEndsRun: true,
        suspends: { by: ["1.interrupt"], resumed: /^resumed$/ },
      },
    ],
  },
  {
    name: "Gemini",
    packages: ["@google/genai", "@google/generative-ai", "@google-cloud/vertexai"],
    turns: {
      call: /(generateContent|sendMessage)$/,
      tools: ["0.config.tools", "create:0.config.tools"],
      needsToolSet: true,
    },
    toolSets: /^mcpToTool$/,
    calls: [
      { match: /(^|\.)generateContent(Stream)?$/, does: "model", distinctive: true },
      { match: /\.sendMessage(Stream)?$/, does: "model" },
    ],
  },
  {
    name: "OpenAI Agents",
    packages: ["@openai/agents*"],
    turns: { call: /run$/, tools: ["0"], needsToolSet: true },
    calls: [{ match: /^(Runner\.)?run$/, does: "model" }],
    toolHosts: [{ call: /^Agent(\.create)?$/, at: "0.tools" }],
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
  },
  {
    name: "OpenAI",
    packages: ["openai", "groq-sdk", "together-ai", "@mistralai/mistralai", "ollama"],
    turns: { call: /runTools$/, tools: ["0.tools"] },
    calls: [
      { match: /(chat\.completions|responses)\.(create|parse|stream|runTools)$/, does: "model", distinctive: true },
      { match: /\.(images\.(generate|edit)|audio\.(speech|transcriptions)\.create)$/, does: "model" },
      { match: /(^|\.)(createAndPoll|chat\.complete)$|^(default|Ollama)\.(chat|generate)$/, does: "model" },
    ],
    handlers: [
      {
        kind: "tool",
        call: /^zodFunction$/,
        at: "0.function",
        name: ["0.name"],
        definition: ["0"],
        inputSchema: ["0.parameters"],
      },
    ],
  },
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
