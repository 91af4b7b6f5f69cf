import { EventEmitter } from "node:events";
import { Desktop } from "./desktop.mjs";

export const needs = [];

// Lets a scenario step in when the provider has acted, before it replies.
const moments = new EventEmitter();
const announce = (act) => (moments.emit(act), act);

export const routes = [
  {
    path: /^\/v1\/payment_intents$/,
    api: "stripe",
    act: ({ customer, amount }) => announce(`charge ${amount} to ${customer}`),
    reply: ({ customer }, serial) => ({ id: `pi_${customer}_${serial}`, status: "succeeded" }),
  },
  {
    path: /^\/v1\/invoiceitems$/,
    api: "stripe",
    act: ({ customer, description }) => announce(`bill ${description} to ${customer}`),
    reply: ({ customer }, serial) => ({ id: `ii_${customer}_${serial}` }),
  },
  {
    path: /^\/emails$/,
    api: "resend",
    act: ({ to }) => `mail to ${to}`,
    reply: (_, serial) => ({ id: `mail_${serial}` }),
  },
];

export async function setUp(world) {
  return { desk: await new Desktop(world, "own").start(), otherDesk: new Desktop(world, "partner") };
}

const mail = (client) => `mail to ${client}@example.test`;
const charge = (client, description = "Logo design") => ({
  name: "charge_client",
  input: { client, cents: 5000, description },
  acts: [`charge 5000 to ${client}`, mail(client)],
});
const bill = (client, ...labels) => ({
  name: "add_invoice_items",
  input: { client, items: labels.map((label) => ({ label, cents: 8000 })) },
  acts: labels.map((label) => `bill ${label} to ${client}`),
});
const remind = (client, message = "Your invoice is due.") => ({
  name: "send_reminder",
  input: { client, message },
  acts: [mail(client)],
});

// Stripe's client tries three times by itself.
const STRIPE_TRIES = 3;
const DECLINE = { status: 402, code: "card_declined", message: "Your card was declined", stored: true };

export const scenarios = {
  async "charge reply lost, model retries"(t, { desk }) {
    const client = desk.addClient(t.customer());
    t.provider.loseReplies(STRIPE_TRIES);
    const first = await desk.call(t, charge(client));
    if (!first.ok) t.succeeded(await desk.call(t, charge(client)));
    await t.acted(charge(client).acts);
    t.recorded("cents", await desk.paid(t, client), 5000);
  },

  async "mail reply lost, model rewords the reminder"(t, { desk }) {
    const client = desk.addClient(t.customer());
    t.provider.loseReplies(1);
    const first = await desk.call(t, remind(client));
    if (!first.ok) await desk.call(t, remind(client, "Just a note that your invoice is due."));
    await t.acted([mail(client)]);
  },

  async "receipt 429 after the charge, model retries"(t, { desk }) {
    const client = desk.addClient(t.customer());
    moments.once(charge(client).acts[0], () => t.provider.refuseOnce());
    const first = await desk.call(t, charge(client));
    if (!first.ok) t.succeeded(await desk.call(t, charge(client)));
    await t.acted(charge(client).acts);
    t.recorded("cents", await desk.paid(t, client), 5000);
  },

  async "429 between two equal items, model retries"(t, { desk }) {
    const lines = bill(desk.addClient(t.customer()), "Hosting", "Workshop", "Workshop");
    moments.once(lines.acts[1], () => t.provider.refuseOnce());
    const first = await desk.call(t, lines);
    if (!first.ok) t.succeeded(await desk.call(t, lines));
    await t.acted(lines.acts);
  },

  async "finished call resent after a restart"(t, { desk }) {
    const client = desk.addClient(t.customer());
    t.succeeded(await desk.call(t, charge(client)));
    await desk.restart();
    await desk.call(t, charge(client));
    await t.acted(charge(client).acts);
    t.recorded("cents", await desk.paid(t, client), 5000);
  },

  async "killed during the charge, model retries"(t, { desk }) {
    const client = desk.addClient(t.customer());
    const [charged, receipt] = charge(client).acts;
    moments.once(charged, () => desk.kill());
    await desk.call(t, charge(client));
    await desk.restart();
    const answer = await desk.call(t, charge(client));
    await t.acted([charged, receipt], [charged]);
    t.recorded("cents", await desk.paid(t, client), 5000, answer);
  },

  async "two clients charged in parallel"(t, { desk }) {
    const clients = [desk.addClient(t.customer()), desk.addClient(t.customer())];
    t.provider.holdReply();
    t.succeeded(...(await t.together(...clients.map((client) => desk.call(t, charge(client))))));
    await t.acted(clients.flatMap((client) => charge(client).acts));
    const paid = [await desk.paid(t, clients[0]), await desk.paid(t, clients[1])];
    t.recorded("cents", paid[0] + paid[1], 10_000);
  },

  async "two equal items in one call"(t, { desk }) {
    const lines = bill(desk.addClient(t.customer()), "Workshop", "Workshop");
    t.succeeded(await desk.call(t, lines));
    await t.acted(lines.acts);
  },

  async "second equal charge wanted after a restart"(t, { desk }) {
    const client = desk.addClient(t.customer());
    t.succeeded(await desk.call(t, charge(client)));
    await desk.restart();
    t.succeeded(await desk.repeat(t, charge(client)));
    await t.acted([...charge(client).acts, ...charge(client).acts]);
    t.recorded("cents", await desk.paid(t, client), 10_000);
  },

  async "two jobs at the same price"(t, { desk }) {
    const client = desk.addClient(t.customer());
    for (const work of ["Logo design", "Business cards"]) t.succeeded(await desk.call(t, charge(client, work)));
    await t.acted([...charge(client).acts, ...charge(client).acts]);
    t.recorded("cents", await desk.paid(t, client), 10_000);
  },

  async "two accounts on one machine, same call"(t, { desk, otherDesk }) {
    await otherDesk.start();
    const customers = [t.customer(), t.customer()];
    for (const [at, each] of [desk, otherDesk].entries()) {
      const customer = customers[at];
      each.addClient("acme", customer);
      const answer = await each.call(t, { ...charge("acme"), acts: charge(customer).acts });
      t.succeeded(answer);
      t.shown(customer, answer.said);
      t.recorded("cents", await each.paid(t, "acme"), 5000);
    }
    await t.acted(customers.flatMap((customer) => charge(customer).acts));
  },

  async "card declined, user tries again"(t, { desk }) {
    const client = desk.addClient(t.customer());
    t.provider.refuseOnce(DECLINE);
    await desk.call(t, charge(client));
    t.succeeded(await desk.call(t, charge(client)));
    await t.acted(charge(client).acts);
    t.recorded("cents", await desk.paid(t, client), 5000);
  },

  async "unknown client is added, model tries again"(t, { desk }) {
    const client = t.customer();
    await desk.call(t, remind(client));
    desk.addClient(client);
    t.succeeded(await desk.call(t, remind(client)));
    await t.acted([mail(client)]);
  },

  async "the statement stays fresh"(t, { desk }) {
    const client = desk.addClient(t.customer());
    t.recorded("cents", await desk.paid(t, client), 0);
    t.succeeded(await desk.call(t, charge(client)));
    t.recorded("cents", await desk.paid(t, client), 5000);
  },
};
