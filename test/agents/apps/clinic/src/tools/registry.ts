import type { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import type { z } from "zod";
import type { Caller } from "../lib/context.js";
import { withErrorHandling } from "../lib/errors.js";

export interface ToolDefinition<Shape extends z.ZodRawShape = z.ZodRawShape> {
  name: string;
  description: string;
  input: Shape;
  readOnly?: boolean;
  handler(args: z.infer<z.ZodObject<Shape>>, caller: Caller): Promise<unknown>;
}

export function defineTool<Shape extends z.ZodRawShape>(tool: ToolDefinition<Shape>) {
  return tool;
}

export function registerTools(server: McpServer, tools: ToolDefinition[], caller: Caller) {
  for (const tool of tools) {
    server.registerTool(
      tool.name,
      { description: tool.description, inputSchema: tool.input, annotations: { readOnlyHint: tool.readOnly ?? false } },
      (args) => withErrorHandling(tool.name, () => tool.handler(args, caller)),
    );
  }
}
