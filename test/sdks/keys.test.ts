import { compiler } from "../rules/compile.ts";
import { assertHolds, fixed } from "../rules/samples.ts";

// Each SDK whose calls a fix of the key rules rewrites, against its real types.

const job = (head, body) => `import type { Job } from "bullmq"; ${head}
export async function work(job: Job<{ id: string }>) {
  const { id } = job.data;
  ${body}
}`;
const client = (type, from) => `import type { ${type} } from "${from}"; declare const client: ${type};`;
const STRIPE = `import Stripe from "stripe"; const stripe = new Stripe("k");`;
const SLACK = client("WebClient", "@slack/web-api");
const POST = `client.chat.postMessage({ channel: id, text: "t" })`;
const BOT = client("Bot", "grammy");

describe("keys and guards, with the real SDK types", () => {
  const programs = compiler(import.meta.dirname);
  const itFixes = (rule, samples, preset = undefined) => {
    for (const [name, [code, ...parts]] of Object.entries(samples)) {
      it(name, () => {
        const { text } = fixed(code, { rule, preset });
        assertHolds(text, ...parts);
        programs.add(text);
      });
    }
  };

  describe("a missing key", () =>
    itFixes(
      "require-idempotency-key",
      {
        Stripe: [
          job(STRIPE, `await stripe.customers.create(); await stripe.transfers.createReversal(id);`),
          `create({}, { idempotencyKey`,
          `(id, {}, { idempotencyKey`,
        ],
        Resend: [
          job(client("Resend", "resend"), `await client.batch.send([{ from: "a", to: id, subject: "s", text: "t" }]);`),
          "], { idempotencyKey",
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
            `await client.ModificationsApi.refundCapturedPayment(id, { merchantAccount: "m", amount: { currency: "EUR", value: 1 } });`,
          ),
          "}, { idempotencyKey",
        ],
        "Mercado Pago": [
          job(client("Payment", "mercadopago"), `await client.create({ body: { token: id } });`),
          "guardEffect(",
        ],
        Xero: [
          job(client("XeroClient", "xero-node"), `await client.accountingApi.createInvoices(id, { invoices: [] });`),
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
        SQS: [
          job(
            `import { SQSClient, SendMessageCommand } from "@aws-sdk/client-sqs";`,
            `await new SQSClient().send(new SendMessageCommand({ QueueUrl: "q", MessageBody: id }));`,
          ),
          "guardEffect(",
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
          job(`import { tasks } from "@trigger.dev/sdk";`, `await tasks.trigger("next", { id });`),
          "{ idempotencyKey: intentKey(",
        ],
        QStash: [
          job(client("Client", "@upstash/qstash"), `await client.publishJSON({ url: "u", body: { id } });`),
          "deduplicationId: intentKey(",
        ],
        Slack: [job(SLACK, `const { ts } = await ${POST}; return ts;`), "guardEffect("],
        axios: [
          job(
            `import axios from "axios";`,
            `await axios.post("https://api.stripe.com/v1/charges", { id }); await axios.post("https://a.test/tickets", { id });`,
          ),
          `{ headers: { "Idempotency-Key": intentKey(`,
          ".then(() => {})",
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
        job(
          `import pRetry from "p-retry"; ${BOT}`,
          `await pRetry(() => client.api.sendMessage(id, "t"), { retries: 2 });`,
        ),
        "shouldRetry: isRefusal",
      ],
      "async-retry": [
        job(`import retry from "async-retry"; ${BOT}`, `await retry(async () => client.api.sendMessage(id, "t"));`),
        "notApplied: isRefusal",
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

  describe("all of it", () => it("compiles under strict", () => programs.assertAllCompile()));
});
