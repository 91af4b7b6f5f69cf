// The guide's examples are compiled, and its recipes are run as printed, against the built package.
import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { AIMessage, HumanMessage } from "@langchain/core/messages";
import { tool as langchainTool } from "@langchain/core/tools";
import { Command, interrupt, MemorySaver, MessagesAnnotation, START, StateGraph } from "@langchain/langgraph";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";
import { simulateReadableStream, tool } from "ai";
import { MockLanguageModelV3 } from "ai/test";
import { guardEffect, succeeded } from "surefoot-runtime";
import { z } from "zod";
import { typeErrors } from "./support/compile.ts";
import { fixturePath, useFreshRuntime } from "./support/helpers.ts";

const root = path.join(import.meta.dirname, "..", "..");

describe("the guide", () => {
  useFreshRuntime();
  const inputSchema = z.object({ orderId: z.string() });
  let folder, examples, refunds;
  const recipe = (name) => import(path.join(folder, name));
  const refund = (params) => guardEffect({ action: "refund", params }, () => refunds.push(params.orderId));

  before(() => {
    folder = mkdtempSync(path.join(tmpdir(), "surefoot-guide-"));
    symlinkSync(path.join(root, "node_modules"), path.join(folder, "node_modules"), "junction");
    writeFileSync(path.join(folder, "package.json"), '{ "type": "module" }');
    const blocks = readFileSync(path.join(root, "docs", "guide.md"), "utf8").matchAll(/^```ts\n(.*?)^```/gms);
    examples = Array.from(blocks, ([, code], index) => {
      const file = path.join(folder, /^\/\/ (\S+\.ts)\n/.exec(code)?.[1] ?? `example-${index}.ts`);
      writeFileSync(file, code);
      return file;
    });
  });
  beforeEach(() => (refunds = []));
  after(() => rmSync(folder, { recursive: true }));

  it("has examples that compile under strict, as do the forms that fixes write", function () {
    this.timeout(180_000);
    assert.ok(examples.length > 10);
    assert.equal(typeErrors([...examples, fixturePath("guide-context.d.ts"), fixturePath("usage.ts")]), "");
  });

  /** A model that calls the tool in two steps running, with a new call id each time. */
  function repeatingModel() {
    const usage = { inputTokens: { total: 1 }, outputTokens: { total: 1 } };
    let steps = 0;
    const step = () => {
      const call = {
        type: "tool-call",
        toolCallId: crypto.randomUUID(),
        toolName: "refund",
        input: '{"orderId":"o1"}',
      };
      const calling = ++steps <= 2;
      return { content: calling ? [call] : [], finishReason: { unified: calling ? "tool-calls" : "stop" }, usage };
    };
    return new MockLanguageModelV3({
      doGenerate: async () => ({ ...step(), warnings: [] }),
      doStream: async () => {
        const { content, ...end } = step();
        return {
          stream: simulateReadableStream({ chunks: [...content, { type: "finish", ...end }], chunkDelayInMs: 1 }),
        };
      },
    });
  }

  for (const name of ["answer", "streamAnswer"]) {
    it(`gives each turn of the AI SDK its scope: ${name}`, async () => {
      const run = (await recipe("ai-sdk.ts"))[name];
      const execute = async (input) => succeeded({ delta: { number: { to: BigInt(await refund(input)) } } });
      const turn = async (id, userId = "alice") => {
        const result = await run(
          repeatingModel(),
          { refund: tool({ inputSchema, execute }) },
          { userId, id, text: "Refund" },
        );
        return (await result.steps).flatMap((step) => step.toolResults.map(({ output }) => output.delta.number.to));
      };
      const [first, second] = await Promise.all([turn("m1"), turn("m2")]);
      assert.deepEqual([first.join(), second.join()].sort(), ["1,1", "2,2"]);
      assert.deepEqual(await turn("m1"), first);
      assert.deepEqual(await turn("m1", "bob"), ["3", "3"]);
      assert.equal(refunds.length, 3);
    });
  }

  it("gives each turn of LangGraph its scope, which lasts across an interrupt", async () => {
    const { scopedToolNode } = await recipe("langgraph.ts");
    const refundThenAsk = async (input) => `${await refund(input)} ${interrupt("Tell the customer?")}`;
    const toolCall = () => ({ id: crypto.randomUUID(), name: "refund", args: { orderId: "o1" } });
    const graph = new StateGraph(MessagesAnnotation)
      .addNode("model", () => ({ messages: [new AIMessage({ content: "", tool_calls: [toolCall()] })] }))
      .addNode("tools", scopedToolNode([langchainTool(refundThenAsk, { name: "refund", schema: inputSchema })]))
      .addEdge(START, "model")
      .addEdge("model", "tools")
      .compile({ checkpointer: new MemorySaver() });
    const turn = async (thread_id, id) => {
      await graph.invoke({ messages: [new HumanMessage({ id, content: "Refund" })] }, { configurable: { thread_id } });
      return (await graph.invoke(new Command({ resume: "yes" }), { configurable: { thread_id } })).messages.at(-1)
        .content;
    };
    const answers = [await turn("t1", "m1"), await turn("t1", "m1"), await turn("t1", "m2"), await turn("t2", "m1")];
    assert.deepEqual(answers, ["1 yes", "1 yes", "2 yes", "3 yes"]);
  });

  it("gives each user, turn or connection of an MCP server its scope", async () => {
    const { createServer } = await recipe("mcp-server.ts");
    async function refundsAfter(userId, ...turns) {
      const [near, far] = InMemoryTransport.createLinkedPair();
      const send = near.send.bind(near);
      near.send = (message) => send(message, userId && { authInfo: { clientId: "shared", extra: { userId } } });
      const client = new Client({ name: "test", version: "1" });
      await Promise.all([createServer(async (id) => refunds.push(id)).connect(far), client.connect(near)]);
      const call = (turn) => client.callTool({ name: "refund", arguments: { orderId: "o1" }, _meta: { turn } });
      for (const result of await Promise.all(turns.map(call)))
        assert.equal(result.structuredContent.outcome, "applied");
      await client.close();
      return refunds.length;
    }
    assert.equal(await refundsAfter("alice", "m1", "m1", "m2"), 2);
    assert.equal(await refundsAfter("alice", "m1"), 2);
    assert.equal(await refundsAfter("bob", "m1"), 3);
    assert.equal(await refundsAfter("bob", undefined, undefined), 4);
    assert.equal(await refundsAfter("bob", undefined), 5);
    assert.equal(await refundsAfter(undefined, "m1", "m1"), 6);
    assert.equal(await refundsAfter(undefined, "m1"), 7);
  });
});
