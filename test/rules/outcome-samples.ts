// The frames that the samples of the outcome rules stand in. In each, `id` is the input.

export const AI = `import { tool } from "ai"; import { z } from "zod";`;
export const MCP = `import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js"; import { z } from "zod"; const server = new McpServer({ name: "n", version: "1" });`;
export const PG = `import { Pool } from "pg"; const pool = new Pool();`;
export const PUT = 'fetch(`/orders/${id}`, { method: "PUT" })';

export const aiTool = (body, head = "") =>
  `${AI} ${head}\nexport const saveNote = tool({ inputSchema: z.object({ id: z.string() }), execute: async ({ id }) => {\n  ${body}\n} });`;

export const mcpTool = (body, head = "") =>
  `${MCP} ${head}\nserver.registerTool("save_note", { inputSchema: { id: z.string() } }, async ({ id }) => {\n  ${body}\n});`;

export const job = (body, head = "") =>
  `// @ts-ignore: only test/sdks has BullMQ's types.
import { Worker } from "bullmq";
${head}
new Worker("notes", async ({ data: { id } }: { data: { id: string } }) => {\n  ${body}\n});`;
