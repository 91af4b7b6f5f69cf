import assert from "node:assert/strict";
import { STRIPE, inTool } from "./effects.ts";
import { assertHolds, assertNoFix, assertReports, findings, fixed } from "./samples.ts";

// The handlers of single frameworks. In each sample, `$` stands for a function's body.

const PAY = (options = "") => `await stripe.charges.create({ customer: input.id }${options});`;
const named = (name, from) => `import { ${name} } from "${from}";`;
const ABOUT = `name: "pay", description: "Pays."`;
const VERIFY = `const input = await stripe.webhooks.constructEventAsync(await req.text(), sig, secret);`;
const RESTATE = `import * as restate from "@restatedev/restate-sdk";`;
const DURABLE = named("withDurableExecution", "@aws/durable-execution-sdk-js");
const GRAPH = named("StateGraph, type GraphNode", "@langchain/langgraph");
const DBOS = named("DBOS", "@dbos-inc/dbos-sdk");
const MCP = `${named("McpServer, inputRequired, acceptedContent", "@modelcontextprotocol/server")} const server = new McpServer({});`;

const filled = (code, body) => `${STRIPE} ${code.replace("$", `{\n${body}\n}`)}`;

describe("the catalog knows a handler that may run twice", () => {
  const handlers = {
    "Pub/Sub": `${named("PubSub", "@google-cloud/pubsub")} new PubSub().subscription("s").on("message", async (input) => $);`,
    amqplib: `import amqp from "amqplib"; const channel = await (await amqp.connect(url)).createChannel(); channel.consume("q", async (input) => $);`,
    "Firebase Functions": `${named("onDocumentCreated", "firebase-functions/v2/firestore")} onDocumentCreated("a/{id}", async (input) => $);`,
    "Firebase Functions, first generation": `import * as functions from "firebase-functions/v1"; functions.firestore.document("a").onCreate(async (input) => $);`,
    "an SQS record": `${named("type SQSRecord", "aws-lambda")} export async function work(input: SQSRecord) $`,
    "AWS durable execution": `${DURABLE} withDurableExecution(async (input, context) => { await context.step(async () => $); });`,
    Restate: `${RESTATE} restate.service({ name: "s", handlers: { ping: async () => 1, pay: async (ctx, input) => $ } });`,
    "a step of DBOS": `${DBOS} export const flow = (input) => DBOS.runStep(async () => $);`,
    "a decorated step of DBOS": `${DBOS} export class Flow { @DBOS.step() static async pay(input) $ }`,
    "Graphile Worker's list": `${named("run", "graphile-worker")} run({ taskList: { ping() {}, pay: async (input) => $ } });`,
    "LangGraph's table of nodes": `${GRAPH} new StateGraph(State).addNode({ pay: async (input) => $ });`,
    "LangGraph's list of nodes": `${GRAPH} new StateGraph(State).addSequence([["pay", async (input) => $]]);`,
    "LangGraph's type": `${GRAPH} export const pay: GraphNode<State> = async (input) => $;`,
    "Hatchet's durable task with no retries": `hatchet.durableTask({ name: "pay", retries: 0, fn: async (input) => $ });`,
    "a callable method of a Cloudflare agent": `${named("Agent, callable", "agents")} export class Shop extends Agent { @callable() async pay(input) $ }`,
    "a Durable Object's alarm": `${named("DurableObject", "cloudflare:workers")} export class Shop extends DurableObject { async alarm(input) $ }`,
    "a Worker's schedule": `export default { async scheduled(input: ScheduledController) $ };`,
    "Deno's queue": `const kv = await Deno.openKv(); kv.listenQueue(async (input) => $);`,
    "Deno.cron with retries": `Deno.cron("pay", "0 0 * * *", { backoffSchedule: [1000] }, async () => $);`,
    "OpenAI's runTools": `${named("zodFunction", "openai/helpers/zod")} zodFunction({ name: "pay", function: async (input) => $ });`,
    "TanStack AI": `${named("toolDefinition", "@tanstack/ai")} toolDefinition({ ${ABOUT} }).server(async (input) => $);`,
    "Convex's agents": `${named("createTool", "@convex-dev/agent")} createTool({ handler: async (ctx, input) => $ });`,
    LlamaIndex: `${named("tool", "llamaindex")} tool(async (input) => $, { ${ABOUT} });`,
    ElizaOS: `export const pay = { ${ABOUT}, similes: [], validate: async () => true, handler: async (runtime, input) => $ };`,
    xmcp: `${named("type InferSchema", "xmcp")} export default async function pay(input: InferSchema<typeof schema>) $`,
    "mcp-framework": `${named("MCPTool", "mcp-framework")} export default class Pay extends MCPTool { async execute(input) $ }`,
    "mcp-handler": `${named("createMcpHandler", "mcp-handler")} createMcpHandler((server) => server.tool("pay", "Pays.", {}, async (input) => $));`,
    LiveKit: `${named("llm", "@livekit/agents")} llm.tool({ description: "Pays.", parameters, execute: async (input) => $ });`,
    CopilotKit: `${named("CopilotRuntime", "@copilotkit/runtime")} new CopilotRuntime({ actions: [{ ${ABOUT}, parameters: [], handler: async (input) => $ }] });`,
    pi: `export const pay = { ${ABOUT}, parameters, execute: async (toolCallId, input) => $ };`,
  };
  for (const [name, code] of Object.entries(handlers))
    it(name, () => assertReports("require-idempotency-key", filled(code, `${PAY()} // <- missing`)));

  const servers = {
    "Deno.serve": `Deno.serve({ port: 80 }, async (req) => $);`,
    "Bun.serve": `Bun.serve({ async fetch(req) $ });`,
    "Bun's routes": `Bun.serve({ routes: { "/hook": async (req) => $ } });`,
    "Bun's routes by method": `Bun.serve({ routes: { "/hook": { POST: async (req) => $ } } });`,
    "a Worker": `export default { async fetch(req) $ };`,
  };
  for (const [name, code] of Object.entries(servers))
    it(`${name}, if it checks who sent the request`, () => {
      assertReports("require-idempotency-key", filled(code, `${VERIFY} ${PAY()} // <- missing`));
      assertReports("require-idempotency-key", filled(code, PAY(", { idempotencyKey: input.id }")));
    });

  it("Deno.serve, in a function that is named for a webhook", () =>
    assertReports("require-idempotency-key", {
      "pay-webhook.ts": filled(
        `Deno.serve(async (input) => $);`,
        `await stripe.customers.create({ name: input.id }); // <- missing`,
      ),
    }));
});

