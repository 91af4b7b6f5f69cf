// The major versions before today's, which need zod 3 and so have a package of their own.
export { Agent } from "@mastra/core/agent";
export { createTool } from "@mastra/core/tools";
export * as ai4 from "ai-4";
export * as ai5 from "ai-5";
export { z } from "zod";
