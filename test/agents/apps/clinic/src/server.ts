import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import express from "express";
import { callerOf } from "./lib/context.js";
import { tools } from "./tools/index.js";
import { registerTools } from "./tools/registry.js";

const app = express();
app.use(express.json());

// Stateless, so that any instance can take any request.
app.post("/mcp", async (req, res) => {
  const caller = callerOf(req);
  if (!caller) {
    res.status(401).json({ error: "Not signed in" });
    return;
  }
  const server = new McpServer({ name: "clinic", version: "1.0.0" });
  registerTools(server, tools, caller);
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined, enableJsonResponse: true });
  res.on("close", () => void server.close());
  await server.connect(transport);
  await transport.handleRequest(req, res, req.body);
});
app.all("/mcp", (_req, res) => void res.status(405).end());

app.listen(Number(process.env.PORT), "127.0.0.1");
