import assert from "node:assert/strict";
import { CHARGE, inFunction, inJob, inTool, MAIL, POST, RESEND, SLACK, STRIPE, JOB_SCOPE } from "./effects.ts";
import { assertHolds, assertNoFix, assertReports, findings, fixed, itReports, lineOf } from "./samples.ts";

const RULE = "require-idempotency-key";
const REQUEST = `
async function request(method: string, path: string, body?: object) {
  const headers = { Accept: "application/json" };
  const res = await fetch((process.env.BASE ?? "https://api.mercadopago.com") + path, { method, headers, body: JSON.stringify(body) });
  if (!res.ok) throw new Error("refused");
}`;

describe(RULE, () => {
  describe("reports an effect with an empty slot in", () =>
    itReports(RULE, {
      "a tool": inTool(STRIPE, `await ${CHARGE}; // <- missing`),
      "a job": inJob(RESEND, `await ${MAIL}; // <- missing`),
      "a step of a plain function": inFunction(STRIPE, `await step.run("pay", () => ${CHARGE}); // <- missing`),
      "a retry callback": inFunction(
        `import pRetry from "p-retry"; ${STRIPE}`,
        `await pRetry(() => ${CHARGE}); // <- missing`,
      ),
      "a retry loop": inFunction(
        STRIPE,
        `for (let i = 0; i < 3; i++) try { return await ${CHARGE}; } catch {} // <- missing`,
      ),
      "a webhook": `import express from "express"; ${RESEND}\nexpress().post("/webhook", async ({ body: { id, cents } }) => { await ${MAIL}; }); // <- missing`,
      "a pg-boss job": `import PgBoss from "pg-boss"; ${STRIPE}\nnew PgBoss("").work("pay", async ([{ data: { id, cents } }]) => { await ${CHARGE}; }); // <- missing`,
      "a Graphile task": `import type { JobHelpers } from "graphile-worker"; ${STRIPE}\nexport default async ({ id, cents }, helpers: JobHelpers) => { await ${CHARGE}; }; // <- missing`,
      "a Hatchet task": `import { hatchet } from "./client"; ${STRIPE}\nhatchet.task({ name: "pay", retries: 3, fn: async ({ id, cents }) => { await ${CHARGE}; } }); // <- missing`,
      "an SQS consumer": `import type { SQSEvent } from "aws-lambda"; ${STRIPE}\nexport const handler = async (event: SQSEvent) => { await ${CHARGE}; }; // <- missing`,
      "a Vercel step": inFunction(STRIPE, `"use step";\nawait ${CHARGE}; // <- missing`),
      "an Upstash step": `import { serve } from "@upstash/workflow/nextjs"; ${STRIPE}\nserve(async (context) => { await context.run("pay", () => ${CHARGE}); }); // <- missing`,
      CommonJS: {
        "main.cjs": `const { Worker } = require("bullmq"); const stripe = require("stripe")("k");\nnew Worker("q", async ({ data: { id, cents } }) => { await ${CHARGE}; }); // <- missing`,
      },
    }));

  describe("reports", () =>
    itReports(RULE, {
      "a helper once, however many tools call it": inTool(
        `${STRIPE}\nconst pay = (id, cents) => ${CHARGE}; // <- missing\n`,
        `await pay(id, 1); await pay(id, cents);`,
      ),
      "a helper of another file at its call": {
        "main.ts": inTool(`import { pay } from "./pay.ts";`, `await pay(id, cents); // <- missing`),
        "pay.ts": `${STRIPE} export const pay = (id, cents) => ${CHARGE};`,
      },
      "a caller that leaves out a helper's key": inTool(
        `${STRIPE} const pay = (amount, idempotencyKey) => stripe.charges.create({ amount }, { idempotencyKey });`.replace(
          /;$/,
          "; // <- missing\n",
        ),
        `await pay(cents);`,
      ),
      "undefined in a positional slot": inTool(
        "",
        `await xero.accountingApi.createPayment(id, { amount: cents }, undefined, headers); // <- missing`,
      ),
      "a full refund, whose repeat fails": inTool(STRIPE, `await stripe.refunds.create({ charge: id }); // <- refused`),
      "a catalogued host, where the path is given": inTool(
        REQUEST,
        `await request("GET", "/v1/payments");\nawait request("POST", "/v1/payments", { cents }); // <- missing`,
      ),
      "a host in a client's set-up": inTool(
        `import axios from "axios"; const api = axios.create({ baseURL: "https://api.stripe.com/v1" });`,
        `await api.post("/refunds", { charge: id, amount: cents }); // <- missing`,
      ),
      "a configured host": {
        "main.ts": inTool("", `await fetch("https://pay.internal/x", { method: "POST", body: id }); // <- missing`),
        "surefoot.config.json": JSON.stringify({ keyHeaders: { "pay.internal": "Request-Key" } }),
      },
      "money behind a look at the record": inTool(
        STRIPE,
        `const charge = await stripe.charges.retrieve(id);\nif (charge.refunded) return;\nawait ${CHARGE}; // <- missing`,
      ),
    }));

  it("takes no request in a catch for a tool's effect, even in strict", () => {
    const order = `await fetch("/orders", { method: "POST" });`;
    assertReports(
      RULE,
      inTool("", `try { ${order} } // <- noSlot\ncatch { ${order.replace("/o", "/test/o")} }`),
      "strict",
    );
  });

  describe("is silent on", () =>
    itReports(RULE, {
      "a mail in a function that nothing repeats": inFunction(RESEND, `await ${MAIL};`),
      "a loop over items": inFunction(RESEND, `for (const id of ids) try { await ${MAIL}; } catch {}`),
      "a key": inTool(
        STRIPE,
        `await stripe.charges.create({ amount: cents }, id ? { idempotencyKey: id } : undefined);`,
      ),
      "options that cannot be seen into": inTool(
        `import { options } from "lib"; ${STRIPE}`,
        `await stripe.charges.create({ amount: cents }, options(id));`,
      ),
      "a guard": inTool(STRIPE, `await guardEffect({ action: "a", params: id }, () => ${CHARGE});`),
      "a configured guard": {
        "main.ts": inTool(STRIPE, `await ledger(id, () => ${CHARGE});`),
        "surefoot.config.json": JSON.stringify({ guards: [{ call: "ledger", against: "repeats" }] }),
      },
      "a claim": inJob(
        RESEND,
        `const { count } = await prisma.mail.updateMany({ where: { id, sent: false }, data: { sent: true } });\nif (count === 0) return;\nawait ${MAIL};`,
      ),
      "a claim in a ledger": inJob(
        STRIPE,
        `const entry = await enter(id);\nif (!entry.appended) return;\nawait ${CHARGE};`,
      ),
      "find or create": inTool(
        STRIPE,
        `const found = await stripe.customers.list({ email: id });\nif (found.data.length > 0) return;\nawait stripe.customers.create({ email: id });`,
      ),
      "an update, a capture and a session": inTool(
        STRIPE,
        `await stripe.customers.update(id, {}); await stripe.paymentIntents.capture(id); await stripe.billingPortal.sessions.create({ customer: id });`,
      ),
      "a task with retries off": `import { task } from "@trigger.dev/sdk"; ${STRIPE} task({ id: "t", retry: { maxAttempts: 1 }, run: async ({ id, cents }) => ${CHARGE} });`,
      "a payout of the whole balance": inJob(
        STRIPE,
        `const { available } = await stripe.balance.retrieve(); await stripe.payouts.create({ amount: available[0].amount });`,
      ),
      "a timer": `import cron from "node-cron"; ${RESEND} cron.schedule("0 9 * * *", async () => ${MAIL});`,
      "a host that is not known to take a key": inTool(
        "",
        `await fetch("https://shop.test/labels", { method: "POST", body: id });`,
      ),
      "a queue": inJob(
        `import { Queue } from "bullmq"; const queue = new Queue("q");`,
        `await queue.add("next", { id });`,
      ),
    }));

  describe("in strict, also reports", () =>
    itReports(
      RULE,
      {
        "an API with no slot": inTool(SLACK, `await ${POST}; // <- noSlot`),
        "a queue": inJob(
          `import { Queue } from "bullmq"; const queue = new Queue("q");`,
          `await queue.add("next", { id }); // <- missing`,
        ),
        "a POST that adds something, and none that asks": inTool(
          "",
          `await fetch(base + "/v1/paymentMethods", { method: "POST" });\nawait fetch(base + "/tickets", { method: "POST" }); // <- noSlot`,
        ),
      },
      "strict",
    ));

  const services = {
    Postmark: [`import { ServerClient } from "postmark";`, `new ServerClient("k").sendEmail({ To: id })`],
    Mailgun: [`import Mailgun from "mailgun.js";`, `new Mailgun(FormData).client({}).messages.create("d", { to: id })`],
    SES: [
      `import { SESClient, SendEmailCommand } from "@aws-sdk/client-ses";`,
      `new SESClient().send(new SendEmailCommand({ id }))`,
    ],
    "SQS, on a standard queue": [
      `import { SQS } from "@aws-sdk/client-sqs";`,
      `new SQS().sendMessage({ MessageBody: id })`,
    ],
    Notion: [`import { Client } from "@notionhq/client";`, `new Client().pages.create({ parent: id })`],
    Jira: [`import { Version3Client } from "jira.js";`, `new Version3Client({}).issues.createIssue({ id })`],
    X: [`import { TwitterApi } from "twitter-api-v2";`, `new TwitterApi("k").v2.tweet(id)`],
  };
  for (const [name, [head, call]] of Object.entries(services))
    it(`knows that ${name} has no slot`, () =>
      assertReports(RULE, inTool(head, `await ${call}; // <- noSlot`), "strict"));

  const named = {
    "pg-boss": [`import PgBoss from "pg-boss";`, `new PgBoss("").send("q", { id }, {})`, "singletonKey"],
    "Graphile Worker": [
      `import { makeWorkerUtils } from "graphile-worker";`,
      `(await makeWorkerUtils({})).addJob("t", { id }, {})`,
      "jobKey",
    ],
    Bull: [`import Bull from "bull";`, `new Bull("q").add({ id }, {})`, "jobId"],
    Linear: [`import { LinearClient } from "@linear/sdk";`, `new LinearClient({}).createIssue({})`, "id"],
  };
  for (const [name, [head, call, slot]] of Object.entries(named)) {
    it(`knows where ${name} takes a name for the work`, () => {
      assertReports(RULE, inTool(head, `await ${call}; // <- missing`), "strict");
      assertReports(RULE, inTool(head, `await ${call.replace(/\{\}\)$/, `{ ${slot}: id })`)};`), "strict");
    });
  }

  it("leaves a send that is marked afterwards to the rule about races", () => {
    const sample = inJob(
      RESEND,
      `const mail = await prisma.mail.findUnique({ where: { id } }); if (mail.sentAt) return;
    const { error } = await ${MAIL}; if (error) throw error; await prisma.mail.update({ where: { id }, data: { sentAt: new Date() } });`,
    );
    assert.deepEqual([findings(RULE, sample).length, findings("no-check-then-act", sample).length], [0, 1]);
  });

  it("names the slot, and leads from the handler to the effect", () => {
    const [{ data, related }] = findings(
      RULE,
      inTool(`${STRIPE}\nconst pay = (id, cents) => ${CHARGE};`, `await pay(id, cents);`),
    );
    assert.deepEqual(data, {
      effect: "`charges.create`",
      harm: "the money moves twice",
      repeat: "the tool `act` is called again after a timeout or a lost answer",
      slot: "`idempotencyKey` in argument 2",
    });
    assert.deepEqual(related.map(lineOf), [3, 4]);
  });

  describe("its fix", () => {
    const fix = (sample, preset) => fixed(sample, { rule: RULE, preset });

    const inWorker = (head, body) =>
      `import { Worker } from "bullmq"; ${head} new Worker("q", async (job) => { const { id, cents } = job.data; ${body} });`;

    it("is safe for a mail that a job sends once, from its own data", () => {
      const job = fix(inWorker(RESEND, `await ${MAIL};`));
      assertHolds(job.text, `{ idempotencyKey: intentKey("q: emails.send", { id, cents }, { ${JOB_SCOPE} }) }`);
      assert.equal(job.applied[0].unsafe, undefined);
    });

    const risks = {
      "a tool has no scope": [inTool(RESEND, `await ${MAIL};`), /MissingScopeError.*withIntentScope\(/],
      "a provider may keep an error": [inWorker(STRIPE, `await ${CHARGE};`), /first try's error/],
      "only a type shows the job": [inJob(RESEND, `await ${MAIL};`), /calls this function twice/],
      "a value is read again": [
        inWorker(RESEND, `await resend.emails.send({ to: id, text: await report(id) });`),
        /may differ on a retry/,
      ],
      "a value that is read again picks the text": [
        inWorker(
          RESEND,
          `let text = "Paid"; if (await isLate(id)) text = "Late"; await resend.emails.send({ to: id, text });`,
        ),
        /may differ on a retry/,
      ],
      "a variable of the file is sent": [
        inWorker(`${RESEND} let sent = 0;`, `await resend.emails.send({ to: id, text: \`No. \${++sent}\` });`),
        /may differ on a retry/,
      ],
    };
    for (const [why, [sample, said]] of Object.entries(risks))
      it(`is unsafe where ${why}`, () => assert.match(fix(sample).applied[0].unsafe, said));

    it("keys the items of a list that is read again by their own ids, or not at all", () => {
      const paying = (customer) =>
        inWorker(STRIPE, `for (const row of await unpaid(id)) await stripe.charges.create({ customer: ${customer} });`);
      assertHolds(fix(paying("row.id")).text, "for (const row of await unpaid(id))", `"row.id": row.id`);
      assertNoFix(RULE, paying("row.customerId"));
    });

    it("gives two effects of one helper two keys", () =>
      assertHolds(
        fix(
          inWorker(
            `${STRIPE} async function pay(id, cents) { await ${CHARGE}; await ${CHARGE}; }`,
            "await pay(id, cents);",
          ),
        ).text,
        `"q: charges.create", `,
        `"q: charges.create #2", `,
      ));

    it("gives no parameter to a helper that is also a callback", () =>
      assertNoFix(
        RULE,
        inWorker(
          `${STRIPE} const pay = (id) => stripe.charges.create({ customer: id }); export const all = (ids) => ids.map(pay);`,
          "await pay(id);",
        ),
      ));

    it("is not offered in a job that is run again on purpose", () => {
      assertNoFix(RULE, inWorker(RESEND, `await ${MAIL}; await job.moveToDelayed(Date.now() + 1000);`));
      assertNoFix(
        RULE,
        `${inJob(RESEND, `await ${MAIL};`)} export const twice = async (job) => { await work(job); await work(job); };`,
      );
    });

    it("copies options that other calls share", () => {
      const { text } = fix(
        inJob(
          `${STRIPE} const options = { stripeAccount: "a" };`,
          `await stripe.charges.create({ amount: cents }, options);`,
        ),
      );
      assertHolds(text, `{ ...options, idempotencyKey: intentKey(`, `const options = { stripeAccount: "a" };`);
    });

    it("gives a shared request function one parameter, and each caller its own key", () => {
      const { text } = fix(
        inJob(
          REQUEST,
          `await request("POST", "/v1/payments", { cents });\nawait request("POST", \`/v1/payments/\${id}/refunds\`);`,
        ),
      );
      assertHolds(
        text,
        `body?: object, idempotencyKey?: string)`,
        `headers: { ...headers, ...(idempotencyKey ? { "X-Idempotency-Key": idempotencyKey } : {}) }`,
        `{ cents }, intentKey("work: POST /v1/payments", `,
        `refunds\`, undefined, intentKey("work: POST /v1/payments/*/refunds", `,
      );
    });

    it("hands each effect its key through several calls below a tool", () => {
      const dispatch = (call) =>
        inTool(
          `${STRIPE} const route = (id, cents) => ${call};
          const byKind = (kind, id, cents) => { if (kind) return stripe.refunds.create({ charge: id, amount: cents }); return stripe.payouts.create({ amount: cents }); };`,
          `const made = await route(id, cents); return made.describe();`,
        );
      const { text, applied } = fixed(dispatch("byKind(kindOf(id), id, cents)"), { rule: RULE });
      assertHolds(
        text,
        `route(id, cents, intentKey("act: refunds.create", { id, cents }), intentKey("act: payouts.create",`,
        "{ idempotencyKey: payoutsCreateKey }",
      );
      assert.match(applied[0].unsafe, /Two identical requests in one scope count as one/);
      assertNoFix(RULE, dispatch("Promise.all(kinds.map((kind) => byKind(kind, id, cents)))"));
    });

    it("lets a deep helper make the key, if one on the way can take no parameter", () => {
      const helpers = `${STRIPE} const route: Route = (id, cents) => pay(id, cents); const pay = (id, cents) => ${CHARGE};`;
      const { text } = fixed(inTool(helpers, `return (await route(id, cents)).describe();`), { rule: RULE });
      assertHolds(text, `intentKey("pay: charges.create", { id, cents })`);
    });

    it("fills the option that a helper of another file has", () => {
      const { text } = fix({
        "main.ts": inJob(`import { mail } from "./mail.ts";`, `await mail({ to: id });`),
        "mail.ts": `${RESEND} export const mail = ({ to, key }) => resend.emails.send({ to }, { idempotencyKey: key });`,
      });
      assertHolds(text, `mail({ to: id, key: intentKey("work: emails.send", { id }, { ${JOB_SCOPE} }) })`);
    });

    describe("in another file", () => {
      const WORKER = `\nimport { Worker } from "bullmq"; new Worker("pay", work);`;
      const paying = (helper, call = "pay(id, cents)", name = "pay.ts") => ({
        [name.replace("pay", "main")]:
          inJob(`import { pay } from "./${name}";`, `await ${call};`).replace(
            name.endsWith(".js") ? /import type.*?;|: Job<.*>/g : "",
            "",
          ) + (name.endsWith(".js") ? WORKER : ""),
        [name]: `${STRIPE} ${helper}`,
      });
      const PAY = `export async function pay(id, cents) { await ${CHARGE}; }`;

      it("hands the key down to the helper, in TypeScript and in JavaScript", () => {
        for (const [name, parameter] of [
          ["pay.ts", "idempotencyKey?: string"],
          ["pay.js", "idempotencyKey"],
        ]) {
          const { text, others } = fix(paying(PAY, undefined, name));
          assertHolds(text, "pay(id, cents, intentKey(", `charges.create", { id, cents }, { ${JOB_SCOPE} }))`);
          assertHolds(others[name], `pay(id, cents, ${parameter})`, "}, { idempotencyKey })");
        }
      });

      it("hands it to a method", () => {
        const method = `async charge(id, cents) { await ${CHARGE}; }`;
        for (const helper of [
          `export const pay = { ${method} };`,
          `class Pay { ${method} } export const pay: Pay = new Pay();`,
        ])
          assertHolds(
            fix(paying(helper, "pay.charge(id, cents)")).others["pay.ts"],
            "charge(id, cents, idempotencyKey?: string)",
          );
      });

      it("says why, where a new parameter would not do", () => {
        const refusal = (...sample) => assertNoFix(RULE, paying(...sample));
        const method = `async charge(id, cents) { await ${CHARGE}; }`;
        for (const value of [`{ ${method} }`, `new (class Live { ${method} })()`])
          assert.match(
            refusal(`export const pay: Payments = ${value};`, "pay.charge(id, cents)"),
            /type is declared elsewhere/,
          );
        assert.match(
          refusal(`export function pay(id: string, cents: number): Promise<void>; ${PAY}`),
          /type is declared elsewhere/,
        );
        assert.match(
          refusal(`export async function pay(id, cents) { for (const _ of globalThis.parts) await ${CHARGE}; }`),
          /Two turns/,
        );
        const mapping = { ...paying(PAY), "all.ts": `import { pay } from "./pay.ts"; ids.map(pay);` };
        assert.match(assertNoFix(RULE, mapping), /used as a callback/);
      });
    });

    it("says which errors prove nothing was applied, unless the client retries by itself", () => {
      const twilio = inJob(`import twilio from "twilio";`, `await twilio().messages.create({ to: id });`);
      assertHolds(fix(twilio, "strict").text, "notApplied: isRefusal");
      assert.doesNotMatch(fix(inJob(SLACK, `await ${POST};`), "strict").text, /notApplied/);
    });

    it("offers a guard on the ids where the model may reword its text", () => {
      const sample = inTool(STRIPE, `await stripe.charges.create({ amount: cents, description: note });`).replace(
        "({ id, cents })",
        "({ id, cents, note })",
      );
      assertHolds(
        fixed(sample, { rule: RULE, choice: 1 }).text,
        `params: { cents, id }, keyed: { forMs: 86400000 } }, (key) =>`,
        `{ idempotencyKey: key }`,
      );
    });

    it("guards a mail whose text a model writes anew on each try", () => {
      const body = `const { text } = await generateText({ prompt: id }); await resend.emails.send({ to: id, text });`;
      assertHolds(
        fix(inJob(`import { generateText } from "ai"; ${RESEND}`, body)).text,
        `params: { id }, ${JOB_SCOPE}, keyed: { forMs: 86400000 }, notApplied: isRefusal }, (key) =>`,
      );
    });

    it("does not guard a call whose result must stay alive", () => {
      const body = `const made = await new LinearClient({}).createIssue({ title: id }); return await made.issue;`;
      assertNoFix(RULE, inJob(`import { LinearClient } from "@linear/sdk";`, body), "strict");
    });

    it("takes a Vercel step's id for the scope", () =>
      assertHolds(
        fix(inFunction(`import { FatalError } from "workflow"; ${STRIPE}`, `"use step"; await ${CHARGE};`)).text,
        "{ scope: getStepMetadata().stepId }",
      ));

    it("never hashes a React element", () => {
      const mail = (body) => fix(inJob(`import { Welcome } from "emails"; ${RESEND}`, body)).text;
      assertHolds(
        mail(`const mail = { to: id, react: Welcome({ cents }) }; await resend.emails.send(mail);`),
        `emails.send", { id, cents }`,
      );
      assertHolds(
        mail(`const page = Welcome({ cents }); await resend.emails.send({ to: id, react: page });`),
        `emails.send", { id, cents }`,
      );
    });

    it("is not offered where every request would get the same key", () =>
      assertNoFix(
        RULE,
        `import pRetry from "p-retry"; ${STRIPE} export const open = async () => pRetry(() => stripe.customers.create({}));`,
      ));
  });

  describe("handlers that no call registers", () =>
    itReports(RULE, {
      ...Object.fromEntries(
        Object.entries({
          "a Lambda by its type": `import type { SQSHandler } from "aws-lambda"; export const handler: SQSHandler = async (event) => { WORK\n};`,
          "a Lambda by its records": `exports.handler = async (event) => { for (const { id } of event.Records) WORK\n};`,
          "a Cloudflare queue": `export default { async queue(batch) { for (const { id } of batch.messages) WORK\n} };`,
          "a signed webhook": `export async function POST(request) { stripe.webhooks.constructEvent(request); WORK\n}`,
          "a mounted webhook": `app.post("/github", async (request) => { check(request.get("x-hub-signature")); WORK\n});`,
          "an activity": `import { heartbeat } from "@temporalio/activity"; export async function pay(id) { WORK\n}`,
          "a factory of activities": `import "@temporalio/common"; export const makeActivities = () => ({ async pay(id) { WORK\n} });`,
          "a worker's activities": `import { Worker } from "@temporalio/worker"; async function pay(id) { WORK\n} Worker.create({ activities: { pay } });`,
          "a table of tools": `const tools = { async pay({ id }) { WORK\n} };
export const run = (reply) => reply.tool_calls.map((call) => tools[call.function.name](call.input));`,
          "a branch in an agent's loop": `export async function turn(reply) { for (const call of reply.tool_calls) if (call.function.name === "pay") WORK\n}`,
          "a chain of ifs on a tool's name": `export async function runTool(name, { id }) { if (name === "pay") WORK\n}`,
        }).map(([title, code]) => [title, `${STRIPE} ${code.replace("WORK", `await ${CHARGE}; // <- missing`)}`]),
      ),
      "but not after a row that can be inserted only once": inJob(
        RESEND,
        `try { await mark(id); } catch (error) { if (error.code === "P2002") return; throw error; }\nawait ${MAIL};`,
      ),
      "nor after a look and a record": inJob(
        `${RESEND} import { PrismaClient } from "@prisma/client"; const db = new PrismaClient();`,
        `const existing = await db.task.findFirst({ where: { id } }); if (existing) return;\nawait db.task.create({ data: { id } }); await ${MAIL};`,
      ),
      "but after a look alone": inJob(
        `${RESEND} import { PrismaClient } from "@prisma/client"; const db = new PrismaClient();`,
        `const existing = await db.task.findFirst({ where: { id } }); if (existing) return;\nawait ${MAIL}; // <- missing`,
      ),
      "but not a route that a person calls": `${RESEND} export async function POST({ id, cents }) { await ${MAIL}; }`,
      "nor the rest of an agent's loop": `${RESEND} export async function turn(reply) { run(reply.tool_calls); await ${MAIL}; }`,
      "once for two ways to one place in another file": {
        "main.ts": inJob(`import { warn, close } from "./notices";`, `await warn(id); // <- missing\nawait close(id);`),
        "notices.ts": `${RESEND} const send = (id, cents) => ${MAIL}; const tell = (id) => send(id, 1);
export const warn = (id) => tell(id), close = (id) => tell(id);`,
      },
    }));
});
