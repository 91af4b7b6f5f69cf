import assert from "node:assert/strict";
import { fixer } from "../rules/compile.ts";
import { JOB_SCOPE } from "../rules/effects.ts";
import { assertCovers } from "./coverage.ts";
import { WORKERS } from "./samples.ts";

// Each framework whose handlers a fix rewrites, against its real types.

const PAY = (body) =>
  `fetch("/pay", { method: "POST", body: ${body}, headers: { "Idempotency-Key": crypto.randomUUID() } })`;

describe("fixed code, with the real SDK types", () => {
  const { fix, programs } = fixer(import.meta.dirname);

  describe("tools", () => {
    const body = `{ const res = await ${PAY("JSON.stringify({ invoice: id })")}; if (!res.ok) throw new Error("no"); return ANSWER; }`;
    const text = `async ({ id }) => ${body.replace("ANSWER", '"Paid"')}`;
    const mcp = `async ({ id }) => ${body.replace("ANSWER", '{ content: [{ type: "text", text: "Paid" }] }')}`;
    const schema = `z.object({ id: z.string() })`;
    const about = `name: "pay", description: "Pays"`;
    const tools = {
      "AI SDK": [
        `import { tool } from "ai"; tool({ inputSchema: ${schema}, execute: ${text} });`,
        "return httpResult(res,",
      ],
      MCP: [
        `import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js"; new McpServer({ name: "n", version: "1" }).registerTool("pay", { inputSchema: { id: z.string() } }, ${mcp});`,
        "return toMcp(httpResult(res,",
      ],
      FastMCP: [
        `import { FastMCP } from "fastmcp"; new FastMCP({ name: "n", version: "1.0.0" }).addTool({ ${about}, parameters: ${schema}, execute: ${text} });`,
        "return JSON.stringify(httpResult(res,",
      ],
      "FastMCP, in MCP's shape": [
        `import { FastMCP } from "fastmcp"; new FastMCP({ name: "n", version: "1.0.0" }).addTool({ ${about}, parameters: ${schema}, execute: ${mcp} });`,
        "text: JSON.stringify(httpResult(res,",
      ],
      "OpenAI Agents": [
        `import { tool } from "@openai/agents-core"; tool({ ${about}, parameters: ${schema}, execute: ${text} });`,
        "return httpResult(res,",
      ],
      "LangChain tool": [
        `import { tool } from "@langchain/core/tools"; tool(${text}, { ${about}, schema: ${schema} });`,
        "({ id }, config)",
        "return httpResult(res,",
      ],
      "LangChain func": [
        `import { DynamicStructuredTool } from "@langchain/core/tools"; new DynamicStructuredTool({ ${about}, schema: ${schema}, func: ${text} });`,
        "({ id }, _unused, config)",
        "config?.configurable?.thread_id",
      ],
      "LangChain subclass": [
        `import { StructuredTool } from "@langchain/core/tools"; export class Pay extends StructuredTool { name = "pay"; description = ""; schema = ${schema}; ${text.replace("({ id }) =>", "_call({ id }: { id: string })")} }`,
        `intentKey("pay: POST /pay", { id })`,
        "return JSON.stringify(httpResult(res,",
      ],
      Mastra: [
        `import { createTool } from "@mastra/core/tools"; createTool({ id: "pay", description: "", inputSchema: ${schema}, execute: ${text} });`,
        "threadId: context?.agent?.threadId",
        "return httpResult(res,",
      ],
      Anthropic: [
        `import { betaZodTool } from "@anthropic-ai/sdk/helpers/beta/zod"; betaZodTool({ ${about}, inputSchema: ${schema}, run: ${text} });`,
        "return JSON.stringify(httpResult(res,",
      ],
      "Claude Agent SDK": [
        `import { tool } from "@anthropic-ai/claude-agent-sdk"; tool("pay", "Pays", { id: z.string() }, ${mcp});`,
        "return toMcp(httpResult(res,",
      ],
      Genkit: [
        `import { genkit } from "genkit"; genkit({}).defineTool({ ${about}, inputSchema: ${schema} }, ${text});`,
        "return httpResult(res,",
      ],
    };
    for (const [name, [code, ...parts]] of Object.entries(tools)) {
      it(name, () => void fix(`import { z } from "${name === "Genkit" ? "genkit" : "zod"}";\n${code}`, ...parts));
    }
    it("has each shape of result, and each place of a thread's id", () =>
      assertCovers(
        Object.values(tools).map(([code]) => code),
        ({ result, thread }) => thread ?? result,
      ));
  });

  describe("jobs give the key a scope", () => {
    const jobs = {
      BullMQ: [
        `import { Worker } from "bullmq"; new Worker<string>("pay", async (job) => { await ${PAY("job.data")}; }, { connection: {} });`,
        JOB_SCOPE,
      ],
      "BullMQ, in a function that took nothing": [
        `import { Worker } from "bullmq"; new Worker("pay", async () => { await ${PAY('"all"')}; }, { connection: {} });`,
        "async (job) =>",
        JOB_SCOPE,
      ],
      "BullMQ, with its job taken apart": [
        `import { Worker } from "bullmq"; new Worker<string>("pay", async ({ data }) => { await ${PAY("data")}; }, { connection: {} });`,
        "({ data, queueQualifiedName, id, timestamp })",
      ],
      Bull: [
        `import Queue from "bull"; new Queue<string>("pay").process(async (job) => { await ${PAY("job.data")}; });`,
        "`${job.queue.name}:${job.id}:${job.timestamp}`",
      ],
      Inngest: [
        `import { Inngest } from "inngest"; new Inngest({ id: "a" }).createFunction({ id: "pay", triggers: [{ event: "e" }] }, async ({ event, step }) => { await step.run("pay", async () => { await ${PAY("event.data.id")}; }); });`,
        "({ event, step, runId })",
        "{ scope: runId }",
      ],
      "Trigger.dev": [
        `import { task } from "@trigger.dev/sdk"; task({ id: "pay", run: async (payload: string) => { await ${PAY("payload")}; } });`,
        "{ scope: context.ctx.run.id }",
      ],
      Mastra: [
        `import { createStep } from "@mastra/core/workflows"; import { z } from "zod"; createStep({ id: "pay", inputSchema: z.string(), outputSchema: z.void(), execute: async ({ inputData }) => { await ${PAY("inputData")}; } });`,
        "{ scope: runId }",
      ],
      LangGraph: [
        `import { Annotation, StateGraph } from "@langchain/langgraph"; new StateGraph(Annotation.Root({ id: Annotation<string> })).addNode("pay", async (state) => { await ${PAY("state.id")}; return {}; });`,
        "scope: config.configurable?.checkpoint_ns",
      ],
      "sqs-consumer": [
        `import { Consumer } from "sqs-consumer"; Consumer.create({ queueUrl: "q", handleMessage: async (message) => { await ${PAY("message.Body")}; return message; } });`,
        "{ scope: message.MessageId }",
      ],
      Hatchet: [
        `import { Hatchet } from "@hatchet-dev/typescript-sdk"; Hatchet.init().task({ name: "pay", retries: 2, fn: async (input: { id: string }) => { await ${PAY("input.id")}; } });`,
        "{ scope: context.workflowRunId() }",
      ],
      "Graphile Worker": [
        `import type { Task } from "graphile-worker"; export const pay: Task = async (payload, helpers) => { helpers.logger.info("pay"); await ${PAY("String(payload)")}; };`,
        "{ scope: helpers.job.id }",
      ],
      "Cloudflare Workflows": [
        `${WORKERS} export class Flow extends WorkflowEntrypoint<unknown, string> { async run(event: WorkflowEvent<string>, step: WorkflowStep) { await step.do("pay", async () => { await ${PAY("event.payload")}; }); } }`,
        "{ scope: event.instanceId }",
      ],
      "Upstash Workflow": [
        `import { serve } from "@upstash/workflow/nextjs"; serve<string>(async (context) => { await context.run("pay", async () => { await ${PAY("context.requestPayload")}; }); });`,
        "{ scope: context.workflowRunId }",
      ],
      "Lambda, from EventBridge": [
        `import type { EventBridgeEvent } from "aws-lambda"; export async function handler(event: EventBridgeEvent<"due", string>) { await ${PAY("event.detail")}; }`,
        "{ scope: event.id }",
      ],
      "Lambda, from SQS": [
        `import type { SQSRecord } from "aws-lambda"; export async function work(record: SQSRecord) { await ${PAY("record.body")}; }`,
        "{ scope: record.messageId }",
      ],
      "AWS durable execution": [
        `import { withDurableExecution } from "@aws/durable-execution-sdk-js"; withDurableExecution(async (event: string, context) => { await context.step("pay", async () => { await ${PAY("event")}; }); });`,
        "scope: context.executionContext.durableExecutionArn",
      ],
      Restate: [
        `import * as restate from "@restatedev/restate-sdk"; restate.service({ name: "s", handlers: { pay: async (ctx: restate.Context, body: string) => { await ctx.run("pay", async () => { await ${PAY("body")}; }); } } });`,
        "scope: ctx.request().id",
      ],
      "Vercel Workflow": [
        `export async function pay(body: string) { "use step"; await ${PAY("body")}; }`,
        "{ scope: getStepMetadata().stepId }",
      ],
      Temporal: [
        {
          "activities.ts": `import { log } from "@temporalio/activity"; export async function pay(body: string) { log.info("pay"); await ${PAY("body")}; }`,
        },
        "activityId: activityInfo().activityId",
        "scope: activityInfo().workflowExecution?.runId",
      ],
    };
    for (const [name, [code, ...parts]] of Object.entries(jobs))
      it(name, () => {
        const { applied } = fix(code, ...parts);
        assert.doesNotMatch(applied.find(({ title }) => /key/i.test(title)).unsafe, /withIntentScope/);
      });
    it("has each place of a scope", () =>
      assertCovers(
        Object.values(jobs).map(([code]) => code),
        ({ scope, scopeImport }) => scope ?? scopeImport?.name,
      ));
  });

  describe("all of it", () => it("compiles under strict", () => programs.assertAllCompile()));
});
