import assert from "node:assert/strict";
import { inFunction, inJob, RESEND, STRIPE } from "./effects.ts";
import { assertHolds, assertNoFix, findings, fixed, itReports } from "./samples.ts";

const RULE = "no-incomplete-idempotency-key";
const HASH = `import { createHash } from "node:crypto"; const hash = (...parts) => createHash("sha256").update(parts.join()).digest("hex");`;
const call = (method, params, key, mark = "") =>
  `${STRIPE} ${HASH}
export async function act(input, order, customerId, orderId, lineId, purchaseId, cents) {
  await stripe.${method}.create(${params}, { idempotencyKey: ${key} });${mark && ` // <- ${mark}`}
}`;
const CHARGE = "{ customer: customerId, amount: cents }";

const inviting = (handler, mark) => `import { tool } from "ai"; import { Worker } from "bullmq"; ${RESEND}
${handler.replace("invite", `(({ teamId, email }) => resend.emails.send({ to: email }, { idempotencyKey: teamId }))`)}; ${mark}`;

const queueing = (body) => `import { Queue } from "bullmq"; const queue = new Queue("q");
export async function add(userId, messageId, folderId, batch, list) {\n${body}\n}`;

describe(RULE, () => {
  itReports("no-incomplete-idempotency-key", {
    "a guard of a message that leaves out whom it goes to": `import { tool } from "ai"; import { Bot } from "grammy";
      import { guardEffect } from "surefoot-runtime"; const { api } = new Bot("t");
      export const warn = tool({ inputSchema, execute: ({ chatId, sailing }) =>
        guardEffect({ action: "warn", params: { sailing }, scope: "a" }, () => api.sendMessage(chatId, sailing)) }); // <- coarse`,
    "one key for the steps of a loop": `import { Inngest } from "inngest"; import Stripe from "stripe"; const stripe = new Stripe("k");
      new Inngest({ id: "a" }).createFunction({ id: "pay" }, { event: "due" }, async ({ event, step }) => {
        for (const share of event.data.shares)
          await step.run("pay", async () => {
            const options = { idempotencyKey: event.data.statementId }; // <- coarse
            return (await stripe.transfers.create({ destination: share.account }, options)).id;
          });
      });`,
  });

  describe("reports", () =>
    itReports(RULE, {
      "a team's id beside a person whom the model picks": inviting("tool({ execute: invite })", "// <- coarse"),
      "but not beside a job's contact": inviting(`new Worker("q", (job) => invite(job.data))`, ""),
      "a constant": call("charges", CHARGE, `"charge"`, "constant"),
      "an owner's id beside an amount": call("charges", CHARGE, "`charge-${customerId}`", "coarse"),
      "an owner's id beside a finer one": call(
        "charges",
        "{ amount: 5, metadata: { orderId } }",
        "customerId",
        "coarse",
      ),
      "the owner of a record that is sent": call("charges", "{ amount: order.total }", "order.customerId", "coarse"),
      "a payment's id on a partial refund, through a hash": call(
        "refunds",
        "{ amount: input.cents }",
        `hash("r", input.paymentIntentId)`,
        "coarse",
      ),
      "an order's id beside a line's": call("charges", "{ metadata: { lineId } }", "orderId", "coarse"),
      "a key of the runtime's": `import { intentKey } from "surefoot-runtime"; ${call("charges", CHARGE, `intentKey("a", { customerId })`, "coarse")}`,
      "one key on two requests": inJob(
        STRIPE,
        `await stripe.charges.create({ amount: cents }, { idempotencyKey: job.id });\nawait stripe.transfers.create({ amount: cents }, { idempotencyKey: job.id }); // <- shared`,
      ),
      "a member of a job's data, whatever holds it": inJob(
        STRIPE,
        `const it = job.data; await stripe.refunds.create({ amount: it.cents }, { idempotencyKey: it.chargeId }); // <- coarse`,
      ),
      "a header": inFunction(
        "",
        `await fetch("/pay", { method: "POST", body: JSON.stringify({ cents }), headers: { "Idempotency-Key": "pay" } }); // <- constant`,
      ),
      "a job's id in a loop": inJob(
        RESEND,
        `for (const to of job.data.people) await resend.emails.send({ to }, { idempotencyKey: \`mail-\${job.id}\` }); // <- coarse`,
      ),
    }));

  describe("is silent on", () =>
    itReports(RULE, {
      "the action's own id": call("charges", CHARGE, "`top-up-${purchaseId}`"),
      "an order that is charged once": call("charges", CHARGE, "orderId"),
      "all that is sent": call("charges", CHARGE, "hash(customerId, cents)"),
      "the whole input": call("refunds", "{ amount: input.cents }", "hash(JSON.stringify(input))"),
      "an amount of the record that the key names": call("refunds", "{ amount: order.total }", "order.id"),
      "a key that the caller chooses": call("charges", CHARGE, "input.idempotencyKey"),
      "a key from code out of sight": call("charges", CHARGE, "lib.key(customerId)"),
      "a window of time": call("charges", CHARGE, "customerId + new Date().toISOString().slice(0, 10)"),
      "one for each owner, on purpose": call(
        "customers",
        "{ email: input.email, metadata: { teamId: input.teamId } }",
        "input.userId",
      ),
      "an amount that is looked up": `${STRIPE} export async function refund(chargeId) { const { amount } = await stripe.charges.retrieve(chargeId); await stripe.refunds.create({ amount }, { idempotencyKey: chargeId }); }`,
      "a key that is kept for a span of time": `import { tasks } from "@trigger.dev/sdk"; export const sync = (userId, orderId) => tasks.trigger("sync", { orderId }, { idempotencyKey: userId, idempotencyKeyTTL: "10m" });`,
      "a job's id": inJob(STRIPE, `await stripe.charges.create({ amount: cents }, { idempotencyKey: job.id });`),
      "a queue's one job for each owner": inFunction(
        `import { Queue } from "bullmq";`,
        `await new Queue("q").add("sync", { cents }, { jobId: "sync" });`,
      ),
    }));

  it("names what the key holds and lacks", () => {
    const [{ data }] = findings(RULE, call("refunds", "{ amount: input.cents }", "hash(input.chargeId)"));
    assert.deepEqual(data, { effect: "`refunds.create`", parts: "`input.chargeId`", missing: "`input.cents`" });
  });

  describe("its fix", () => {
    const pay = (key, head = "") =>
      `${head} ${STRIPE} ${HASH} export const pay = (customerId, cents) => stripe.charges.create(${CHARGE}, { idempotencyKey: ${key} });`;
    it("keeps the old key as a part, for good, and is unsafe", () => {
      const { text, applied } = fixed(pay("hash(customerId)"), { rule: RULE });
      assertHolds(
        text,
        `intentKey("pay: charges.create", { key: hash(customerId), customerId, cents }, { scope: null })`,
      );
      assert.match(applied[0].unsafe, /old key/);
    });
    it("adds to a key of the runtime's", () =>
      assertHolds(
        fixed(pay(`intentKey("a", { customerId })`, `import { intentKey } from "surefoot-runtime";`)).text,
        `intentKey("a", { customerId, cents })`,
      ));
    it("is not offered for options that other calls may share", () =>
      assertNoFix(
        RULE,
        `${STRIPE} const options = { idempotencyKey: "k" }; export const pay = (cents) => stripe.charges.create({ amount: cents }, options);`,
      ));
  });

  describe("other keys that say too little", () =>
    itReports(RULE, {
      "but not an owner's own record": call("customers", "{ metadata: { customerId, purchaseId } }", "customerId"),
      "an amount alone": call("charges", CHARGE, "`pay-${cents}`", "coarse"),
      "a random value from the top of the file": inJob(
        `${STRIPE} const key = crypto.randomUUID();`,
        `await stripe.charges.create({ amount: cents }, { idempotencyKey: key }); // <- constant`,
      ),
      "but not one that a step has kept": `${STRIPE} inngest.createFunction({}, {}, async ({ event, step }) => {
  const idempotencyKey = await step.run("key", () => crypto.randomUUID());
  await step.run("pay", () => stripe.charges.create({ amount: event.data.cents }, { idempotencyKey }));
});`,
      "a member that only the type names": `${STRIPE} interface Payment { customer: string; amount: number }
export const pay = (payment: Payment) => stripe.charges.create(payment, { idempotencyKey: payment.customer }); // <- coarse`,
      "a tool's session": `${STRIPE} server.registerTool("pay", { inputSchema: {} }, ({ cents }, { sessionId }) =>
  stripe.charges.create({ amount: cents }, { idempotencyKey: sessionId })); // <- coarse`,
      "a ticket, for each of its replies": `${RESEND} export const answer = (ticketId, replyId) =>
  resend.emails.send({ tags: [ticketId, replyId] }, { idempotencyKey: ticketId }); // <- coarse`,
      "an owner's job for each message": queueing(
        `queue.add("n", { userId, messageId }, { jobId: userId }); // <- coarse`,
      ),
      "one job for each turn of a loop": queueing(
        `for (const to of list) await queue.add("n", { to }, { jobId: batch }); // <- coarse`,
      ),
      "but not one job for each owner": queueing(`queue.add("n", { userId, folderId }, { jobId: userId });`),
      "nor a debounce": queueing(`queue.add("n", { userId, messageId }, { deduplication: { id: userId } });`),
    }));
});
