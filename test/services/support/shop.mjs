// One instance of a shop, which refunds through the AI SDK, an MCP server and a BullMQ worker. Each refund is two steps
// at the test's provider: the payment, with or without a key, and a notice that takes none.
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js";
import { generateText, tool } from "ai";
import { MockLanguageModelV3 } from "ai/test";
import { Worker } from "bullmq";
import { configure, guardJob, guardStep, guardTools, withTurn } from "surefoot-runtime";
import { z } from "zod";
import { connect } from "./connect.mjs";

const { client, address, provider, redis } = JSON.parse(process.argv[2]);
configure({ store: (await connect[client](address)).store, warn() {} });

const inputSchema = z.object({ keyed: z.boolean() });
const post = async (body) => (await fetch(provider, { method: "POST", body: JSON.stringify(body) })).json();

/** The user is in no input and no params, so only the guards keep users apart. */
async function refund(user, { keyed }) {
  const step = { action: "pay", keyed: keyed || undefined };
  const payment = await guardStep(step, (key) => post({ user, what: "pay", key: keyed ? key : undefined }));
  await guardStep({ action: "notify" }, () => post({ user, what: "notify" }));
  return payment;
}

const commands = {
  async agent({ user, keyed }) {
    const model = new MockLanguageModelV3({
      doGenerate: {
        content: [{ type: "tool-call", toolCallId: crypto.randomUUID(), toolName: "refund", input: JSON.stringify({ keyed }) }],
        finishReason: { unified: "tool-calls" },
        usage: { inputTokens: {}, outputTokens: {} },
        warnings: [],
      },
    });
    const tools = guardTools({ refund: tool({ inputSchema, execute: (input) => refund(user, input) }) });
    const { content } = await withTurn({ owner: user, turn: "m1" }, () => generateText({ model, tools, prompt: "Refund" }));
    return content.at(-1).output ?? JSON.parse(content.at(-1).error.message);
  },

  async mcp({ user, keyed }) {
    const server = guardTools(new McpServer({ name: "shop", version: "1" }));
    server.registerTool("refund", { inputSchema }, async (input) => ({
      content: [{ type: "text", text: JSON.stringify(await refund(user, input)) }],
    }));
    const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true });
    await server.connect(transport);
    const request = new Request("http://localhost/mcp", {
      method: "POST",
      headers: { authorization: user, accept: "application/json, text/event-stream", "content-type": "application/json" },
      body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "refund", arguments: { keyed } } }),
    });
    const { result } = await (await transport.handleRequest(request)).json();
    return JSON.parse(result.content[0].text);
  },

  async work(queue) {
    const run = (job) => guardJob([job.queueName, job.id, job.timestamp], () => refund(job.data.user, job.data));
    const settings = { connection: redis, concurrency: 8, lockDuration: 2000, stalledInterval: 1000, maxStalledCount: 9 };
    await new Worker(queue, run, settings).on("error", () => {}).waitUntilReady();
  },
};

process.on("disconnect", () => process.exit());
process.on("message", async ({ id, command, argument }) =>
  process.send({ id, value: await commands[command](argument).catch((error) => ({ threw: error.stack })) }),
);
process.send("ready");
