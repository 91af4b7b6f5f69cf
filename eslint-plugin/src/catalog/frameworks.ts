import { aiSdk } from "./sdks/ai.ts";
import { anthropic } from "./sdks/anthropic.ts";
import { claudeAgent } from "./sdks/claude-agent.ts";
import { fastmcp } from "./sdks/fastmcp.ts";
import { genkit } from "./sdks/genkit.ts";
import { googleAi } from "./sdks/google-ai.ts";
import { langchain } from "./sdks/langchain.ts";
import { mcp } from "./sdks/mcp.ts";
import { openaiAgents } from "./sdks/openai-agents.ts";
import { openai } from "./sdks/openai.ts";
import { routes } from "./sdks/routes.ts";
import { AGENTS } from "./sdks/agents.ts";
import type { Sdk } from "./types.ts";

/** Models, and the frameworks that declare tools and routes. */
export const FRAMEWORKS: readonly Sdk[] = [
  aiSdk,
  anthropic,
  claudeAgent,
  fastmcp,
  genkit,
  googleAi,
  langchain,
  mcp,
  openaiAgents,
  openai,
  routes,
  ...AGENTS,
];