describe("the catalog knows what nothing runs twice", () => {
  const others = {
    "another event of Pub/Sub": `${named("PubSub", "@google-cloud/pubsub")} new PubSub().subscription("s").on("error", async (input) => $);`,
    "another library's decorator": `${named("callable", "rpc")} export class Shop { @callable() async pay(input) $ }`,
    "Deno.cron": `Deno.cron("pay", "0 0 * * *", async () => $);`,
    "Bun.cron": `Bun.cron("0 0 * * *", async () => $);`,
    "a plain Deno.serve": `Deno.serve(async (input) => $);`,
    "a Convex action": `${named("action", "./_generated/server")} export const pay = action({ handler: async (ctx, input) => $ });`,
  };
  for (const [name, code] of Object.entries(others))
    it(name, () =>
      assertReports("require-idempotency-key", filled(code, "await stripe.customers.create({ name: input.id });")),
    );
});

describe("the catalog knows an id that is new on each try", () => {
  const tool = (name, from, run) =>
    `${named(name, from)} ${name === "FunctionTool" ? "new " : ""}${name}({ ${ABOUT}, ${run}: async (input, more) => $ });`;
  const lambda = (type) =>
    `${named(`type ${type}`, "aws-lambda")} export async function handler(input: ${type}, more) $`;
  const ids = {
    VoltAgent: [tool("createTool", "@voltagent/core", "execute"), "more.toolContext.callId", 1],
    "Google ADK": [tool("FunctionTool", "@google/adk", "execute"), "more.functionCallId", 1],
    Strands: [tool("tool", "@strands-agents/sdk", "callback"), "more.toolUse.toolUseId", 1],
    "Lambda's, for a batch from SQS": [lambda("SQSEvent"), "more.awsRequestId", 1],
    "but not Lambda's, where Lambda retries": [lambda("EventBridgeEvent"), "more.awsRequestId", 0],
  };
  for (const [name, [code, id, count]] of Object.entries(ids))
    it(name, () =>
      assert.equal(
        findings("no-random-idempotency-key", filled(code, PAY(`, { idempotencyKey: ${id} }`))).length,
        count,
      ),
    );
});

