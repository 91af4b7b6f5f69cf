import assert from "node:assert/strict";
import { inFunction, inTool, STRIPE } from "./effects.ts";
import { assertHolds, assertNoFix, fixed, assertReports, findings, itReports, lineOf } from "./samples.ts";

const RULE = "no-random-idempotency-key";
const STRIPE = `import Stripe from "stripe"; import { tool } from "ai"; const stripe = new Stripe("k");`;
const withKey = (key, head = "") => `${head} ${STRIPE}
export const refund = tool({ inputSchema, execute: async (input, options) => {
  await stripe.refunds.create({ charge: input.charge }, { idempotencyKey: ${key} });MARK
} });`;

describe(RULE, () => {
  itReports("no-random-idempotency-key", {
    "a key from a function that is named like a store's": `import Stripe from "stripe"; const stripe = new Stripe("k");
      const createKey = () => crypto.randomUUID();
      export const pay = (to) => stripe.transfers.create({ destination: to }, { idempotencyKey: createKey() }); // <- random`,
    "a key that a tool's class tells the model never to use again": `import { StructuredTool } from "@langchain/core/tools";
      import Stripe from "stripe"; import { z } from "zod"; const stripe = new Stripe("k");
      export class Pay extends StructuredTool {
        schema = z.object({ to: z.string(), once: z.string().describe("Never use the same value twice.") });
        _call({ to, once }) { return stripe.transfers.create({ destination: to }, { idempotencyKey: once }); } // <- model
      }`,
  });

  describe("sources", () => {
    const unstable = [
      ["crypto.randomUUID()", "random"],
      ["globalThis.crypto.randomUUID()", "random"],
      ["randomUUID()", "random", `import { randomUUID } from "node:crypto";`],
      ["c.randomBytes(16).toString('hex')", "random", `import * as c from "crypto";`],
      ["c.randomUUID()", "random", `import c from "node:crypto";`],
      ["v4()", "random", `const { v4 } = require("uuid");`],
      ["id()", "random", `import { v7 as id } from "uuid";`],
      ["id()", "random", `import { customAlphabet } from "nanoid"; const id = customAlphabet("ab", 9);`],
      ["generateId()", "random", `import { generateId } from "ai";`],
      ["Math.random().toString(36).slice(2)", "random"],
      ["`${input.charge}-${Date.now()}`", "clock"],
      ["[input.charge, new Date().toISOString()].join(':')", "clock"],
      ["String(Math.floor(Date.now() / 1000))", "clock"],
      ["String(+new Date())", "clock"],
      [
        "createHash('sha256').update(input.charge + Date.now()).digest('hex')",
        "clock",
        `import { createHash } from "crypto";`,
      ],
      ["intentKey('a', { at: Date.now() })", "clock", `import { intentKey } from "surefoot-runtime";`],
      ["options.toolCallId", "callId"],
      ["input.key ?? crypto.randomUUID()", "fallback"],
      ["input.key ? input.key : crypto.randomUUID()", "fallback"],
    ];
    for (const [key, id, head] of unstable)
      it(`reports ${key}`, () => assertReports(RULE, withKey(key, head).replace("MARK", ` // <- ${id}`)));

    const stable = [
      ["input.requestId"],
      ["`${input.charge}-${new Date().toISOString().slice(0, 10)}`"],
      ["`${input.charge}-${Math.floor(Date.now() / 3_600_000)}`"],
      ["new Date(input.due).toISOString()"],
      ["v5(input.charge, NS)", `import { v5 } from "uuid";`],
      ["uuid.v5(input.charge, NS)", `import uuid from "uuid";`],
      ["c.createHash('sha1').update(input.charge).digest('hex')", `import c from "node:crypto";`],
      ["`${BOOT}-${input.charge}`", "const BOOT = crypto.randomUUID();"],
      ["await keys.getOrCreate(input.charge, crypto.randomUUID())", `import { keys } from "some-package";`],
      ["randomUUID(input.charge)", "const randomUUID = (id) => `k-${id}`;"],
    ];
    for (const [key, head] of stable)
      it(`leaves ${key} alone`, () => assertReports(RULE, withKey(key, head).replace("MARK", "")));
  });

  describe("key slots", () => {
    const slots = {
      "Stripe, after an id": [
        `import S from "stripe"; const c = new S("k");`,
        `c.paymentIntents.capture(id, {}, { idempotencyKey: KEY })`,
      ],
      "Stripe, by require": [`const c = require("stripe")("k");`, `c.charges.create({ id }, { idempotencyKey: KEY })`],
      Square: [
        `import { SquareClient } from "square"; const c = new SquareClient();`,
        `c.refunds.refundPayment({ idempotencyKey: KEY, id })`,
      ],
      PayPal: [
        `import { OrdersController } from "@paypal/paypal-server-sdk"; const c = new OrdersController(x);`,
        `c.createOrder({ body: { id }, paypalRequestId: KEY })`,
      ],
      Adyen: [
        `import { CheckoutAPI } from "@adyen/api-library"; const c = new CheckoutAPI(x);`,
        `c.ModificationsApi.refundCapturedPayment(id, {}, { idempotencyKey: KEY })`,
      ],
      "Mercado Pago": [
        `import { Payment } from "mercadopago"; const c = new Payment(x);`,
        `c.create({ body: { id }, requestOptions: { idempotencyKey: KEY } })`,
      ],
      Resend: [
        `import { Resend } from "resend"; const c = new Resend();`,
        `c.batch.send([{ id }], { idempotencyKey: KEY })`,
      ],
      Xero: [
        `import { XeroClient } from "xero-node"; const c = new XeroClient();`,
        `c.accountingApi.createInvoices("t", { id }, undefined, undefined, KEY)`,
      ],
      Plaid: [
        `import { PlaidApi } from "plaid"; const c = new PlaidApi();`,
        `c.transferRefundCreate({ id, idempotency_key: KEY })`,
      ],
      Coinbase: [
        `import { CdpClient } from "@coinbase/cdp-sdk"; const c = new CdpClient();`,
        `c.evm.sendTransaction({ id, idempotencyKey: KEY })`,
      ],
      Circle: [
        `import { initiateDeveloperControlledWalletsClient as i } from "@circle-fin/developer-controlled-wallets"; const c = i();`,
        `c.createTransaction({ id, idempotencyKey: KEY })`,
      ],
      EC2: [
        `import { RunInstancesCommand } from "@aws-sdk/client-ec2";`,
        `c.send(new RunInstancesCommand({ id, ClientToken: KEY }))`,
      ],
      SQS: [
        `import { SendMessageCommand } from "@aws-sdk/client-sqs";`,
        `c.send(new SendMessageCommand({ id, MessageDeduplicationId: KEY }))`,
      ],
      DynamoDB: [
        `import { TransactWriteCommand } from "@aws-sdk/lib-dynamodb";`,
        `c.send(new TransactWriteCommand({ id, ClientRequestToken: KEY }))`,
      ],
      Discord: [
        `import { Client } from "discord.js"; const c = new Client();`,
        `(await c.channels.fetch(id)).send({ content: id, nonce: KEY, enforceNonce: true })`,
      ],
      "Discord, on a channel that cannot be traced": [
        ``,
        `channel.send({ content: id, nonce: KEY, enforceNonce: true })`,
      ],
      BullMQ: [`import { Queue } from "bullmq"; const c = new Queue("q");`, `c.add("n", { id }, { jobId: KEY })`],
      "BullMQ's deduplication": [
        `import { Queue } from "bullmq"; const c = new Queue("q");`,
        `c.add("n", { id }, { deduplication: { id: KEY } })`,
      ],
      Inngest: [
        `import { Inngest } from "inngest"; const c = new Inngest({});`,
        `c.send({ id: KEY, name: "n", data: { id } })`,
      ],
      "Inngest's step": [``, `step.sendEvent("s", { id: KEY, name: "n", data: { id } })`],
      Temporal: [
        `import { Client } from "@temporalio/client"; const c = new Client();`,
        `c.workflow.start(w, { workflowId: KEY, args: [id] })`,
      ],
      "Trigger.dev": [
        `import { tasks } from "@trigger.dev/sdk/v3";`,
        `tasks.trigger("t", { id }, { idempotencyKey: KEY })`,
      ],
      "a Trigger.dev task": [
        `import { task } from "@trigger.dev/sdk"; const c = task({ id: "t" });`,
        `c.trigger({ id }, { idempotencyKey: KEY })`,
      ],
      QStash: [
        `import { Client } from "@upstash/qstash"; const c = new Client();`,
        `c.publishJSON({ body: { id }, deduplicationId: KEY })`,
      ],
      fetch: [``, `fetch(url, { method: "post", headers: { "IDEMPOTENCY-Key": KEY }, body: id })`],
      Headers: [``, `fetch(url, { method: "POST", headers: new Headers({ "X-Idempotency-Key": KEY }), body: id })`],
      Request: [``, `fetch(new Request(url, { method: "POST", headers: { idempotency: KEY }, body: id }))`],
      "a request's body": [``, `fetch(url, { method: "POST", body: JSON.stringify({ id, idempotency_key: KEY }) })`],
      axios: [
        `import axios from "axios"; const c = axios.create();`,
        `c.post("/pay", { id }, { headers: { "PayPal-Request-Id": KEY } })`,
      ],
      got: [`import got from "got";`, `got.post(url, { json: { id }, headers: { "idempotency-key": KEY } })`],
      "an unknown client": [``, `api.post("/pay", { id }, { headers: { "Idempotency-Key": KEY } })`],
    };
    for (const [name, [head, call]] of Object.entries(slots)) {
      const sample = (key, mark) =>
        `import { tool } from "ai"; ${head}\ntool({ execute: async ({ id }) => {\n await ${call.replace("KEY", key)};${mark}\n} });`;
      it(name, () => {
        assertReports(RULE, sample("crypto.randomUUID()", " // <- random"));
        assertReports(RULE, sample("`k-${id}`", ""));
      });
    }
  });

  describe("follows the value", () =>
    itReports(RULE, {
      "through variables and options built up in steps": `
        export async function pay(body) {
          const id = crypto.randomUUID(); // <- random
          const headers = {};
          headers["Idempotency-Key"] = id;
          const options = { method: "POST", body, headers: { ...headers, accept: "*" } };
          await fetch(url, options);
        }`,
      "into Headers.set under a constant name": `
        const NAME = "Idempotency-Key";
        export async function pay(body) {
          const headers = new Headers();
          headers.set(NAME, crypto.randomUUID()); // <- random
          await fetch(url, { method: "POST", body, headers });
        }`,
      "out of a helper, to its call": `
        ${STRIPE}
        const newKey = (prefix) => \`\${prefix}-\${crypto.randomUUID()}\`;
        export async function pay(params) {
          await stripe.charges.create(params, { idempotencyKey: newKey("pay") }); // <- random
        }`,
      "into a shared request function, once": `
        ${STRIPE}
        async function request(method, path) {
          return fetch(path, { method, headers: { idempotency: crypto.randomUUID() } }); // <- random
        }
        tool({ execute: () => request("POST", "/a") });
        tool({ execute: () => request("POST", "/b") });`,
      "under another name, into another file": {
        "main.ts": `
          import { post } from "./transport.js";
          export async function flush(events) {
            await post({ batchId: crypto.randomUUID(), events }); // <- random
          }`,
        "transport.ts": `export const post = (batch) => fetch(url, { method: "POST", headers: { "Idempotency-Key": batch.batchId } });`,
      },
      "but leaves a helper's own fault to its file": {
        "main.ts": `import { tool } from "ai"; import { pay } from "./pay.js"; tool({ execute: (input) => pay(input) });`,
        "pay.ts": `export const pay = (body) => fetch(url, { method: "POST", body, headers: { "Idempotency-Key": crypto.randomUUID() } });`,
      },
      "as a parameter's default": `
        ${STRIPE}
        export async function pay(params, key = crypto.randomUUID()) { // <- fallback
          await stripe.charges.create(params, { idempotencyKey: key });
        }`,
      "as a default that is filled in later": `
        ${STRIPE}
        export async function pay(params, key) {
          if (!key) key = crypto.randomUUID(); // <- fallback
          await stripe.charges.create(params, { idempotencyKey: key });
        }`,
      "from a model that is told to make it up": `
        import { z } from "zod"; ${STRIPE}
        const told = z.object({ key: z.string().describe("Generate a fresh UUID for every call.") });
        const advised = z.object({ key: z.string().describe("Use a new key per order, and the same one when you retry.") });
        tool({ inputSchema: told, execute: (input) => stripe.charges.create({}, { idempotencyKey: input.key }) }); // <- model
        tool({ inputSchema: advised, execute: (input) => stripe.charges.create({}, { idempotencyKey: input.key }) });`,
    }));

  describe("judges by what runs again", () =>
    itReports(RULE, {
      "a key made outside a retry callback is stable, and one made inside is not": `
        import pRetry from "p-retry"; ${STRIPE}
        export async function outside(params) {
          const idempotencyKey = crypto.randomUUID();
          await pRetry(() => stripe.charges.create(params, { idempotencyKey }));
        }
        export async function inside(params) {
          await pRetry(() => stripe.charges.create(params, { idempotencyKey: crypto.randomUUID() })); // <- random
          await pRetry((n) => stripe.charges.create(params, { idempotencyKey: \`\${params.id}-\${n}\` })); // <- attempt
        }`,
      "a key made before a retry loop is stable, unless it holds the attempt": `
        ${STRIPE}
        export async function pay(params) {
          const key = crypto.randomUUID();
          for (let attempt = 0; attempt < 3; attempt++) {
            await stripe.charges.create(params, { idempotencyKey: key });
            await stripe.refunds.create(params, { idempotencyKey: params.id + attempt }); // <- attempt
          }
        }`,
      "the same holds for a client that is not known": `
        export async function start(model) {
          const options = { headers: { "idempotency-key": crypto.randomUUID() } };
          await retry(() => model.start(options));
        }`,
      "a function that retries by calling itself keeps its key": `
        ${STRIPE}
        export async function pay(params, key = crypto.randomUUID()) {
          try { return await stripe.charges.create(params, { idempotencyKey: key }); } catch { return pay(params, key); }
        }`,
      "a tool repeats as a whole, whatever retries it holds": {
        "main.ts": `
          import { tool } from "ai"; import { pay } from "./pay.js";
          tool({ execute: (input) => pay(input) }); // <- random`,
        "pay.ts": `
          import pRetry from "p-retry"; ${STRIPE}
          export async function pay(params) {
            const idempotencyKey = crypto.randomUUID();
            await pRetry(() => stripe.charges.create(params, { idempotencyKey }));
          }`,
      },
      "a finished step keeps its value, and code outside steps does not": `
        import { Inngest } from "inngest"; ${STRIPE}
        new Inngest({}).createFunction({ id: "f" }, {}, async ({ step, attempt }) => {
          const kept = await step.run("key", () => crypto.randomUUID());
          const lost = crypto.randomUUID(); // <- random
          await step.run("a", () => stripe.charges.create({}, { idempotencyKey: kept }));
          await step.run("b", () => stripe.charges.create({}, { idempotencyKey: lost }));
          await step.run("c", () => stripe.charges.create({}, { idempotencyKey: \`c\${attempt}\` })); // <- attempt
        });`,
      "a job's data is stable, and its attempt is not": `
        import { Worker } from "bullmq"; ${STRIPE}
        new Worker("q", async (job) => {
          await stripe.charges.create({}, { idempotencyKey: job.data.key });
          await stripe.charges.create({}, { idempotencyKey: \`\${job.id}-\${job.attemptsMade}\` }); // <- attempt
        });`,
      "a key that is minted once and stored with the job is stable": `
        import { Worker } from "bullmq"; ${STRIPE}
        new Worker("q", async (job) => {
          const key = job.data.key ?? crypto.randomUUID();
          await job.updateData({ ...job.data, key });
          await stripe.charges.create({}, { idempotencyKey: key });
        });`,
      "a key that an object keeps is stable": `
        ${STRIPE}
        export class Checkout {
          key = crypto.randomUUID();
          async pay() { await stripe.charges.create({}, { idempotencyKey: this.key }); }
          async payLazily() { this.lazy ??= crypto.randomUUID(); await stripe.charges.create({}, { idempotencyKey: this.lazy }); }
        }`,
      "Temporal replays a workflow's clock, but not an activity's attempt": `
        import { uuid4 } from "@temporalio/workflow"; import { activityInfo } from "@temporalio/activity"; ${STRIPE}
        export async function run() {
          await stripe.charges.create({}, { idempotencyKey: uuid4() + Date.now() + Math.random() });
          await stripe.charges.create({}, { idempotencyKey: \`a\${activityInfo().attempt}\` }); // <- attempt
        }`,
      "a random job id is a mere name where nothing repeats": `
        import { Queue } from "bullmq";
        export const reprocess = (id) => new Queue("q").add("n", { id }, { jobId: \`\${id}_\${Date.now()}\` });`,
      "request ids, nonces, row ids and reads are no keys": `
        ${STRIPE}
        tool({ execute: async () => {
          const headers = { "X-Request-Id": crypto.randomUUID(), nonce: Date.now(), "X-Correlation-Id": crypto.randomUUID() };
          await fetch(url, { method: "POST", headers, body: JSON.stringify({ id: crypto.randomUUID() }) });
          await fetch(url, { headers: { "Idempotency-Key": crypto.randomUUID() } });
          await channel.send({ content: "x", nonce: crypto.randomUUID() });
          await db.insert(payments).values({ idempotencyKey: crypto.randomUUID() });
        } });`,
      "an MCP tool with no schema gets its context first": `
        ${STRIPE}
        server.registerTool("a", { description: "" }, (extra) => stripe.charges.create({}, { idempotencyKey: extra.requestId })); // <- callId
        server.registerTool("b", { inputSchema: { requestId } }, (input) => stripe.charges.create({}, { idempotencyKey: input.requestId }));`,
    }));

  it("gives the chain from the tool to the request", () => {
    const [finding] = findings(
      RULE,
      `
      import { tool } from "ai";
      const newKey = () => crypto.randomUUID();
      const send = (key) => fetch("/pay", { method: "POST", headers: { "Idempotency-Key": key } });
      export const pay = tool({ execute: async () => {
        const key = newKey();
        await send(key);
      } });`,
    );
    assert.equal(lineOf(finding.place), 5);
    assert.deepEqual(finding.data, { source: "`crypto.randomUUID()`", effect: "`POST /pay`" });
    assert.deepEqual(finding.related.map(lineOf), [4, 2, 3, 6, 3]);
  });

  describe("keys that are made out of sight", () =>
    itReports(RULE, {
      "a default in the schema": `${STRIPE} import { z } from "zod";
tool({ inputSchema: z.object({ key: z.string().default(() => crypto.randomUUID()) }), execute: ({ key }) =>
  stripe.refunds.create({}, { idempotencyKey: key }) }); // <- default`,
      "but not a fixed default": `${STRIPE} import { z } from "zod";
tool({ inputSchema: z.object({ key: z.string().default(() => "k") }), execute: ({ key }) =>
  stripe.refunds.create({}, { idempotencyKey: key }) });`,
      "a counter of calls": withKey("`refund-${sent++}`", "let sent = 0;").replace("MARK", " // <- attempt"),
      "a description in the list of a server's tools": `${STRIPE}
const tools = [{ name: "refund", inputSchema: { type: "object", properties: { key: { description: "A unique UUID for this request" } } } }];
server.setRequestHandler(CallToolRequestSchema, ({ params }) =>
  stripe.refunds.create({}, { idempotencyKey: params.arguments.key })); // <- model`,
      "the id of a call in a loop of one's own": `${STRIPE} import OpenAI from "openai";
export async function turn(messages) {
  const { choices } = await new OpenAI().chat.completions.create({ messages });
  for (const call of choices[0].message.tool_calls)
    await stripe.refunds.create({}, { idempotencyKey: call.id }); // <- callId
}`,
      "but not a click in a component": {
        "pay.tsx": `"use client";
export const onClick = () => fetch("/pay", { method: "POST", headers: { "Idempotency-Key": crypto.randomUUID() } });`,
      },
      "a getter": `export class Api {
  get headers() { return { "Idempotency-Key": crypto.randomUUID() }; } // <- random
  order() { return fetch("/orders", { method: "POST", headers: this.headers }); }
}`,
      "but not the id of a new event that a helper queues": `import { tasks } from "@trigger.dev/sdk";
const queue = (event) => tasks.trigger("deliver", event, { idempotencyKey: event.id });
export const announce = () => queue({ id: crypto.randomUUID() });`,
    }));
});

