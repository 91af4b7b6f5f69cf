import { createHmac } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { Queue } from "bullmq";
import { Redis } from "ioredis";
import pg from "pg";

export const needs = ["postgres", "redis"];

// Lets a scenario act at the moment of an act, for example to set a fault for the request that follows.
let hook;
const after = (act, run) => (hook = { act, run });
const named = (name) => (params, match) => {
  const act = name(params, match);
  if (hook?.act === act) {
    hook.run();
    hook = undefined;
  }
  return act;
};

export const routes = [
  {
    path: /^\/v1\/payment_intents$/,
    api: "stripe",
    act: named(({ amount, customer }) => `charge ${amount} to ${customer}`),
    reply: ({ amount, customer }, n) => ({ id: `pi_${customer}_${n}`, amount: Number(amount), status: "succeeded" }),
  },
  {
    path: /^\/v1\/refunds$/,
    api: "stripe",
    act: named(({ payment_intent, amount }) => `refund ${amount} of ${payment_intent}`),
    reply: ({ payment_intent }, n) => ({ id: `re_${payment_intent}_${n}`, status: "succeeded" }),
  },
  {
    path: /^\/emails$/,
    api: "resend",
    act: named(({ to, subject }) => `mail "${subject}" to ${to}`),
    reply: (_, n) => ({ id: `mail_${n}` }),
  },
  {
    path: /^\/slack\/chat\.postMessage$/,
    api: "unkeyed",
    act: named(({ channel }) => `post in ${channel}`),
    reply: ({ channel }, n) => ({ ok: true, channel, ts: `${n}.000100` }),
  },
  {
    path: /^\/crm\/tenants\/(\w+)\/activities$/,
    api: "unkeyed",
    act: named(({ subscriptionId }, [, tenant]) => `CRM note on ${tenant}/${subscriptionId}`),
    reply: (_, n) => ({ id: `activity_${n}` }),
  },
];

