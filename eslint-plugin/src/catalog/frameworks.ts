import { AGENTS } from "./sdks/agents.ts";
import { langchain } from "./sdks/langchain.ts";
import { mcp } from "./sdks/mcp.ts";
import { routes } from "./sdks/routes.ts";
import type { Sdk } from "./types.ts";

/** Models, and the frameworks that declare tools and routes. */
export const FRAMEWORKS: readonly Sdk[] = [langchain, mcp, routes, ...AGENTS];
