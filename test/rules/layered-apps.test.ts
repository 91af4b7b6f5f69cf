// Faults and repairs in programs whose tools and jobs go through services and shared helpers.
import assert from "node:assert/strict";
import { assertHolds, itReports, itReportsInStrictOnly } from "./samples.ts";
import { agent, repairedWhole, withClients, worker } from "./whole.ts";

const MAIL = 'resend.emails.send({ from: "a@shop.test", to, subject: "Hi", text: "Hi" })';
const mailer = `export async function sendMail(to) {\n  await ${MAIL};\n}`;
const USES_MAILER = 'import { sendMail } from "./mail.ts";';

describe("a helper that sends for several callers, and does not look at the error", () => {
  const receipt = `${USES_MAILER}
export async function pay(to) {
  await stripe.charges.create({ amount: 1 }, { idempotencyKey: to });
  await sendMail(to);
}`;
  const program = (files) =>
    withClients({
      "mail.ts": mailer,
      "agent.ts": agent("await sendMail(orderId); return { orderId };", USES_MAILER),
      ...files,
    });

  it("throws for the tool that relies on it, and is logged where it follows other work", () => {
    const { changed } = repairedWhole(program({ "pay.ts": receipt }));
    assertHolds(changed["mail.ts"], "if (error) throw new Error(");
    assertHolds(changed["pay.ts"], "await sendMail(to).catch((error: unknown) => console.error(String(error)));");
    assert.doesNotMatch(changed["agent.ts"], /\.catch/);
  });

  it("keeps its finding without --unsafe, since a log line would leave the tool's answer false", () => {
    const { left } = repairedWhole(program({ "pay.ts": receipt }), false);
    assert.ok(left.some(({ messageId }) => messageId === "unread"));
  });

  it("has no fix where such a catch would take the helper's other failures too", () => {
    const checked = mailer.replace("{\n", '{\n  if (!to) throw new Error("No address");\n');
    const { left } = repairedWhole({ ...program({ "pay.ts": receipt }), ...withClients({ "mail.ts": checked }) });
    assert.ok(left.some(({ messageId, refusal }) => messageId === "unread" && refusal));
  });
});

describe("a payment whose helper returns its failure", () => {
  const cancelling = (refund, after = 'await pool.query("UPDATE orders SET open = false WHERE id = $1", [id]);') => `
    import pg from "pg";
    import Stripe from "stripe";
    const [pool, stripe] = [new pg.Pool(), new Stripe("k")];
    async function refund(charge) {
      try {
        await stripe.refunds.create({ charge }, { idempotencyKey: charge });
        return { ok: true };
      } catch (error) {
        return { ok: false, error };
      }
    }
    async function giveBack(charge) {
      const result = await refund(charge);
      return result;
    }
    export async function cancel(id, charge) {
      ${refund}
      ${after}
    }`;
  itReports("no-swallowed-failure", {
    "is reported where the books go on without it": cancelling("if (charge) await giveBack(charge); // <- verdict"),
    "is reported under a lock too": `${cancelling("await withLock(id, async () => {\nawait giveBack(charge); // <- verdict", "await pool.query('DELETE FROM orders');\n});")}
    import { withLock } from "surefoot-runtime";`,
    "is not where its result is tested": cancelling("if (!(await giveBack(charge)).ok) return;"),
  });

  it("gets a block for its check", () => {
    const { text } = repairedWhole({ "orders.ts": cancelling("if (charge) await giveBack(charge);") });
    assertHolds(text, "if (charge) { const result = await giveBack(charge); if (!result.ok) throw new Error(");
  });
});

describe("a wrapper in another file that answers for every tool's errors", () => {
  const served = (flag, name) => ({
    "safely.ts": `
      export async function safely(run) {
        try {
          return { content: [{ type: "text", text: JSON.stringify(await run()) }] };
        } catch (error) {
          return { ${flag}content: [{ type: "text", text: \`Provider: \${error.message}\` }] };${flag || name === "get_order" ? "" : " // <- helper"}
        }
      }`,
    "server.ts": `
      import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
      import { safely } from "./safely.ts";
      new McpServer({}).registerTool("${name}", {}, ({ id }) => safely(() => shop.run(id)));`,
  });
  itReports("no-swallowed-failure", {
    "is reported once, in the wrapper": served("", "refund_order"),
    "is not where it sets the flag": served("isError: true, ", "refund_order"),
    "is not where its tools only read": served("", "get_order"),
  });
});

describe("a webhook that queues its work", () => {
  const hook = (queueing) => `
    import express from "express";
    import { Queue } from "bullmq";
    const queue = new Queue("work");
    express().post("/webhooks/crm", async (req, res) => {
      const event = req.body;
      ${queueing}
      res.json({ received: event.id });
    });`;
  const ADD = 'await queue.add("seats", { seats: event.seats });';
  const withJob = (route, work) => ({ "web.ts": route, ...withClients({ "worker.ts": worker(work) }) });
  const CHARGE = "await stripe.charges.create({ amount: job.data.seats });";

  itReports("require-idempotency-key", {
    "needs an id for a job that pays": withJob(hook(`${ADD} // <- missing`), CHARGE),
  });
  itReportsInStrictOnly("require-idempotency-key", {
    "needs one for a job that only sets a row": withJob(
      hook(`${ADD} // <- missing`),
      'await pool.query("UPDATE a SET b = 1");',
    ),
  });
  itReports("no-swallowed-failure", {
    "must not answer 200 when that has failed": hook(
      `try { ${ADD} } catch (error) { // <- lost\nconsole.error(error); }`,
    ),
    "may answer with an error": hook(`try { ${ADD} } catch (error) { return res.sendStatus(503); }`),
  });

  it("gets the event's id as its scope, and a server error for a failure", () => {
    const route = hook(`try { ${ADD} } catch (error) {\nconsole.error(error);\n}`);
    const { changed, left } = repairedWhole(withJob(route, CHARGE));
    assertHolds(changed["web.ts"], "{ scope: String(event.id) }", 'res.status(500).send("Try again"); return;');
    assert.deepEqual(left, []);
  });
});

describe("a mark that is known by what is written to it", () => {
  const marking = (test, value) => `
    import { PrismaClient } from "@prisma/client";
    import { Worker } from "bullmq";
    import Stripe from "stripe";
    const [db, stripe] = [new PrismaClient(), new Stripe("k")];
    new Worker("work", async ({ data: { tenantId, id, month } }) => {
      const plan = await db.plan.findFirst({ where: { tenantId, id } });
      if (${test}) return;
      const charge = await stripe.charges.create({ amount: 1 });
      await db.plan.updateMany({ where: { tenantId, id }, data: { zorp: ${value} } });${value === "null" ? "" : " // <- sendThenMark"}
    });`;
  itReports("no-check-then-act", {
    "as true": marking("plan.zorp", "true"),
    "as the id of what was made": marking("plan.zorp", "charge.id"),
    "as the value that it was compared with": marking("plan.zorp >= month", "month"),
    "and none where it stays empty": marking("plan.zorp", "null"),
  });

  it("is locked by the record's own id, and not its tenant's", () => {
    assertHolds(repairedWhole({ "worker.ts": marking("plan.zorp", "true") }, false).text, "withLock(`plan:${id}`");
  });
});
