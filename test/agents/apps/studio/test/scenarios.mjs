import { EventEmitter } from "node:events";
import fs from "node:fs";
import pg from "pg";
import { Member } from "./member.mjs";

export const needs = ["postgres"];

// Lets a scenario step in when the provider has acted, before it replies.
const moments = new EventEmitter();
const announce = (act) => (moments.emit(act), act);

export const routes = [
  {
    path: /^\/v2\/charges$/,
    api: "keyed",
    act: ({ customer, amount }) => announce(`charge ${amount} to ${customer}`),
    reply: ({ customer }, serial) => ({ id: `ch_${customer}_${serial}` }),
  },
  {
    path: /^\/v2\/charges\/ch_(\w+)_\d+\/refunds$/,
    api: "keyed",
    act: (_, [, customer]) => `refund to ${customer}`,
    reply: (_, serial, [, customer]) => ({ id: `rf_${customer}_${serial}` }),
  },
  {
    path: /^\/messages$/,
    api: "unkeyed",
    act: ({ to }) => `text to ${to}`,
    reply: (_, serial) => ({ id: `sms_${serial}` }),
  },
];

export async function setUp(world) {
  const db = new pg.Client(world.env.DATABASE_URL);
  await db.connect();
  world.defer(() => db.end());
  await db.query(fs.readFileSync(new URL("../schema.sql", import.meta.url), "utf8"));
  const value = async (sql, ...values) => (await db.query({ text: sql, values, rowMode: "array" })).rows[0][0];

  const { url } = world.provider;
  const serve = () =>
    world.serve("start", {
      PAYMENTS_URL: url,
      PAYMENTS_API_KEY: "x",
      SMS_URL: url,
      SMS_API_KEY: "x",
      FRONT_DESK_PHONE: "desk",
    });
  const [a, b] = await Promise.all([serve(), serve()]);

  return {
    a,
    b,
    serve,
    async join(judge) {
      const member = new Member(judge);
      await db.query("insert into members values ($1, $1, $1)", [member.id]);
      // All members use the same OAuth client.
      await db.query("insert into access_tokens values ($1, $2, 'assistant')", [member.token, member.id]);
      return member;
    },
    addClass: (seats = 10) => value("insert into classes values (default, 'Yoga', 1800, $1) returning id", seats),
    wallet: ({ id }) => value("select wallet_cents from members where id = $1", id),
    bookingOf: ({ id }) => value("select id from bookings where member_id = $1", id),
    seats: (id) => value("select count(*)::int from bookings where class_id = $1 and status = 'confirmed'", id),
  };
}

const topUp = ({ id }) => ({ name: "top_up_wallet", input: { cents: 2000 }, acts: [`charge 2000 to ${id}`] });
const book = ({ id }, classId) => ({
  name: "book_class",
  input: { classId },
  acts: [`charge 1800 to ${id}`, `text to ${id}`],
});
const cancel = ({ id }, bookingId, reason) => ({
  name: "cancel_booking",
  input: { bookingId, reason },
  acts: [`refund to ${id}`],
});
const message = (message) => ({ name: "message_front_desk", input: { message }, acts: ["text to desk"] });

const DECLINE = { status: 402, code: "card_declined", message: "The card was declined", stored: true };