describe("no-random-idempotency-key is also silent on", () =>
  itReports("no-random-idempotency-key", {
    "a helper that gives each job a name of its own": inTool(
      'import { Queue } from "bullmq"; const add = (id) => new Queue("q").add("n", {}, { jobId: `${id}-${Date.now()}` });',
      "await add(id);",
    ),
    "a caller of a helper that asks a queue for a run of its own": inTool(
      'import { tasks } from "@trigger.dev/sdk"; const add = (id) => tasks.trigger("t", {}, { idempotencyKey: `${id}-${Date.now()}` });',
      "await add(id);",
    ),
    "a time that asks a queue for a run of its own": inFunction(
      `import { tasks } from "@trigger.dev/sdk";`,
      'await tasks.trigger("t", {}, { idempotencyKey: `${id}-${Date.now()}` });',
    ),
    "a key that is made before a loop which sends until it is done": inFunction(
      STRIPE,
      "const idempotencyKey = crypto.randomUUID(); while (!(await stripe.charges.create({}, { idempotencyKey })).paid) await sleep(1);",
    ),
  }));

describe("a random key in a helper of another file, which is at fault only for this caller", () => {
  const calling = (helper) => ({
    "main.ts": `import { tool } from "ai"; import Stripe from "stripe"; import { pay } from "./pay.ts";
      const stripe = new Stripe("k"); tool({ execute: ({ id }) => pay(stripe, id) });`,
    "pay.ts": helper,
  });
  const sending = (key) => `c.transfers.create({ destination: id }, { idempotencyKey: ${key} })`;
  const KEY = "pay(stripe, id, intentKey(";

  it("gives way to the caller's key, and stays for the others", () => {
    const { text, others } = fixed(calling(`export const pay = (c, id) => ${sending("crypto.randomUUID()")};`), {
      rule: RULE,
    });
    assertHolds(text, KEY);
    assertHolds(others["pay.ts"], "idempotencyKey: idempotencyKey ?? crypto.randomUUID()");
  });

  it("is not reached once the caller fills the helper's own parameter", () => {
    const { text, others } = fixed(
      calling(`export const pay = (c, id, key?) => ${sending("key ?? crypto.randomUUID()")};`),
      { rule: RULE },
    );
    assertHolds(text, KEY);
    assert.deepEqual(others, {});
  });

  it("stays where the helper has another use for it", () => {
    const helper = `export function pay(c, id) { const key = crypto.randomUUID(); announce(key); return ${sending("key")}; }`;
    assert.match(assertNoFix(RULE, calling(helper)), /also passed on/);
  });
});
