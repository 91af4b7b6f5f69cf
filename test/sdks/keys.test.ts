import { compiler } from "../rules/compile.ts";
import { assertHolds, fixed } from "../rules/samples.ts";
import { assertCovers } from "./coverage.ts";
import { WORKERS, client, command, job } from "./samples.ts";

// Each SDK whose calls a fix of the key rules rewrites, against its real types.

const STRIPE = `import Stripe from "stripe"; const stripe = new Stripe("k");`;
const SLACK = client("WebClient", "@slack/web-api");
const POST = `client.chat.postMessage({ channel: id, text: "t" })`;
const CHARGES = `"https://api.stripe.com/v1/charges"`;
const RANDOM = "crypto.randomUUID()";
const BOT = client("Bot", "grammy");
/** A job would still repeat the message once its own retry is narrowed. */
const plain = (head, body) => `${head}\nexport async function work(id: string) {\n  ${body}\n}`;

describe("keys and guards, with the real SDK types", () => {
  const programs = compiler(import.meta.dirname);
  const all = [];
  const itFixes = (rule, samples, preset = undefined) => {
    for (const [name, [code, ...parts]] of Object.entries(samples)) {
      all.push(code);
      it(name, () => {
        const { text } = fixed(code, { rule, preset });
        assertHolds(text, ...parts);
        programs.add(text);
      });
    }
  };

  describe("a key after two ids", () =>
    itFixes("no-random-idempotency-key", {
      Stripe: [
        job(STRIPE, `await stripe.invoices.updateLineItem(id, "il_1", {}, { idempotencyKey: ${RANDOM} });`),
        `"il_1", {}, { idempotencyKey: intentKey(`,
      ],
    }));

  describe("a missing key", () =>
    itFixes(
      "require-idempotency-key",
      {
        Stripe: [
          job(STRIPE, `await stripe.customers.create(); await stripe.transfers.createReversal(id);`),
          `create({}, { idempotencyKey`,
          `(id, {}, { idempotencyKey`,
        ],
        "Stripe, after an account's id": [
          job(STRIPE, `await stripe.v2.core.accounts.persons.create(id, { given_name: "Ann" });`),
          `{ given_name: "Ann" }, { idempotencyKey`,
        ],
        Resend: [
          job(client("Resend", "resend"), `await client.batch.send([{ from: "a", to: id, subject: "s", text: "t" }]);`),
          "], { idempotencyKey",
        ],
        Mollie: [
          job(
            client("MollieClient", "@mollie/api-client"),
            `await client.paymentRefunds.create({ paymentId: id, amount: { currency: "EUR", value: "1.00" } });`,
          ),
          "idempotencyKey: intentKey(",
        ],
        Knock: [
          job(client("Knock", "@knocklabs/node"), `await client.workflows.trigger("paid", { recipients: [id] });`),
          "}, { idempotencyKey",
        ],
        Square: [
          job(
            client("SquareClient", "square"),
            `const request = { emailAddress: id }; await client.customers.create(request);`,
          ),
          "{ ...request, idempotencyKey",
        ],
        PayPal: [
          job(
            client("PaymentsController", "@paypal/paypal-server-sdk"),
            `await client.refundCapturedPayment({ captureId: id, body: {} });`,
          ),
          "paypalRequestId: intentKey(",
        ],
        Adyen: [
          job(
            client("CheckoutAPI", "@adyen/api-library"),
            `await client.ModificationsApi.refundCapturedPayment(id, { merchantAccount: "m", amount: { currency: "EUR", value: 1 } });
            await client.PaymentsApi.paymentsDetails({ details: { redirectResult: id } });`,
          ),
          "}, { idempotencyKey",
        ],
        Xero: [
          job(
            client("XeroClient", "xero-node"),
            `await client.accountingApi.createInvoices(id, { invoices: [] }); await client.accountingApi.createPayment(id, {}); await client.accountingApi.createPayments(id, {});`,
          ),
          "undefined, undefined, intentKey(",
        ],
        Plaid: [
          job(
            client("PlaidApi", "plaid"),
            `await client.transferAuthorizationCreate({ access_token: "t", account_id: id, type: null!, network: null!, amount: "1", user: { legal_name: "n" } });`,
          ),
          "idempotency_key: intentKey(",
        ],
        Coinbase: [
          job(
            client("CdpClient", "@coinbase/cdp-sdk"),
            `await client.evm.sendTransaction({ address: "0x1", network: "base", transaction: \`0x\${id}\` });`,
          ),
          "idempotencyKey: intentKey(",
        ],
        Circle: [
          job(
            `import { initiateDeveloperControlledWalletsClient as open } from "@circle-fin/developer-controlled-wallets";`,
            `await open({ apiKey: "k", entitySecret: "s" }).createWalletSet({ name: id });`,
          ),
          "idempotencyKey: intentKey(",
        ],
        EC2: [
          job(
            `import { EC2Client, RunInstancesCommand } from "@aws-sdk/client-ec2";`,
            `await new EC2Client().send(new RunInstancesCommand({ ImageId: id, MinCount: 1, MaxCount: 1 }));`,
          ),
          "ClientToken: intentKey(",
        ],
        DynamoDB: [
          job(
            `import { DynamoDBClient, ExecuteTransactionCommand } from "@aws-sdk/client-dynamodb";`,
            `await new DynamoDBClient().send(new ExecuteTransactionCommand({ TransactStatements: [{ Statement: id }] }));`,
          ),
          "ClientRequestToken: intentKey(",
        ],
        Discord: [
          job(client("TextChannel", "discord.js"), `await client.send({ content: id });`),
          "enforceNonce: true",
        ],
        BullMQ: [job(client("Queue", "bullmq"), `await client.add("next", { id });`), "{ jobId: intentKey("],
        Inngest: [
          job(client("Inngest", "inngest"), `await client.send({ name: "e", data: { id } });`),
          "id: intentKey(",
        ],
        "Trigger.dev": [
          job(
            `import { task, tasks } from "@trigger.dev/sdk"; const next = task({ id: "n", run: async (_: string) => {} });`,
            `await tasks.trigger("next", { id }); await next.trigger(id);`,
          ),
          "{ idempotencyKey: intentKey(",
        ],
        QStash: [
          job(client("Client", "@upstash/qstash"), `await client.publishJSON({ url: "u", body: { id } });`),
          "deduplicationId: intentKey(",
        ],
        axios: [
          job(`import axios from "axios";`, `await axios.post("https://api.stripe.com/v1/charges", { id });`),
          `{ headers: { "Idempotency-Key": intentKey(`,
        ],
        "got and ky": [
          job(
            `import got from "got"; import ky from "ky";`,
            `await got.post(${CHARGES}, { form: { id } }); await ky.post(${CHARGES}, { body: id });`,
          ),
          `{ form: { id }, headers: { "Idempotency-Key": intentKey(`,
          `{ body: id, headers: { "Idempotency-Key": intentKey(`,
        ],
        "fetch, in a helper": [
          job(
            `function post(path: string) { const headers = { Accept: "*/*" }; return fetch("https://api.stripe.com" + path, { method: "POST", headers, body: "" }); }`,
            "await post(`/v1/charges/${id}/refunds`);",
          ),
          "idempotencyKey?: string",
        ],
      },
      "strict",
    ));

  describe("a random key", () =>
    itFixes("no-random-idempotency-key", {
      Resend: [
        job(
          client("Resend", "resend"),
          `await client.emails.send({ from: "a", to: id, subject: "s", text: "t" }, { idempotencyKey: ${RANDOM} });`,
        ),
        "idempotencyKey: intentKey(",
      ],
      Square: [
        job(
          client("SquareClient", "square"),
          `await client.payments.create({ idempotencyKey: ${RANDOM}, sourceId: id, amountMoney: { amount: BigInt(id) } });`,
        ),
        "idempotencyKey: intentKey(",
      ],
      SQS: [
        job(
          ...command(
            "SQS",
            "SendMessage",
            `{ QueueUrl: "q", MessageBody: id, MessageGroupId: "g", MessageDeduplicationId: ${RANDOM} }`,
          ),
        ),
        "MessageDeduplicationId: intentKey(",
      ],
      "SQS, in a batch": [
        job(
          ...command(
            "SQS",
            "SendMessageBatch",
            `{ QueueUrl: "q", Entries: [{ Id: "a", MessageBody: id, MessageGroupId: "g", MessageDeduplicationId: ${RANDOM} }] }`,
          ),
        ),
        "MessageDeduplicationId: intentKey(",
      ],
      SNS: [
        job(...command("SNS", "Publish", `{ Message: id, MessageGroupId: "g", MessageDeduplicationId: ${RANDOM} }`)),
        "MessageDeduplicationId: intentKey(",
      ],
      Temporal: [
        job(
          client("Client", "@temporalio/client"),
          `await client.workflow.start("w", { taskQueue: "q", args: [id], workflowId: ${RANDOM} });`,
        ),
        "workflowId: intentKey(",
      ],
      "Discord's REST client": [
        job(
          client("REST", "discord.js"),
          `await client.post("/channels/1/messages", { body: { content: id, nonce: ${RANDOM}, enforce_nonce: true } });`,
        ),
        "maxLength: 25",
      ],
      "an Inngest step": [
        `import { Inngest } from "inngest"; new Inngest({ id: "a" }).createFunction({ id: "f", triggers: [{ event: "e" }] }, async ({ event, step }) => { await step.sendEvent("s", { name: "next", data: event.data, id: ${RANDOM} }); });`,
        "id: intentKey(",
      ],
      "openapi-fetch": [
        job(
          `import createClient from "openapi-fetch";
          const client = createClient<{ "/refunds": { post: { parameters: { header: { "Idempotency-Key": string } }; requestBody: { content: { "application/json": string } }; responses: { 204: { content?: never } } } } }>();`,
          `await client.POST("/refunds", { body: id, params: { header: { "Idempotency-Key": ${RANDOM} } } });`,
        ),
        `"Idempotency-Key": intentKey(`,
      ],
    }));

  describe("an invalid key", () =>
    itFixes("valid-idempotency-key", {
      Resend: [
        job(
          client("Resend", "resend"),
          `const mail = { from: "a", to: id, subject: "s", text: "t", idempotencyKey: id }; await client.emails.send(mail);`,
        ),
        "(mail, { idempotencyKey: id })",
      ],
      Discord: [
        job(client("TextChannel", "discord.js"), `await client.send({ content: "t", nonce: id });`),
        "enforceNonce: true",
      ],
      BullMQ: [
        job(client("Queue", "bullmq"), 'await client.add("next", {}, { jobId: `next:${id}` });'),
        "{ scope: null }",
      ],
    }));

  describe("a retry", () =>
    itFixes("no-unsafe-retry", {
      "p-retry": [
        plain(
          `import pRetry from "p-retry"; ${BOT}`,
          `await pRetry(() => client.api.sendMessage(id, "t"), { retries: 2 });`,
        ),
        "shouldRetry: isRefusal",
      ],
      "async-retry": [
        job(`import retry from "async-retry"; ${BOT}`, `await retry(async () => client.api.sendMessage(id, "t"));`),
        "notApplied: isRefusal",
      ],
      "exponential-backoff": [
        plain(
          `import { backOff } from "exponential-backoff"; ${BOT}`,
          `await backOff(() => client.api.sendMessage(id, "t"));`,
        ),
        "retry: isRefusal",
      ],
      cockatiel: [
        job(
          `import { handleAll, retry } from "cockatiel"; ${BOT}`,
          `await retry(handleAll, { maxAttempts: 2 }).execute(() => client.api.sendMessage(id, "t"));`,
        ),
        "notApplied: isRefusal",
      ],
      "Trigger.dev": [
        job(
          `import { retry } from "@trigger.dev/sdk"; ${BOT}`,
          `await retry.onThrow(() => client.api.sendMessage(id, "t"), {});`,
        ),
        "notApplied: isRefusal",
      ],
      "a Cloudflare agent": [
        `import { Agent } from "agents"; ${BOT} export class Notifier extends Agent { async tell(id: string) { await this.retry(() => client.api.sendMessage(id, "t")); } }`,
        "shouldRetry: isRefusal",
      ],
      "a loop": [
        job(BOT, `for (;;) try { return await client.api.sendMessage(id, "t"); } catch {}`),
        "isRefusal(error)",
      ],
    }));

  describe("a replay", () =>
    itFixes("no-effect-before-interrupt", {
      LangGraph: [
        `import { interrupt } from "@langchain/langgraph"; ${SLACK} export async function ask(id: string) { await ${POST}; return interrupt(id); }`,
        "getConfig()",
      ],
      Inngest: [
        `import { Inngest } from "inngest"; ${STRIPE} new Inngest({ id: "a" }).createFunction({ id: "f", triggers: [{ event: "e" }] }, async ({ event, step }) => { await stripe.customers.create({ name: event.name }); await step.sleep("s", "1d"); });`,
        `step.run("customers.create"`,
      ],
      "Cloudflare Workflows": [
        `${WORKERS} ${STRIPE} export class Flow extends WorkflowEntrypoint<unknown, { id: string }> {
          async run(event: WorkflowEvent<{ id: string }>, step: WorkflowStep) { await stripe.customers.create({ name: event.payload.id }); await step.do("next", async () => 1); } }`,
        `step.do("customers.create"`,
        "scope: event.instanceId",
      ],
      "Upstash Workflow": [
        `import { serve } from "@upstash/workflow/nextjs"; ${STRIPE} serve<string>(async (context) => { await stripe.customers.create({ name: context.requestPayload }); await context.run("next", () => 1); });`,
        `context.run("customers.create"`,
        "scope: context.workflowRunId",
      ],
      "AWS durable execution": [
        `import { withDurableExecution } from "@aws/durable-execution-sdk-js"; ${STRIPE} withDurableExecution(async (event: { id: string }, context) => { await stripe.customers.create({ name: event.id }); await context.wait({ days: 1 }); });`,
        `context.step("customers.create"`,
      ],
      Restate: [
        `import * as restate from "@restatedev/restate-sdk"; ${STRIPE} restate.service({ name: "s", handlers: { join: async (ctx: restate.Context, name: string) => { await stripe.customers.create({ name }); await ctx.sleep(1); } } });`,
        `ctx.run("customers.create"`,
      ],
      Mastra: [
        `import { createStep } from "@mastra/core/workflows"; import { z } from "zod"; ${SLACK}
        createStep({ id: "a", inputSchema: z.string(), outputSchema: z.string(), execute: async ({ inputData: id, resumeData, suspend }) => { await ${POST}; if (!resumeData) await suspend({}); await ${POST}; return id; } });`,
        "scope: runId",
        "return await suspend({})",
      ],
      Genkit: [
        `import { genkit, z } from "genkit"; ${SLACK} genkit({}).defineTool({ name: "a", description: "", inputSchema: z.string() }, async (id, { interrupt, resumed }) => { await ${POST}; if (!resumed) interrupt(); });`,
        "guardEffect(",
      ],
    }));

  describe("all of it", () => {
    it("has each place where a fix writes a key", () =>
      assertCovers(all, ({ key, http }) =>
        http ? http.body.length > 0 && "header" : key && key.put !== null && (key.put ?? key.at[0]),
      ));
    it("has each retry helper", () => assertCovers(all, ({ kind }) => kind === "retry" && kind));
    it("has each workflow that replays", () => assertCovers(all, (spec) => spec.replaysAround ?? spec.restarts?.name));
    it("compiles under strict", () => programs.assertAllCompile());
  });
});