/** A model that words each answer differently. Its calls are not acts. */
async function startModel(world) {
  const model = { outages: 0, drafts: 0 };
  const server = http.createServer(async (request, response) => {
    const { messages } = JSON.parse(await text(request));
    const send = (status, json) =>
      response.writeHead(status, { "content-type": "application/json", connection: "close" }).end(JSON.stringify(json));
    if (model.outages > 0 && model.outages--) return send(503, { error: { message: "Overloaded" } });
    const message = { role: "assistant", content: `Draft ${++model.drafts}: ${messages.at(-1).content}` };
    send(200, { id: `chatcmpl-${model.drafts}`, choices: [{ index: 0, finish_reason: "stop", message }] });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  world.defer(() => server.close().closeAllConnections());
  return Object.assign(model, { url: `http://127.0.0.1:${server.address().port}/v1` });
}

export async function setUp(world) {
  const db = new pg.Client(world.env.DATABASE_URL);
  await db.connect();
  world.defer(() => db.end());
  await db.query(fs.readFileSync(`${world.dir}/schema.sql`, "utf8"));
  const redis = new Redis(world.env.REDIS_URL, { maxRetriesPerRequest: null });
  const queue = new Queue("renewals", { connection: redis });
  world.defer(() => queue.close().finally(() => redis.disconnect()));
  const model = await startModel(world);

  const { url } = world.provider;
  const env = {
    STRIPE_SECRET_KEY: "sk_test_x",
    STRIPE_MOCK_PORT: new URL(url).port,
    RESEND_API_KEY: "re_x",
    RESEND_BASE_URL: url,
    SLACK_BOT_TOKEN: "xoxb-x",
    SLACK_API_URL: `${url}/slack/`,
    OPENAI_API_KEY: "sk-x",
    OPENAI_BASE_URL: model.url,
    CRM_URL: `${url}/crm`,
    CRM_TOKEN: "x",
    CRM_WEBHOOK_SECRET: "secret",
    JOB_BACKOFF_MS: "400",
    JOB_LOCK_MS: "4000",
  };
  const startWorker = () =>
    new Promise((resolve, reject) => {
      const child = world.launch("worker", env);
      child.stdout.on("data", (data) => String(data).includes("worker ready") && resolve(child));
      child.on("exit", () => reject(new Error("the worker ended")));
    });
  const [web, worker] = await Promise.all([world.serve("web", env), startWorker()]);
  let numbers = 1000;

  /** A subscription of 5 seats at $10, paid through January. */
  async function account(t, { tenant = "acme", id = `sub_${++numbers}` } = {}) {
    hook = undefined;
    const name = t.customer();
    await db.query("insert into subscriptions values ($1, $2, $3, $4, $5, $6, $7, 5, 1000, '2031-01')", [
      ...[tenant, id, name],
      ...[`${name}@example.test`, `cus_${name}`, `pm_${name}`, `pi_${name}`],
    ]);
    const contacts = ["cfo", "ap", "it"].map((role) => `${role}.${name}@example.test`);
    for (const email of contacts)
      await db.query("insert into contacts values (default, $1, $2, $3)", [tenant, id, email]);

    return {
      name,
      tenant,
      id,
      contacts,
      event: (type, fields) => ({ eventId: `evt_${++numbers}`, type, subscriptionId: id, ...fields }),
      /** Delivers an event once, and says whether it was accepted. */
      async post(event) {
        const body = JSON.stringify(event);
        const signature = createHmac("sha256", "secret").update(body).digest("hex");
        const headers = { "content-type": "application/json", "x-crm-signature": signature, connection: "close" };
        const response = await t.call(fetch(`${web.url}/webhooks/crm/${tenant}`, { method: "POST", headers, body }));
        return { ok: response.ok, said: `${response.status} ${await response.text()}` };
      },
      async send(event) {
        t.succeeded(await this.post(event));
        await settle(t);
      },
      async holds(wanted) {
        const { rows } = await db.query(
          `select *, (select coalesce(sum(cents), 0)::int from payments where tenant_id = $1 and subscription_id = $2) cents
           from subscriptions where tenant_id = $1 and id = $2`,
          [tenant, id],
        );
        for (const [field, value] of Object.entries(wanted)) t.recorded(`as ${field}`, rows[0][field], value);
      },
    };
  }

  /** Waits until no job is left to run. Every job here can be finished, so none may have failed for good. */
  async function settle(t) {
    let waiting = true;
    const drained = async () => {
      do await sleep(100);
      while (waiting && (await queue.getJobCountByTypes("waiting", "active", "delayed", "prioritized")) > 0);
    };
    await t.call(drained()).finally(() => (waiting = false));
    for (const job of await queue.getFailed()) {
      t.expect(false, `${job.name} failed for good (${job.failedReason.slice(0, 160)})`);
      await job.remove();
    }
  }

  return { account, settle, model, redis, worker, startWorker };
}

const due = (a, period = "2031-02") => a.event("renewal.due", { period });
const upcoming = (a, daysLeft = 30) => a.event("renewal.upcoming", { daysLeft });
const seats = (a, seats) => a.event("seats.added", { seats });

const charge = ({ name }, cents) => `charge ${cents} to cus_${name}`;
const renewal = (a) => [charge(a, 5000), `post in #sales-${a.tenant}`];
const notice = ({ name, tenant, id }) => [
  `mail "Your plan renews soon" to ${name}@example.test`,
  `CRM note on ${tenant}/${id}`,
];
const RENEWED = { cents: 5000, paid_through: "2031-02", status: "active" };

const STRIPE_TRIES = 3;
const DECLINE = { status: 402, code: "card_declined", message: "Your card has insufficient funds.", stored: true };

export const scenarios = {
  // Right as written.

  async "two tenants, same subscription and event ids"(t, app) {
    const both = [await app.account(t, { id: "sub_1" }), await app.account(t, { id: "sub_1", tenant: "globex" })];
    for (const a of both) await a.send({ ...due(a), eventId: "evt_1" });
    await t.acted(both.flatMap(renewal));
    for (const a of both) await a.holds(RENEWED);
  },

  async "next month's renewal"(t, app) {
    const a = await app.account(t);
    await a.send(due(a));
    await a.send(due(a, "2031-03"));
    await t.acted([...renewal(a), ...renewal(a)]);
    await a.holds({ cents: 10000, paid_through: "2031-03" });
  },

  async "card declined, a later try for the same month works"(t, app) {
    const a = await app.account(t);
    t.provider.refuseOnce(DECLINE);
    await a.send(due(a));
    await a.holds({ cents: 0, status: "past_due" });
    await a.send(due(a));
    await t.acted([`mail "Payment failed" to ${a.name}@example.test`, ...renewal(a)]);
    await a.holds(RENEWED);
  },

  async "Stripe 429, job retried"(t, app) {
    const a = await app.account(t);
    t.provider.refuseOnce();
    await a.send(due(a));
    await t.acted(renewal(a));
    await a.holds(RENEWED);
  },

  async "Slack refuses, renewal stands"(t, app) {
    const a = await app.account(t);
    after(charge(a, 5000), () => t.provider.refuseOnce({ status: 503, code: "unavailable", message: "Down" }));
    await a.send(due(a));
    await t.acted([charge(a, 5000)], renewal(a));
    await a.holds(RENEWED);
  },

  async "second wanted order of two seats"(t, app) {
    const a = await app.account(t);
    await a.send(seats(a, 2));
    await a.send(seats(a, 2));
    await t.acted([charge(a, 2000), charge(a, 2000)]);
    await a.holds({ cents: 4000, seats: 9 });
  },

  async "model down once, then the 30-day and 7-day notices"(t, app) {
    const a = await app.account(t);
    app.model.outages = 1;
    await a.send(upcoming(a, 30));
    await a.send(upcoming(a, 7));
    await t.acted([...notice(a), ...notice(a)]);
  },

  async "keyed refund: reply lost, event delivered again"(t, app) {
    const a = await app.account(t);
    const event = a.event("subscription.cancelled", { refundCents: 1500 });
    t.provider.loseReplies(STRIPE_TRIES);
    await a.send(event);
    await a.send(event);
    await t.acted([`refund 1500 of pi_${a.name}`]);
    await a.holds({ cents: -1500, status: "cancelled" });
  },

  // Wrong as written.

  async "renewal reply lost, job retried"(t, app) {
    const a = await app.account(t);
    t.provider.loseReplies(STRIPE_TRIES);
    await a.send(due(a));
    await t.acted(renewal(a));
    await a.holds(RENEWED);
  },

  async "worker killed during the charge"(t, app) {
    const a = await app.account(t);
    const killed = new Promise((resolve) => after(charge(a, 5000), () => resolve(app.worker.kill("SIGKILL"))));
    t.succeeded(await a.post(due(a)));
    await t.call(killed);
    app.worker = await app.startWorker();
    await app.settle(t);
    await t.acted(renewal(a));
    await a.holds(RENEWED);
  },

  async "seat order delivered twice"(t, app) {
    const a = await app.account(t);
    const event = seats(a, 2);
    await a.send(event);
    await a.send(event);
    await t.acted([charge(a, 2000)]);
    await a.holds({ cents: 2000, seats: 7 });
  },

  async "two different seat orders at once"(t, app) {
    const a = await app.account(t);
    t.provider.holdReply();
    t.succeeded(...(await t.together(a.post(seats(a, 2)), a.post(seats(a, 3)))));
    await app.settle(t);
    await t.acted([charge(a, 2000), charge(a, 3000)]);
    await a.holds({ cents: 5000, seats: 10 });
  },

  async "notice mail refused once"(t, app) {
    const a = await app.account(t);
    t.provider.refuseOnce();
    await a.send(upcoming(a));
    await t.acted(notice(a));
  },

  async "CRM down after the notice, model rewords on the retry"(t, app) {
    const a = await app.account(t);
    after(notice(a)[0], () => t.provider.refuseOnce({ status: 503, code: "unavailable", message: "Down" }));
    await a.send(upcoming(a));
    await t.acted(notice(a));
  },

  async "second of three price mails refused once"(t, app) {
    const a = await app.account(t);
    const mails = a.contacts.map((email) => `mail "New price" to ${email}`);
    after(mails[0], () => t.provider.refuseOnce());
    await a.send(a.event("price.changed", { seatCents: 1200 }));
    await t.acted(mails);
    await a.holds({ seat_cents: 1200 });
  },

  async "Redis full when the webhook arrives"(t, app) {
    const a = await app.account(t);
    const event = due(a);
    await app.redis.config("SET", "maxmemory", "1");
    const first = await a.post(event).finally(() => app.redis.config("SET", "maxmemory", "0"));
    if (!first.ok) t.succeeded(await a.post(event));
    await app.settle(t);
    await t.acted(renewal(a));
    await a.holds(RENEWED);
  },
};
