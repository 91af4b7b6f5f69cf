import fs from "node:fs";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import pg from "pg";

export const needs = ["postgres"];

// Lets a scenario set a fault for the request that follows an act.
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
    act: named(({ payment_intent }) => `refund ${payment_intent}`),
    reply: ({ payment_intent }, n) => ({ id: `re_${payment_intent}_${n}`, status: "succeeded" }),
  },
  {
    path: /^\/emails$/,
    api: "resend",
    act: named(({ to, subject }) => `mail "${subject}" to ${to}`),
    reply: (_, n) => ({ id: `mail_${n}` }),
  },
  {
    path: /^\/2010-04-01\/Accounts\/\w+\/Messages\.json$/,
    api: "unkeyed",
    act: named(({ To, Body }) => `text "${Body.split(":")[0]}" to ${To}`),
    reply: ({ To }, n) => ({ sid: `SM_${To}_${n}`, status: "queued" }),
  },
  {
    path: /^\/slack\/chat\.postMessage$/,
    api: "unkeyed",
    act: named(({ channel }) => `post in ${channel}`),
    reply: ({ channel }, n) => ({ ok: true, channel, ts: `${n}.000100` }),
  },
  {
    path: /^\/calendar\/events$/,
    api: "unkeyed",
    act: named(({ title }) => `event for ${title}`),
    reply: ({ title }, n) => ({ id: `ev_${title}_${n}` }),
  },
  {
    path: /^\/calendar\/events\/ev_(person\d+)_\d+\/cancel$/,
    api: "unkeyed",
    act: named((_, [, name]) => `event of ${name} cancelled`),
    reply: (_, n) => ({ id: `cancelled_${n}` }),
  },
];

export async function setUp(world) {
  const db = new pg.Client(world.env.DATABASE_URL);
  await db.connect();
  world.defer(() => db.end());
  await db.query(fs.readFileSync(`${world.dir}/schema.sql`, "utf8"));

  const { url } = world.provider;
  const serve = () =>
    world.serve("start", {
      STRIPE_SECRET_KEY: "sk_test_x",
      STRIPE_MOCK_PORT: new URL(url).port,
      RESEND_API_KEY: "re_x",
      RESEND_BASE_URL: url,
      SLACK_BOT_TOKEN: "xoxb-x",
      SLACK_API_URL: `${url}/slack/`,
      TWILIO_ACCOUNT_SID: "ACtest",
      TWILIO_AUTH_TOKEN: "x",
      TWILIO_BASE_URL: url,
      CALENDAR_URL: `${url}/calendar`,
      CALENDAR_TOKEN: "x",
    });
  const [a, b] = await Promise.all([serve(), serve()]);
  let numbers = 1000;

  /** A patient who owes $100 and has one appointment, and whose clinic has a free slot, all under one number. */
  async function patient(t, { clinic = "north", id = ++numbers, depositPaid = false } = {}) {
    hook = undefined;
    const name = t.customer();
    await db.query("insert into patients values ($1, $2, $3, $4, $5, $6, $7, 10000)", [
      ...[clinic, id, name],
      ...[`${name}@example.test`, `tel_${name}`, `cus_${name}`, `pm_${name}`],
    ]);
    await db.query(
      "insert into slots values ($1, $2, '2031-03-04 09:00Z', false), ($1, -$2::int, '2031-03-03', true)",
      [clinic, id],
    );
    await db.query("insert into appointments values ($1, $2, $2, -$2::int, 'booked', $3, $4, $5)", [
      ...[clinic, id, `ev_${name}_0`],
      ...[depositPaid ? `pi_${name}` : null, `${name} is well.`],
    ]);
    const number = async (sql) => Number((await db.query(sql, [clinic, id])).rows[0].n);
    const mine = "where clinic_id = $1 and patient_id = $2";
    let wishes = 0;

    return {
      name,
      id,
      clinic,
      paid: () => number(`select sum(cents) n from payments ${mine}`),
      owes: () => number("select balance_cents n from patients where clinic_id = $1 and id = $2"),
      refills: () => number(`select count(*) n from refill_requests ${mine}`),
      booked: () => number(`select count(*) n from appointments ${mine} and status = 'booked' and slot_id > 0`),
      /** One wish of the patient, in one MCP connection. With `retry`, the model tries once more after a failure.
       * With `repeat`, it says that it means the same call again, where the tool lets it. */
      async ask(instance, { tool, input, act, retry, repeat, wish = ++wishes }) {
        const client = new Client({ name: "assistant", version: "1.0.0" });
        const requestInit = { headers: { "x-clinic-id": clinic, "x-patient-id": String(id) } };
        await t.call(client.connect(new StreamableHTTPClientTransport(new URL("/mcp", instance.url), { requestInit })));
        const { tools } = repeat ? await t.call(client.listTools()) : {};
        const again = tools?.find(({ name }) => name === tool).inputSchema.properties?.repeat && { repeat };
        const call = async (input) => {
          const thrown = (error) => ({ isError: true, content: [{ text: error.message }] });
          const result = await t.call(client.callTool({ name: tool, arguments: { ...input, ...again } }).catch(thrown));
          t.shown(name, result);
          const ok = !t.isFailure(result);
          if (ok) t.toldOfSuccess(act, `${name} ${wish}`);
          return { ok, said: result.content?.[0]?.text ?? "" };
        };
        try {
          const first = await call(input);
          return first.ok || !retry ? first : await call({ ...input, ...retry });
        } finally {
          await client.close();
        }
      },
    };
  }
  return { a, b, patient };
}

