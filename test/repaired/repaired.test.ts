import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { generateText } from "ai";
import { MockLanguageModelV3 } from "ai/test";
import { configure, memoryStore, withIntentScope } from "surefoot-runtime";
import { checkJson, checkout, read, surefoot } from "../cli/command.ts";
import { folderWith } from "../project/folder.ts";
import { compiler } from "../rules/compile.ts";
import { PROGRAMS } from "./programs.ts";
import { startShop } from "./shop.ts";

const modelSaying = (content) =>
  new MockLanguageModelV3({
    doGenerate: async () => ({
      content: [await content()],
      finishReason: { unified: "stop" },
      usage: { inputTokens: {}, outputTokens: {} },
      warnings: [],
    }),
  });

/** Calls a tool as an agent does: a model asks for it, and the SDK runs it. */
async function throughAgent(tools) {
  let calls = 0;
  return async (toolName, input) => {
    const model = modelSaying(() => ({
      type: "tool-call",
      toolCallId: `c${++calls}`,
      toolName,
      input: JSON.stringify(input),
    }));
    const outcome = (await generateText({ model, tools, prompt: "Go" })).content.at(-1);
    return outcome.type === "tool-error" ? { thrown: outcome.error.message } : outcome.output;
  };
}

async function throughMcp(tools) {
  const [server, client] = [new McpServer({ name: "shop", version: "1" }), new Client({ name: "agent", version: "1" })];
  for (const register of Object.values(tools)) register(server);
  const [near, far] = InMemoryTransport.createLinkedPair();
  await Promise.all([server.connect(far), client.connect(near)]);
  return async (name, input) => {
    const { content, structuredContent, isError } = await client.callTool({ name, arguments: input });
    if (structuredContent) assert.equal(isError ?? false, !structuredContent.ok);
    return (
      structuredContent ??
      (isError
        ? { thrown: content[0].text }
        : content[0].text.startsWith("{")
          ? JSON.parse(content[0].text)
          : content[0].text)
    );
  };
}

describe("repaired code", () => {
  const programs = compiler(import.meta.dirname);
  let shop;
  before(async () => (process.env.SHOP_URL = (shop = await startShop()).url));
  beforeEach(() => {
    shop.reset();
    configure({ store: memoryStore() });
  });
  after(() => {
    configure({ store: undefined });
    return shop.stop();
  });

  function project(files) {
    const folder = folderWith({ ...files, "package.json": `{ "type": "module" }` });
    symlinkSync(join(checkout, "node_modules"), join(folder, "node_modules"), "junction");
    return folder;
  }

  async function start(folder, connect) {
    const load = (name) => import(pathToFileURL(join(folder, `${name}.ts`)).href);
    const [{ charge }, { refund, judge }, { move }] = await Promise.all(["charge", "refund", "move"].map(load));
    const call = await connect({ charge, refund, move });
    const refundWhile = (change) => {
      judge.model = modelSaying(() => (Object.assign(shop.orders.get("o1"), change), { type: "text", text: "yes" }));
      return withIntentScope(crypto.randomUUID(), () => call("refund", { orderId: "o1" }));
    };
    return { call, refundWhile };
  }

  const variants = [
    ["AI SDK tools on fetch", PROGRAMS.ai, throughAgent, "address"],
    ["MCP tools on fetch", PROGRAMS.mcp, throughMcp, "address"],
    ["AI SDK tools on the Stripe client", PROGRAMS.stripe, throughAgent, "description"],
  ];
  for (const [title, files, connect, field] of variants) {
    describe(title, () => {
      const payment = { customer: "ann", amount: 500 };
      let folder, plainFix, chargeAfterPlainFix, agent;
      before(async () => {
        folder = project(files);
        plainFix = surefoot(folder, "fix");
        chargeAfterPlainFix = read(folder, "charge.ts");
        surefoot(folder, "fix", "--unsafe", "--incomplete");
        surefoot(folder, "fix", "--unsafe", "--preset", "strict", "--rule", "require-structured-result");
        agent = await start(folder, connect);
      });

      it("goes wrong in all three ways before the fix", async () => {
        const { call, refundWhile } = await start(project(files), connect);
        await call("charge", payment);
        await call("charge", payment);
        await refundWhile({ status: "disputed" });
        assert.deepEqual([shop.charges.length, shop.refunds.length], [2, 1]);
        assert.equal(await call("move", { orderId: "o1", address: "New Road 2" }), "Done, order o1 has moved.");
      });

      it("is listed as unsafe, and left alone, by a plain fix", () => {
        assert.match(
          plainFix.stdout.replace(/\s+/g, " "),
          /charge\.ts.*Two identical requests in one scope count as one/,
        );
        assert.equal(chargeAfterPlainFix, files["charge.ts"]);
      });

      it("is settled, lacks at most the scope and the store that the tests set, and keeps its comments", () => {
        const left = checkJson(folder).flatMap(({ messages }) => messages.map(({ ruleId }) => ruleId));
        const lacking = connect === throughMcp ? ["surefoot/require-intent-scope", "surefoot/require-guard-store"] : [];
        assert.deepEqual(new Set(left), new Set(lacking));
        assert.doesNotMatch(surefoot(folder, "fix", "--unsafe", "--incomplete", "--dry-run").stdout, /^\+/m);
        const comments = (code) => code.match(/(?<=\s)(\/\/ .*|\/\* .*)/g);
        for (const [name, original] of Object.entries(files)) {
          assert.deepEqual(comments(read(folder, name)), comments(original));
          programs.add(read(folder, name));
        }
      });

      it("charges once for a repeated call, and once for each different one", () =>
        withIntentScope("turn", async () => {
          const first = await agent.call("charge", payment);
          assert.deepEqual(await agent.call("charge", payment), first);
          assert.equal(shop.charges.length, 1);
          await agent.call("charge", { ...payment, amount: 501 });
          await agent.call("charge", { ...payment, customer: "bob" });
          assert.equal(shop.charges.length, 3);
        }));

      it("charges for equal calls in two concurrent scopes", async () => {
        const twice = (scope) =>
          withIntentScope(scope, async () => [
            await agent.call("charge", payment),
            await agent.call("charge", payment),
          ]);
        await Promise.all([twice("a"), twice("b")]);
        assert.equal(shop.charges.length, 2);
      });

      it("acts on a fresh decision, whatever else has changed", async () => {
        assert.deepEqual(await agent.refundWhile({ views: 1 }), { ok: true, refunded: 500 });
        assert.equal(shop.refunds.length, 1);
      });

      it("does not act when the order changed meanwhile", async () => {
        for (const change of [{ amount: 100 }, { status: "disputed" }]) {
          assert.match((await agent.refundWhile(change)).thrown, /"order" changed/);
        }
        assert.equal(shop.refunds.length, 0);
      });

      it("answers with ok, the value written and the old sentence", async () => {
        const { ok, delta, message } = await agent.call("move", { orderId: "o1", address: "New Road 2" });
        assert.deepEqual([ok, delta[field], message], [true, { to: "New Road 2" }, "Done, order o1 has moved."]);
        assert.equal(shop.orders.get("o1")[field], "New Road 2");
      });

      if (field !== "address") return;
      it("does not claim a write that was refused", async () => {
        shop.refusesWrites = true;
        const { thrown, ok, outcome, delta } = await agent.call("move", { orderId: "o1", address: "New Road 2" });
        if (connect === throughMcp) assert.deepEqual([ok, outcome, delta], [false, "failed", undefined]);
        else assert.match(thrown, /answered 4\d\d/);
      });
    });
  }

  describe("as a whole", () => it("compiles under strict", () => programs.assertAllCompile()));
});
