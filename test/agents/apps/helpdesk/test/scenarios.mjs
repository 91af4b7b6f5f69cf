import { EventEmitter } from "node:events";
import { Redis } from "ioredis";
import { Shop } from "./shop.mjs";

export const needs = ["redis"];

// Lets a scenario step in when the provider has acted, before it replies.
const moments = new EventEmitter();
const announce = (act) => (moments.emit(act), act);

const text = (customerId, shop = "north") => `${shop} texts ${customerId}`;
const card = (customerId, cents = 1000) => `card of ${cents} for ${customerId}`;
const POST = "post in #helpdesk";

export const routes = [
  {
    path: /^\/shops\/(\w+)\/sms$/,
    api: "unkeyed",
    act: ({ customerId }, [, shop]) => announce(text(customerId, shop)),
    reply: (_, serial) => ({ id: `sms_${serial}` }),
  },
  {
    path: /^\/shops\/\w+\/gift-cards$/,
    api: "unkeyed",
    act: ({ customerId, cents }) => announce(card(customerId, cents)),
    reply: ({ customerId, cents }, serial) => ({ code: `GC-${customerId}-${serial}`, cents }),
  },
  {
    path: /^\/slack\/chat\.postMessage$/,
    api: "unkeyed",
    act: ({ channel }) => `post in ${channel}`,
    reply: ({ channel }, serial) => ({ ok: true, channel, ts: `${serial}.000100` }),
  },
];

export async function setUp(world) {
  const redis = new Redis(world.env.REDIS_URL);
  world.defer(() => redis.disconnect());
  const [shop, otherShop] = await Promise.all(["north", "south"].map((name) => new Shop(world, redis, name).start()));
  return { shop, otherShop };
}

/** Has the agent work on a ticket. Returns the results that the model saw in its last run. */
async function ticket(t, shop, customerId, ...runs) {
  const answer = await shop.run(t, "ticket.opened", { customerId, text: JSON.stringify({ customerId, runs }) });
  t.succeeded(answer);
  t.shown(customerId, answer.value ?? null);
  return answer.ok ? JSON.parse(answer.value) : [];
}

const apologize = (reason = "late parcel") => ({ tool: "issueGiftCard", input: { cents: 1000, reason } });
const award = { tool: "awardPoints", input: { points: 40 } };
const lookUp = { tool: "pointsBalance", input: {} };

export const scenarios = {
  async "model outage after a gift card, the next run rewords it"(t, { shop }) {
    const id = t.customer();
    await ticket(t, shop, id, [apologize(), "outage"], [apologize("The parcel came late")]);
    await t.acted([card(id), POST]);
  },

  async "Slack 429 after the agent's work"(t, { shop }) {
    const id = t.customer();
    moments.once(card(id), () => t.provider.refuseOnce());
    await ticket(t, shop, id, [award, apologize()]);
    await t.acted([card(id), POST]);
    t.recorded("points", await shop.points(id), 40);
  },

  async "gift card reply lost, model retries"(t, { shop }) {
    const id = t.customer();
    t.provider.loseReplies(1);
    await ticket(t, shop, id, [apologize(), { ...apologize(), ifFailed: true }]);
    await t.acted([card(id), POST]);
  },

  async "SMS 429 after the points"(t, { shop }) {
    const customerId = t.customer();
    t.provider.refuseOnce();
    t.succeeded(await shop.run(t, "order.delivered", { customerId, totalCents: 2500 }));
    await t.acted([text(customerId)]);
    t.recorded("points", await shop.points(customerId), 25);
  },

  async "429 in the middle of the waitlist"(t, { shop }) {
    const waitlist = [t.customer(), t.customer(), t.customer()];
    moments.once(text(waitlist[1]), () => t.provider.refuseOnce());
    t.succeeded(await shop.run(t, "product.back-in-stock", { product: "Kettle", waitlist }));
    await t.acted(waitlist.map((id) => text(id)));
  },

  async "one of three parallel gift cards is refused"(t, { shop }) {
    const customerId = t.customer();
    const amounts = [1000, 1000, 2500];
    t.provider.refuseOnce();
    // The retry comes after the other two have been answered.
    const backoff = { type: "fixed", delay: 500 };
    t.succeeded(await shop.run(t, "gift-cards.ordered", { customerId, amounts }, { backoff }));
    await t.acted([...amounts.map((cents) => card(customerId, cents)), text(customerId)]);
  },

  async "worker killed during the SMS"(t, { shop }) {
    const customerId = t.customer();
    const killed = new Promise((resolve) => moments.once(text(customerId), () => resolve(shop.kill())));
    const job = await shop.add("order.delivered", { customerId, totalCents: 2500 });
    await t.call(killed);
    await shop.start();
    await shop.expireLock(job);
    // The job may fail, since nobody can know whether the SMS went out.
    await shop.outcome(t, job);
    await t.acted([text(customerId)]);
    t.recorded("points", await shop.points(customerId), 25);
  },

  async "two shops, same job id and data"(t, { shop, otherShop }) {
    const customerId = t.customer();
    const options = { jobId: "order-1001", timestamp: Date.now() };
    for (const each of [shop, otherShop]) {
      t.succeeded(await each.run(t, "order.delivered", { customerId, totalCents: 2500 }, options));
      t.recorded("points", await each.points(customerId), 25);
    }
    await t.acted([text(customerId, "north"), text(customerId, "south")]);
  },

  async "two customers, same apology at once"(t, { shop }) {
    const ids = [t.customer(), t.customer()];
    await t.together(...ids.map((id) => ticket(t, shop, id, [apologize()])));
    await t.acted(ids.flatMap((id) => [card(id), POST]));
  },

  async "same apology for a second ticket"(t, { shop }) {
    const id = t.customer();
    await ticket(t, shop, id, [apologize()]);
    await ticket(t, shop, id, [apologize()]);
    await t.acted([card(id), POST, card(id), POST]);
  },

  async "gift card 429, model retries"(t, { shop }) {
    const id = t.customer();
    t.provider.refuseOnce();
    const results = await ticket(t, shop, id, [apologize(), { ...apologize(), ifFailed: true }]);
    t.expect(results.at(-1)?.ok, "the model was not told of the gift card");
    await t.acted([card(id), POST]);
  },

  async "the balance stays fresh within a run"(t, { shop }) {
    const id = t.customer();
    const results = await ticket(t, shop, id, [lookUp, award, lookUp]);
    const seen = JSON.stringify(results.at(-1));
    t.expect(/"points":40\b/.test(seen), `the second look-up gave ${seen}`);
    t.recorded("points", await shop.points(id), 40);
  },

  async "two equal gift cards in one order"(t, { shop }) {
    const customerId = t.customer();
    const answer = await shop.run(t, "gift-cards.ordered", { customerId, amounts: [1000, 1000] });
    t.succeeded(answer);
    t.expect(new Set(answer.value).size === 2, `the customer got the codes ${answer.value}`);
    await t.acted([card(customerId), card(customerId), text(customerId)]);
  },

  async "a product comes back a second time"(t, { shop }) {
    const id = t.customer();
    const notify = () => shop.run(t, "product.back-in-stock", { product: "Kettle", waitlist: [id] });
    t.succeeded(await notify(), await notify());
    await t.acted([text(id), text(id)]);
  },
};
