// The Claude Agent SDK with its real program, whose model is a server of this test's own.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { homedir } from "node:os";
import path from "node:path";
import { json } from "node:stream/consumers";
import { createSdkMcpServer, query, tool } from "@anthropic-ai/claude-agent-sdk";
import { guardTools, withTurn } from "../../runtime/src/index.ts";
import { useFreshRuntime, useTemporaryFolder } from "../runtime/support/helpers.ts";
import { useProvider } from "../runtime/support/provider.ts";
import { keepsTheContract, turn } from "./adapters/contract.ts";
import { asText, inputSchema, nextStep, order } from "./adapters/script.ts";

const NAME = "mcp__shop__refund";

/** It is an optional package, which this folder leaves out, and large, so it is installed once into a cache. */
function program() {
  const sdk = "@anthropic-ai/claude-agent-sdk";
  const { version } = JSON.parse(
    readFileSync(path.join(import.meta.dirname, "node_modules", sdk, "package.json"), "utf8"),
  );
  const name = `${sdk}-${process.platform}-${process.arch}`;
  const prefix = path.join(
    process.env.XDG_CACHE_HOME ?? path.join(homedir(), ".cache"),
    "surefoot",
    `claude-${version}`,
  );
  const file = path.join(prefix, "node_modules", name, "claude");
  if (!existsSync(file))
    execFileSync("npm", ["install", "--prefix", prefix, "--no-audit", `${name}@${version}`], { stdio: "pipe" });
  return file;
}

function eventsFor({ messages, model }) {
  const blocks = messages.flatMap(({ content }) => (typeof content === "string" ? [{ text: content }] : content));
  const script = blocks.map(({ text }) => /\[\[\{.*\}\]\]/.exec(text)?.[0]).find(Boolean) ?? "[]";
  const words = (content) => (Array.isArray(content) ? content.map(({ text }) => text).join(" ") : content);
  const { calls, text } = nextStep(
    script,
    blocks.filter(({ type }) => type === "tool_result").map(({ content }) => words(content)),
  );
  const content = calls.map(({ id, input }) => [
    { type: "tool_use", id, name: NAME, input: {} },
    { type: "input_json_delta", partial_json: asText(input) },
  ]);
  if (calls.length === 0)
    content.push([
      { type: "text", text: "" },
      { type: "text_delta", text },
    ]);
  const usage = { input_tokens: 1, output_tokens: 1 };
  return [
    {
      type: "message_start",
      message: { id: `msg_${crypto.randomUUID()}`, type: "message", role: "assistant", model, content: [], usage },
    },
    ...content.flatMap(([block, delta], index) => [
      { type: "content_block_start", index, content_block: block },
      { type: "content_block_delta", index, delta },
      { type: "content_block_stop", index },
    ]),
    { type: "message_delta", delta: { stop_reason: calls.length > 0 ? "tool_use" : "end_turn" }, usage },
    { type: "message_stop" },
  ];
}

describe("guardTools on the Claude Agent SDK", () => {
  useFreshRuntime();
  const home = useTemporaryFolder();
  const api = useProvider();
  let model, executable;
  before(async () => {
    executable = program();
    model = createServer(async (request, response) => {
      if (!/^\/v1\/messages(\?|$)/.test(request.url)) return response.writeHead(404).end();
      const events = eventsFor(await json(request));
      response.writeHead(200, { "content-type": "text/event-stream" });
      response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(""));
    });
    await once(model.listen(0, "127.0.0.1"), "listening");
  });
  after(() => model?.close().closeAllConnections());

  function start(prompt, shop, options: object = { allowedTools: [NAME] }) {
    // Nothing of this process's own settings, and no traffic but to the test's server.
    const env = {
      HOME: home.path,
      ANTHROPIC_API_KEY: "dummy",
      ANTHROPIC_BASE_URL: `http://127.0.0.1:${model.address().port}`,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    };
    const isolated = {
      env,
      cwd: home.path,
      tools: [],
      settingSources: [],
      strictMcpConfig: true,
      persistSession: false,
    };
    return query({
      prompt,
      options: { ...isolated, ...options, pathToClaudeCodeExecutable: executable, mcpServers: { shop } },
    });
  }
  async function lastWords(messages) {
    let words;
    for await (const message of messages) if (message.type === "result") words = message.result;
    return words;
  }
  const toolsOf = (execute) => [
    tool("refund", "Refunds", inputSchema.shape, async (input) => ({
      content: [{ type: "text", text: asText((await execute(input)) ?? "Done") }],
    })),
  ];
  const serverOf = (tools) => createSdkMcpServer({ name: "shop", tools });
  const twice = JSON.stringify([[order], [order]]);

  keepsTheContract(
    api,
    (execute) => {
      const tools = guardTools(toolsOf(execute));
      return (script) => lastWords(start(script, serverOf(tools)));
    },
    (run) => withTurn({}, run),
  );

  it("keeps the turn of a query that is read outside it, and of calls that the user permits", async () => {
    const tools = guardTools(toolsOf(api.keyed));
    let asked = 0;
    const canUseTool = async (_, updatedInput) => (asked++, { behavior: "allow", updatedInput });
    const queries = [1, 2].map(() => withTurn({}, () => start(twice, serverOf(tools), { canUseTool })));
    const answers = await turn("m1", () => Promise.all(queries.map(lastWords)));
    assert.deepEqual(answers.map((words) => JSON.parse(words).join().match(/\d+/g).slice(0, 2).join()).sort(), [
      "1,1",
      "2,2",
    ]);
    assert.equal(asked, 4);
  });

  it("guards a whole server, with no turn, as MCP", async () => {
    const [, second] = JSON.parse(await lastWords(start(twice, guardTools(serverOf(toolsOf(api.keyed))))));
    assert.match(second, /"id":1.*already done/s);
  });
});
