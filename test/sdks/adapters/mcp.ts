// One shop's server on each generation of the MCP SDK, and clients for it.
import { Client as Client2, StreamableHTTPClientTransport as HttpClient2 } from "@modelcontextprotocol/client";
import { StdioClientTransport as StdioClient2 } from "@modelcontextprotocol/client/stdio";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import * as v2 from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

export const about = { name: "shop", version: "1" };
export const text = (value) => ({ content: [{ type: "text", text: JSON.stringify(value) }] });
const capabilities = { elicitation: { form: {} } };

const second = {
  McpServer: v2.McpServer,
  Server: v2.Server,
  methods: { list: "tools/list", call: "tools/call" },
  InMemoryTransport: v2.InMemoryTransport,
  HttpServer: v2.WebStandardStreamableHTTPServerTransport,
  HttpClient: HttpClient2,
  StdioClient: StdioClient2,
  stateless: (make) => v2.createMcpHandler(make).fetch,
  serveStdio,
};

export const GENERATIONS = {
  "sdk 1": {
    McpServer,
    Server,
    methods: { list: ListToolsRequestSchema, call: CallToolRequestSchema },
    InMemoryTransport,
    HttpServer: WebStandardStreamableHTTPServerTransport,
    HttpClient: StreamableHTTPClientTransport,
    StdioClient: StdioClientTransport,
    client: () => new Client(about),
    stateless: (make) => async (request, options) => {
      const transport = new WebStandardStreamableHTTPServerTransport({ sessionIdGenerator: undefined });
      await make({ requestInfo: request }).connect(transport);
      return transport.handleRequest(request, options);
    },
    serveStdio: (make) => make().connect(new StdioServerTransport()),
  },
  "server 2, with an older client": { ...second, client: () => new Client2(about, { capabilities }) },
  "server 2": {
    ...second,
    hasNoSessions: true,
    client: () => new Client2(about, { capabilities, versionNegotiation: { mode: { pin: "2026-07-28" } } }),
  },
};

/** A handler that keeps a server for each session. */
export function withSessions({ HttpServer }, make) {
  const sessions = new Map();
  return async (request, options) => {
    let transport = sessions.get(request.headers.get("mcp-session-id"));
    if (!transport) {
      const onsessioninitialized = (id) => void sessions.set(id, transport);
      transport = new HttpServer({ sessionIdGenerator: () => crypto.randomUUID(), onsessioninitialized });
      await make({ requestInfo: request }).connect(transport);
    }
    return transport.handleRequest(request, options);
  };
}