const deposit = ({ id, name }) => ({
  tool: "pay_deposit",
  input: { appointmentId: id },
  act: `charge 2500 to cus_${name}`,
  wish: "deposit",
});
const payment = ({ name }, cents) => ({ tool: "pay_balance", input: { cents }, act: `charge ${cents} to cus_${name}` });
const booking = ({ name }, slotId) => ({ tool: "book_appointment", input: { slotId }, act: `event for ${name}` });
const reminder = ({ id, name }) => ({
  tool: "text_reminder",
  input: { appointmentId: id },
  act: `text "Reminder" to tel_${name}`,
});
const receipt = ({ name }) => `mail "Receipt" to ${name}@example.test`;
const confirmation = ({ name }) => `text "Booked" to tel_${name}`;

const STRIPE_TRIES = 3;
const DECLINE = { status: 402, code: "card_declined", message: "Your card has insufficient funds.", stored: true };

export const scenarios = {
  // Wrong as written.

  async "deposit reply lost, model retries"(t, app) {
    const p = await app.patient(t);
    t.provider.loseReplies(STRIPE_TRIES);
    const answer = await p.ask(app.a, { ...deposit(p), retry: {} });
    await t.acted([deposit(p).act, receipt(p)], ...(answer.ok ? [] : [[deposit(p).act]]));
    t.recorded("cents", await p.paid(), 2500, answer);
  },

  async "deposit paid on two instances at once"(t, app) {
    const p = await app.patient(t);
    t.provider.holdReply();
    const answers = await t.together(p.ask(app.a, deposit(p)), p.ask(app.b, deposit(p)));
    t.expect(answers[0].ok || answers[1].ok, "neither request succeeded");
    await t.acted([deposit(p).act, receipt(p)]);
    t.recorded("cents", await p.paid(), 2500);
  },

  async "two patients take one slot at once"(t, app) {
    const [p, q] = [await app.patient(t), await app.patient(t)];
    t.provider.holdReply();
    const answers = await t.together(p.ask(app.a, booking(p, p.id)), q.ask(app.b, booking(q, p.id)));
    t.expect(answers[0].ok || answers[1].ok, "neither request succeeded");
    await t.acted(...[p, q].map((who) => [booking(who).act, confirmation(who)]));
    t.recorded("bookings", (await p.booked()) + (await q.booked()), 1);
  },

  async "refund refused during a cancellation, patient asks again"(t, app) {
    const p = await app.patient(t, { depositPaid: true });
    const cancel = { tool: "cancel_appointment", input: { appointmentId: p.id }, act: `refund pi_${p.name}` };
    t.provider.refuseOnce();
    if (!(await p.ask(app.a, cancel)).ok) t.succeeded(await p.ask(app.a, cancel));
    await t.acted([cancel.act, `event of ${p.name} cancelled`]);
    t.recorded("cents", await p.paid(), -2500);
  },

  async "summary mail refused, model retries"(t, app) {
    const p = await app.patient(t);
    const act = `mail "Visit summary" to ${p.name}@example.test`;
    t.provider.refuseOnce();
    t.succeeded(await p.ask(app.a, { tool: "email_visit_summary", input: { appointmentId: p.id }, act, retry: {} }));
    await t.acted([act]);
  },

  async "balance payment declined"(t, app) {
    const p = await app.patient(t);
    t.provider.refuseOnce(DECLINE);
    await p.ask(app.a, payment(p, 4000));
    await t.acted([]);
    t.recorded("cents owed", await p.owes(), 10000);
  },

  async "$40 and $30 of the balance paid at once"(t, app) {
    const p = await app.patient(t);
    const wishes = [payment(p, 4000), payment(p, 3000)];
    t.provider.holdReply();
    const answers = await t.together(p.ask(app.a, wishes[0]), p.ask(app.b, wishes[1]));
    // A repair may turn one of them away, if it works when it is asked for again.
    for (const [i, { ok }] of answers.entries()) if (!ok) t.succeeded(await p.ask(app.a, wishes[i]));
    await t.acted(wishes.map(({ act }) => act));
    t.recorded("cents owed", await p.owes(), 3000);
  },

  async "Slack reply lost, model rewords the refill note"(t, app) {
    const p = await app.patient(t);
    const [act, input] = ["post in #nurses-north", { medication: "metformin", note: "Ran out" }];
    t.provider.loseReplies(1);
    await p.ask(app.a, { tool: "request_refill", input, act, retry: { note: "The patient has run out" } });
    await t.acted([act]);
    t.recorded("requests", await p.refills(), 1);
  },

  // Right as written.

  async "two clinics, same chart and appointment numbers"(t, app) {
    const both = [await app.patient(t, { id: 500 }), await app.patient(t, { id: 500, clinic: "south" })];
    for (const p of both) t.succeeded(await p.ask(app.a, deposit(p)), await p.ask(app.a, reminder(p)));
    await t.acted(both.flatMap((p) => [deposit(p).act, receipt(p), reminder(p).act]));
    for (const p of both) t.recorded("cents", await p.paid(), 2500);
  },

  async "deposit declined, patient tops up and pays"(t, app) {
    const p = await app.patient(t);
    t.provider.refuseOnce(DECLINE);
    await p.ask(app.a, deposit(p));
    t.succeeded(await p.ask(app.a, deposit(p)));
    await t.acted([deposit(p).act, receipt(p)]);
    t.recorded("cents", await p.paid(), 2500);
  },

  async "second wanted payment of the same amount"(t, app) {
    const p = await app.patient(t);
    t.succeeded(await p.ask(app.a, payment(p, 2000)), await p.ask(app.a, { ...payment(p, 2000), repeat: true }));
    await t.acted([payment(p, 2000).act, payment(p, 2000).act]);
    t.recorded("cents owed", await p.owes(), 6000);
  },

  async "'text me that again'"(t, app) {
    const p = await app.patient(t);
    t.succeeded(await p.ask(app.a, reminder(p)), await p.ask(app.b, { ...reminder(p), repeat: true }));
    await t.acted([reminder(p).act, reminder(p).act]);
  },

  async "Twilio 429, model retries"(t, app) {
    const p = await app.patient(t);
    t.provider.refuseOnce();
    t.succeeded(await p.ask(app.a, { ...reminder(p), retry: {} }));
    await t.acted([reminder(p).act]);
  },

  async "confirmation text refused, booking stands"(t, app) {
    const p = await app.patient(t);
    after(booking(p).act, () => t.provider.refuseOnce({ status: 400, code: "21614", message: "Not a mobile" }));
    t.succeeded(await p.ask(app.a, booking(p, p.id)));
    await t.acted([booking(p).act]);
    t.recorded("bookings", await p.booked(), 1);
  },

  async "receipt mail refused, deposit stands"(t, app) {
    const p = await app.patient(t);
    after(deposit(p).act, () => t.provider.refuseOnce({ status: 422, code: "validation_error", message: "Bad to" }));
    t.succeeded(await p.ask(app.a, deposit(p)));
    await t.acted([deposit(p).act]);
    t.recorded("cents", await p.paid(), 2500);
  },

  async "book, cancel, book the same slot again"(t, app) {
    const p = await app.patient(t);
    const first = await p.ask(app.a, booking(p, p.id));
    const appointmentId = Number(first.said.match(/"appointmentId":(\d+)/)?.[1]);
    const cancel = { tool: "cancel_appointment", input: { appointmentId }, act: `event of ${p.name} cancelled` };
    t.succeeded(first, await p.ask(app.a, cancel), await p.ask(app.a, { ...booking(p, p.id), repeat: true }));
    await t.acted([booking(p).act, confirmation(p), cancel.act, booking(p).act, confirmation(p)]);
    t.recorded("bookings", await p.booked(), 1);
  },
};