describe("the catalog knows what is replayed", () => {
  const replayed = {
    AgentWorkflow: `${named("AgentWorkflow", "agents/workflows")} export class Flow extends AgentWorkflow { async run(input, step) {
      ${PAY()} // <- outside
      await step.sleep("s", 1); } }`,
    "AWS durable execution": `${DURABLE} withDurableExecution(async (input, context) => {
      ${PAY()} // <- outside
      await context.wait({ days: 1 }); });`,
    Restate: `${RESTATE} restate.object({ name: "s", handlers: { pay: async (ctx: restate.ObjectContext, input) => {
      ${PAY()} // <- outside
      await ctx.run("again", async () => { ${PAY()} });
      await ctx.sleep(1); } } });`,
    "an MCP tool that asks for input": `${MCP} server.registerTool("pay", { inputSchema }, async (input, ctx) => {
      ${PAY()} // <- before
      if (!acceptedContent(ctx.mcpReq.inputResponses, "sure")) return inputRequired({}); });`,
    "but not what it does only before the answer": `${MCP} server.registerTool("pay", { inputSchema }, async (input, ctx) => {
      if (!acceptedContent(ctx.mcpReq.inputResponses, "sure")) { ${PAY()} return inputRequired({}); } });`,
  };
  for (const [name, code] of Object.entries(replayed))
    it(name, () => assertReports("no-effect-before-interrupt", `${STRIPE} ${code}`));
});

describe("the catalog knows which stores serialise", () => {
  const stale = (code) =>
    ["no-unversioned-decision", "no-check-then-act"].flatMap((rule) => findings(rule, code)).length;
  const MODEL = `import { generateText } from "ai";`;
  const spend = (read, write) => `const account = await ${read}; if (account.balance < cents) throw new Error("no");
    await generateText({ prompt: id }); await ${write};`;
  const LESS = "balance: account.balance - cents";

  it("not Convex, from a query to a mutation", () => {
    const body = spend("ctx.runQuery(api.accounts.get, { id })", `ctx.runMutation(api.accounts.set, { id, ${LESS} })`);
    assert.equal(
      stale(`${MODEL} export const pay = action({ handler: async (ctx, { id, cents }) => { ${body} } });`),
      1,
    );
  });

  it("Deno KV, only with a check", () => {
    const saving = (write) =>
      inTool(
        `${MODEL} const kv = await Deno.openKv();`,
        `const entry = await kv.get(["notes", id]);
      const { text } = await generateText({ prompt: entry.value.text }); ${write} return { id };`,
      );
    const checked = `await kv.atomic().check(entry).set(["notes", id], { ...entry.value, text }).commit();`;
    assert.deepEqual(
      [stale(saving(`await kv.set(["notes", id], { ...entry.value, text });`)), stale(saving(checked))],
      [1, 0],
    );
    const ignored = (code) => findings("no-ignored-conflict", saving(code)).length;
    assert.deepEqual([ignored(checked), ignored(`const { ok } = ${checked} if (!ok) throw new Error("no");`)], [1, 0]);
  });

  it("not a file of Bun's or Deno's, and only Bun's write makes its folder", () => {
    const saving = (write) =>
      inTool(
        "",
        `const state = await Bun.file("state/jobs.json").json();
      await ${write}("state/jobs.json", JSON.stringify({ ...state, id })); return { id };`,
      );
    assertHolds(
      fixed(saving("Deno.writeTextFile"), { rule: "require-atomic-handoff", preset: "strict" }).text,
      "await writeFileAtomic(",
    );
    assertNoFix("require-atomic-handoff", saving("Bun.write"), "strict");
  });

  it("a Durable Object, whose writes need no await", () => {
    const code = `${named("DurableObject", "cloudflare:workers")} export class Count extends DurableObject { async alarm() {
      const count = await this.ctx.storage.get("count"); this.ctx.storage.put("count", count + 1); } }`;
    assert.deepEqual(findings(undefined, code, "strict"), []);
  });
});