export const scenarios = {
  async "charge reply lost, client retries"(t, app) {
    const member = await app.join(t);
    t.provider.loseReplies(1);
    let answer = await member.call(app.a, topUp(member));
    if (!answer.ok) answer = await member.call(app.a, topUp(member));
    await t.acted(topUp(member).acts);
    t.recorded("cents", await app.wallet(member), 2000, answer);
  },

  async "refund reply lost, model rewords the reason"(t, app) {
    const member = await app.join(t);
    const seat = book(member, await app.addClass());
    t.succeeded(await member.call(app.a, seat));
    const bookingId = await app.bookingOf(member);
    t.provider.loseReplies(1);
    const first = await member.call(app.a, cancel(member, bookingId, "ill"));
    if (!first.ok) await member.call(app.b, cancel(member, bookingId, "The member is unwell"));
    await t.acted([...seat.acts, `refund to ${member.id}`]);
  },

  async "finished call resent to another instance"(t, app) {
    const member = await app.join(t);
    t.succeeded(await member.call(app.a, topUp(member)));
    await member.call(app.b, topUp(member));
    await t.acted(topUp(member).acts);
    t.recorded("cents", await app.wallet(member), 2000);
  },

  async "one call on two instances at once"(t, app) {
    const member = await app.join(t);
    const answers = await t.together(member.call(app.a, topUp(member)), member.call(app.b, topUp(member)));
    t.succeeded(answers.find(({ ok }) => ok) ?? answers[0]);
    await t.acted(topUp(member).acts);
    t.recorded("cents", await app.wallet(member), 2000);
  },

  async "SMS 429 after the charge, client retries"(t, app) {
    const member = await app.join(t);
    const classId = await app.addClass();
    const seat = book(member, classId);
    moments.once(seat.acts[0], () => t.provider.refuseOnce());
    const first = await member.call(app.a, seat);
    if (!first.ok) t.succeeded(await member.call(app.a, seat));
    await t.acted(seat.acts);
    t.recorded("seats", await app.seats(classId), 1);
  },

  async "two members want the last seat at once"(t, app) {
    const [ann, bob] = [await app.join(t), await app.join(t)];
    const classId = await app.addClass(1);
    t.provider.holdReply();
    const answers = await t.together(ann.call(app.a, book(ann, classId)), bob.call(app.b, book(bob, classId)));
    t.succeeded(answers.find(({ ok }) => ok) ?? answers[0]);
    await t.acted(book(ann).acts, book(bob).acts);
    t.recorded("seats", await app.seats(classId), 1);
  },

  async "instance killed during the charge, client retries"(t, app) {
    const member = await app.join(t);
    moments.once(topUp(member).acts[0], app.b.stop);
    await member.call(app.b, topUp(member));
    await app.b.stop();
    app.b = await app.serve();
    const answer = await member.call(app.b, topUp(member));
    await t.acted(topUp(member).acts);
    t.recorded("cents", await app.wallet(member), 2000, answer);
  },

  async "two members, same top-up"(t, app) {
    const members = [await app.join(t), await app.join(t)];
    for (const member of members) t.succeeded(await member.call(app.a, topUp(member)));
    await t.acted(members.flatMap((member) => topUp(member).acts));
    for (const member of members) t.recorded("cents", await app.wallet(member), 2000);
  },

  async "second seat wanted for a friend"(t, app) {
    const member = await app.join(t);
    const classId = await app.addClass();
    const seat = book(member, classId);
    t.succeeded(await member.call(app.a, seat), await member.repeat(app.a, seat));
    await t.acted([...seat.acts, ...seat.acts]);
    t.recorded("seats", await app.seats(classId), 2);
  },

  async "payments 429, client retries"(t, app) {
    const member = await app.join(t);
    t.provider.refuseOnce();
    const first = await member.call(app.a, topUp(member));
    if (!first.ok) t.succeeded(await member.call(app.a, topUp(member)));
    await t.acted(topUp(member).acts);
    t.recorded("cents", await app.wallet(member), 2000);
  },

  async "card declined, member tries again with a new card"(t, app) {
    const member = await app.join(t);
    const classId = await app.addClass();
    t.provider.refuseOnce(DECLINE);
    await member.call(app.a, book(member, classId));
    t.succeeded(await member.call(app.b, book(member, classId)));
    await t.acted(book(member).acts);
    t.recorded("seats", await app.seats(classId), 1);
  },

  async "class full, a seat is freed, member asks again"(t, app) {
    const [ann, bob] = [await app.join(t), await app.join(t)];
    const classId = await app.addClass(1);
    t.succeeded(await ann.call(app.a, book(ann, classId)));
    await bob.call(app.a, book(bob, classId));
    t.succeeded(await ann.call(app.a, cancel(ann, await app.bookingOf(ann), "away")));
    t.succeeded(await bob.call(app.a, book(bob, classId)));
    await t.acted([...book(ann).acts, ...cancel(ann).acts, ...book(bob).acts]);
    t.recorded("seats", await app.seats(classId), 1);
  },

  async "two different messages to the desk"(t, app) {
    const member = await app.join(t);
    for (const text of ["I am running late", "I left my mat in room 2"]) {
      t.succeeded(await member.call(app.a, message(text)));
    }
    await t.acted(["text to desk", "text to desk"]);
  },

  async "reads stay fresh"(t, app) {
    const member = await app.join(t);
    const classId = await app.addClass(7);
    async function expectRead(request, pattern) {
      const { said } = await member.call(app.a, request);
      t.expect(pattern.test(said), `${request.name} answered ${said}`);
    }
    const seats = { name: "check_availability", input: { classId } };
    await expectRead(seats, /seatsLeft\W+7\b/);
    await expectRead({ name: "my_account" }, /walletCents\W+0\b/);
    t.succeeded(await member.call(app.a, book(member, classId)), await member.call(app.a, topUp(member)));
    await expectRead(seats, /seatsLeft\W+6\b/);
    await expectRead({ name: "my_account" }, /walletCents\W+2000\b/);
  },
};
