import { fixer } from "../rules/compile.ts";
import { aiTool, job } from "../rules/outcome-samples.ts";
import { assertCovers } from "./coverage.ts";
import { command } from "./samples.ts";

// The results and calls that the fixes of the outcome rules rewrite, against their real types.

const PUT = `const res = await fetch("/notes", { method: "PUT", body: id }); if (!res.ok) throw new Error("no");`;
const ABOUT = `name: "save_note", description: "Saves"`;
const SCHEMA = `z.object({ id: z.string() })`;
const asMcp = (text) => `{ content: [{ type: "text", text: ${text} }] }`;

/** Each declares a tool from its function, and says how it wraps a text and how it tells of a failure. */
const FRAMEWORKS = {
  FastMCP: [
    (run) =>
      `import { FastMCP } from "fastmcp"; new FastMCP({ name: "n", version: "1.0.0" }).addTool({ ${ABOUT}, parameters: ${SCHEMA}, execute: ${run} });`,
    "throw new Error(",
  ],
  Anthropic: [
    (run) =>
      `import { betaZodTool } from "@anthropic-ai/sdk/helpers/beta/zod"; betaZodTool({ ${ABOUT}, inputSchema: ${SCHEMA}, run: ${run} });`,
    "throw new Error(",
  ],
  "OpenAI Agents": [
    (run) => `import { tool } from "@openai/agents-core"; tool({ ${ABOUT}, parameters: ${SCHEMA}, execute: ${run} });`,
    "return JSON.stringify({ ok: false,",
  ],
  LangChain: [
    (run) => `import { tool } from "@langchain/core/tools"; tool(${run}, { ${ABOUT}, schema: ${SCHEMA} });`,
    "return JSON.stringify({ ok: false,",
  ],
  Mastra: [
    (run) =>
      `import { createTool } from "@mastra/core/tools"; createTool({ id: "save_note", description: "Saves", inputSchema: ${SCHEMA}, execute: ${run} });`,
    "return JSON.stringify({ ok: false,",
  ],
  Genkit: [
    (run) => `import { genkit } from "genkit"; genkit({}).defineTool({ ${ABOUT}, inputSchema: ${SCHEMA} }, ${run});`,
    "return JSON.stringify({ ok: false,",
  ],
  "Claude Agent SDK": [
    (run) =>
      `import { tool } from "@anthropic-ai/claude-agent-sdk"; tool("save_note", "Saves", { id: z.string() }, ${run});`,
    "isError: true",
    asMcp,
  ],
};

const OPENAPI = `import createClient from "openapi-fetch";
const client = createClient<{ "/notes": { post: { requestBody: { content: { "application/json": string } }; responses: { 204: { content?: never }; 400: { content: { "application/json": string } } } } } }>();`;

/** The set-up of each client that takes a signal, and a write. */
const CANCELLABLE = {
  fetch: [``, `fetch("/notes", { method: "POST", body: id })`],
  axios: [`import axios from "axios";`, `axios.post("/notes", { id })`],
  got: [`import got from "got";`, `got.post("/notes", { body: id })`],
  ky: [`import ky from "ky";`, `ky.post("/notes", { body: id })`],
  "openapi-fetch": [OPENAPI, `client.POST("/notes", { body: id })`],
};

