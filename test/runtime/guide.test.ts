// The guide's examples are compiled, and its recipes are run as printed, against the built package.
import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";
import { MockLanguageModelV3 } from "ai/test";
import { typeErrors } from "./support/compile.ts";
import { fixturePath, useFreshRuntime } from "./support/helpers.ts";

const root = path.join(import.meta.dirname, "..", "..");

describe("the guide", () => {
  useFreshRuntime();
  let folder, examples, refunds, receipts;
  const recipe = (name) => import(path.join(folder, name));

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
  beforeEach(() => {
    [refunds, receipts] = [[], []];
    globalThis.stripe = {
      refunds: { create: async (_, { idempotencyKey }) => ({ id: refunds.push(idempotencyKey) }) },
    };
    globalThis.sendReceipt = async (orderId) => void receipts.push(orderId);
  });
  afterEach(() => ["stripe", "sendReceipt"].forEach((name) => Reflect.deleteProperty(globalThis, name)));
  after(() => rmSync(folder, { recursive: true }));

  it("has examples that compile under strict, as do the forms that fixes write", function () {
    this.timeout(180_000);
    assert.ok(examples.length > 8);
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
    return new MockLanguageModelV3({ doGenerate: async () => ({ ...step(), warnings: [] }) });
  }

  it("has an agent that acts once in each turn of each user", async () => {
    const { answer } = await recipe("agent.ts");
    const turn = async (id, userId = "alice") => {
      const { steps } = await answer(repeatingModel(), { userId, chatId: "c1", id, text: "Refund" });
      return steps.flatMap((step) => step.toolResults.map(({ output }) => output.refundId));
    };
    const [first, second] = await Promise.all([turn("m1"), turn("m2")]);
    assert.deepEqual([first.join(), second.join()].sort(), ["1,1", "2,2"]);
    assert.deepEqual(await turn("m1"), first);
    assert.deepEqual(await turn("m1", "bob"), [3, 3]);
    assert.deepEqual([new Set(refunds).size, receipts.length], [3, 3]);
  });

  it("has an MCP server that acts once for each user, and again when told to repeat", async () => {
    const { createServer } = await recipe("mcp-server.ts");
    async function receiptsAfter(userId, ...inputs) {
      const [near, far] = InMemoryTransport.createLinkedPair();
      const send = near.send.bind(near);
      near.send = (message) => send(message, { authInfo: { clientId: "shared", extra: { userId } } });
      const client = new Client({ name: "test", version: "1" });
      await Promise.all([createServer().connect(far), client.connect(near)]);
      const call = (input) => client.callTool({ name: "send_receipt", arguments: { orderId: "o1", ...input } });
      for (const { isError } of await Promise.all(inputs.map(call))) assert.equal(isError, false);
      await client.close();
      return receipts.length;
    }
    assert.equal(await receiptsAfter("alice", {}, {}), 1);
    assert.equal(await receiptsAfter("alice", {}), 1);
    assert.equal(await receiptsAfter("bob", {}), 2);
    assert.equal(await receiptsAfter("bob", { repeat: true }), 3);
  });
});
