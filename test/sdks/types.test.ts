import assert from "node:assert/strict";
import { fixer } from "../rules/compile.ts";

// Each SDK whose code a fix rewrites, against its real types.

const PAY = (body) =>
  `fetch("/pay", { method: "POST", body: ${body}, headers: { "Idempotency-Key": crypto.randomUUID() } })`;
const ASK = `import { generateText, type LanguageModel } from "ai"; declare const model: LanguageModel;`;

describe("fixed code, with the real SDK types", () => {
  const { fix, programs } = fixer(import.meta.dirname);

  describe("tools", () => {
    const body = `{ const res = await ${PAY("JSON.stringify({ id })")}; if (!res.ok) throw new Error("no"); return ANSWER; }`;
    const text = `async ({ id }) => ${body.replace("ANSWER", '"Paid"')}`;
    const mcp = `async ({ id }) => ${body.replace("ANSWER", '{ content: [{ type: "text", text: "Paid" }] }')}`;
    const schema = `z.object({ id: z.string() })`;
    const about = `name: "pay", description: "Pays"`;
    const tools = {
      FastMCP: [
        `import { FastMCP } from "fastmcp"; new FastMCP({ name: "n", version: "1.0.0" }).addTool({ ${about}, parameters: ${schema}, execute: ${text} });`,
        "return JSON.stringify(succeeded(",
      ],
      "FastMCP, in MCP's shape": [
        `import { FastMCP } from "fastmcp"; new FastMCP({ name: "n", version: "1.0.0" }).addTool({ ${about}, parameters: ${schema}, execute: ${mcp} });`,
        "text: JSON.stringify(succeeded(",
      ],
      "OpenAI Agents": [
        `import { tool } from "@openai/agents-core"; tool({ ${about}, parameters: ${schema}, execute: ${text} });`,
        "return succeeded(",
      ],
      "LangChain tool": [
        `import { tool } from "@langchain/core/tools"; tool(${text}, { ${about}, schema: ${schema} });`,
        "({ id }, config)",
        "return succeeded(",
      ],
      "LangChain func": [
        `import { DynamicStructuredTool } from "@langchain/core/tools"; new DynamicStructuredTool({ ${about}, schema: ${schema}, func: ${text} });`,
        "({ id }, _unused, config)",
        "config?.configurable?.thread_id",
      ],
      "LangChain subclass": [
        `import { StructuredTool } from "@langchain/core/tools"; export class Pay extends StructuredTool { name = "pay"; description = ""; schema = ${schema}; ${text.replace("({ id }) =>", "_call({ id }: { id: string })")} }`,
        `intentKey("pay: POST /pay", { id })`,
        "return JSON.stringify(succeeded(",
      ],
      Mastra: [
        `import { createTool } from "@mastra/core/tools"; createTool({ id: "pay", description: "", inputSchema: ${schema}, execute: ${text} });`,
        "threadId: context?.agent?.threadId",
        "return succeeded(",
      ],
      Anthropic: [
        `import { betaZodTool } from "@anthropic-ai/sdk/helpers/beta/zod"; betaZodTool({ ${about}, inputSchema: ${schema}, run: ${text} });`,
        "return JSON.stringify(succeeded(",
      ],
      "Claude Agent SDK": [
        `import { tool } from "@anthropic-ai/claude-agent-sdk"; tool("pay", "Pays", { id: z.string() }, ${mcp});`,
        "return toMcp(succeeded(",
      ],
      Genkit: [
        `import { genkit } from "genkit"; genkit({}).defineTool({ ${about}, inputSchema: ${schema} }, ${text});`,
        "return succeeded(",
      ],
    };
    for (const [name, [code, ...parts]] of Object.entries(tools)) {
      it(name, () => void fix(`import { z } from "${name === "Genkit" ? "genkit" : "zod"}";\n${code}`, ...parts));
    }
  });

  describe("jobs give the key a scope, which makes the fix safe", () => {
    const jobs = {
      BullMQ: [
        `import { Worker } from "bullmq"; new Worker<string>("pay", async (job) => { await ${PAY("job.data")}; }, { connection: {} });`,
        "{ scope: job.id }",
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
        assert.equal(applied.find(({ title }) => /key/i.test(title)).unsafe, undefined);
      });
  });

  describe("key slots", () => {
    it("Resend", () =>
      void fix(
        `import { Resend } from "resend"; export const mail = (to: string) => new Resend().emails.send({ from: "a", to, subject: "s", text: "t" }, { idempotencyKey: crypto.randomUUID() });`,
        "{ to })",
      ));
    it("Square", () =>
      void fix(
        `import type { SquareClient } from "square"; export const pay = (client: SquareClient, sourceId: string, cents: number) => client.payments.create({ idempotencyKey: crypto.randomUUID(), sourceId, amountMoney: { amount: BigInt(cents) } });`,
        "{ sourceId, cents })",
      ));
  });

  describe("preconditions", () => {
    const editing = (head, parameter, read, used, write) =>
      `${ASK} ${head}\nexport async function edit(${parameter}, id: string) {\n  ${read}\n  const { text } = await generateText({ model, prompt: ${used} });\n  ${write}\n}`;

    it("MongoDB", () =>
      void fix(
        editing(
          `import type { Collection } from "mongodb";`,
          "docs: Collection<{ _id: string; body: string; version: number }>",
          "const filter = { _id: id }; const doc = await docs.findOne(filter); if (!doc) return;",
          "doc.body + doc.version",
          "await docs.updateOne(filter, { $set: { body: text } });",
        ),
        "{ ...filter, version: doc.version }, { $set: { body: text }, $inc: { version: 1 } }",
        "if (updated.matchedCount === 0) throw",
      ));
    it("Supabase", () =>
      void fix(
        editing(
          `import type { SupabaseClient } from "@supabase/supabase-js";`,
          "db: SupabaseClient",
          `const { data: doc } = await db.from("docs").select("body, version").eq("id", id).single(); if (!doc) return;`,
          "doc.body",
          `const { error } = await db.from("docs").update({ body: text }).eq("id", id);\n  if (error) throw error;`,
        ),
        `{ error, count }`,
        `.update({ body: text, version: doc.version + 1 }, { count: "exact" }).eq("id", id).eq("version", doc.version)`,
        "if (count === 0) throw",
      ));
    it("S3", () =>
      void fix(
        editing(
          `import { GetObjectCommand, PutObjectCommand, type S3Client } from "@aws-sdk/client-s3";`,
          "s3: S3Client",
          `const old = await s3.send(new GetObjectCommand({ Bucket: "b", Key: id }));`,
          "await old.Body!.transformToString()",
          `await s3.send(new PutObjectCommand({ Bucket: "b", Key: id, Body: text }));`,
        ),
        "IfMatch: old.ETag",
      ));
    it("Firestore", () =>
      void fix(
        editing(
          `import type { Firestore } from "@google-cloud/firestore";`,
          "db: Firestore",
          `const ref = db.collection("docs").doc(id); const snap = await ref.get();`,
          "snap.data()?.body",
          "await ref.update({ body: text });",
        ),
        "{ lastUpdateTime: snap.updateTime }",
      ));
  });

  describe("all of it", () => it("compiles under strict", () => programs.assertAllCompile()));
});