const CLIENTS = {
  Resend: [
    `import { Resend } from "resend"; const resend = new Resend();`,
    `const { data } = await resend.emails.send({ from: "a", to: id, subject: "b", text: "c" });\n return data?.id;`,
    "{ data, error }",
  ],
  Supabase: [
    `import type { SupabaseClient } from "@supabase/supabase-js"; declare const db: SupabaseClient;`,
    `await db.from("notes").insert({ id });`,
    "if (error) throw",
  ],
  "Supabase, in a callback": [
    `import type { SupabaseClient } from "@supabase/supabase-js"; declare const db: SupabaseClient;`,
    `await Promise.all([id].map((one) => db.from("tags").insert({ one })));`,
    "result.error.message",
  ],
  "Supabase, for a function": [
    `import type { SupabaseClient } from "@supabase/supabase-js"; declare const db: SupabaseClient;`,
    `await db.rpc("add_note", { id });`,
    "error.message",
  ],
  "Trigger.dev": [
    `import { task } from "@trigger.dev/sdk"; const child = task({ id: "c", run: async (_: string) => {} });`,
    "await child.triggerAndWait(id);",
    "if (!result.ok) throw result.error",
  ],
  "MCP's client": [
    `import { Client } from "@modelcontextprotocol/sdk/client/index.js"; const client = new Client({ name: "n", version: "1" });`,
    "await client.callTool({ name: id });",
    "if (result.isError)",
  ],
  SQS: [
    `import { SQSClient, SendMessageBatchCommand } from "@aws-sdk/client-sqs"; const sqs = new SQSClient();`,
    "await sqs.send(new SendMessageBatchCommand({ QueueUrl: id, Entries: [] }));",
    "result.Failed?.length",
  ],
  S3: [
    `import { S3Client, DeleteObjectsCommand } from "@aws-sdk/client-s3"; const s3 = new S3Client();`,
    "await s3.send(new DeleteObjectsCommand({ Bucket: id, Delete: { Objects: [] } }));",
    "result.Errors?.length",
  ],
  DynamoDB: [
    `import { DynamoDBClient, BatchWriteItemCommand } from "@aws-sdk/client-dynamodb"; const db = new DynamoDBClient();`,
    "await db.send(new BatchWriteItemCommand({ RequestItems: { [id]: [] } }));",
    "result.UnprocessedItems ?? {}",
  ],
  Adyen: [
    `import { CheckoutAPI, type Types } from "@adyen/api-library"; declare const checkout: CheckoutAPI; declare const request: Types.checkout.PaymentRequest;`,
    "await checkout.PaymentsApi.payments(request, { idempotencyKey: id });",
    "String(result.resultCode)",
  ],
  SNS: [...command("SNS", "PublishBatch", `{ TopicArn: id, PublishBatchRequestEntries: [] }`), "result.Failed?.length"],
  "openapi-fetch": [OPENAPI, `await client.POST("/notes", { body: id });`, "if (error)"],
  ioredis: [
    `import { Redis } from "ioredis"; const redis = new Redis();`,
    `await redis.pipeline().set("a", id).exec();`,
    "for (const [error] of result ?? [])",
  ],
  axios: [
    `import axios from "axios";`,
    `await axios.put("/notes", { id }, { validateStatus: () => true });`,
    "if (response.status >= 300)",
  ],
};

const CHECKED = /^(error|ok|isError|Failed|Errors|UnprocessedItems|resultCode|0)$/;

describe("the fixes of the outcome rules, with the real SDK types", () => {
  const swallowed = fixer(import.meta.dirname, "no-swallowed-failure");
  const admitted = fixer(import.meta.dirname, "no-swallowed-failure", "strict");
  const abandoned = fixer(import.meta.dirname, "no-abandoned-write");
  const TIMER = `new Promise<never>((_, reject) => setTimeout(reject, 900))`;

  for (const [name, [declare, failure, wrap = (text) => text]] of Object.entries(FRAMEWORKS)) {
    const tool = (body) =>
      `import { z } from "${name === "Genkit" ? "genkit" : "zod"}"; ${declare(`async ({ id }) => {\n${body}\n}`)}`;
    const done = `return ${wrap("JSON.stringify({ id })")};`;
    const forgiving = (work) => tool(`try { ${work} ${done} } catch (error) { return ${wrap("`Error: ${error}`")}; }`);
    it(name, () => {
      // Only an MCP client reads a flag. Elsewhere, a plain sentence about the error is left to `strict`.
      (/MCP|Claude/.test(name) ? swallowed : admitted).fix(forgiving(PUT), failure);
      swallowed.fix(tool(`await fetch("/notes", { method: "PUT", body: id });\n${done}`), "if (!response.ok)");
      abandoned.fix(
        forgiving(`await Promise.race([fetch("/notes", { method: "PUT", body: id }), ${TIMER}]).then(check);`) +
          "declare function check(response: Response): void;",
        "The outcome is unknown",
      );
    });
  }

  for (const [name, [head, body, check]] of Object.entries(CLIENTS))
    it(name, () => void swallowed.fix(job(body, head), check));

  const racing = ([head, write]) => aiTool(`await Promise.race([${write}, ${TIMER}]);\nreturn { id };`, head);
  for (const [name, client] of Object.entries(CANCELLABLE))
    it(`${name} under a deadline`, () => void abandoned.fix(racing(client), "signal: AbortSignal.timeout(900) })"));

  it("has each result that tells of a failure", () =>
    assertCovers(
      Object.values(CLIENTS).map(([head, body]) => job(body, head)),
      // These are the members that the fix can check. It leaves a status that got and ky spell differently.
      ({ failsIn: [member = ""] = [], http }, { name }) =>
        name !== "got and ky" && (http ?? CHECKED.test(member)) && member,
    ));

  it("has each client that takes a signal", () =>
    assertCovers(Object.values(CANCELLABLE).map(racing), ({ signalIn }) => signalIn !== undefined && "signal"));

  it("compiles under strict", () => {
    swallowed.programs.assertAllCompile();
    admitted.programs.assertAllCompile();
    abandoned.programs.assertAllCompile();
  });
});
