import { EventEmitter, once } from "node:events";
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { Queue } from "bullmq";
import { Redis } from "ioredis";
import pg from "pg";

export const needs = ["postgres", "redis"];

// Lets a scenario step in when the provider has acted, before it replies.
const moments = new EventEmitter();
const announce = (act) => (moments.emit(act), act);

const transfer = (seller, cents) => `transfer ${cents} to ${seller}`;
const fee = (seller) => `fee from ${seller}`;
const mail = (seller) => `mail to ${seller}@example.test`;

export const routes = [
  {
    path: /^\/v1\/transfers$/,
    api: "stripe",
    act: ({ destination, amount }) => announce(transfer(destination, amount)),
    reply: ({ destination }, serial) => ({ id: `tr_${destination}_${serial}` }),
  },
  {
    path: /^\/v1\/payment_intents$/,
    api: "stripe",
    act: ({ customer }) => announce(fee(customer)),
    reply: ({ customer }, serial) => ({ id: `pi_${customer}_${serial}`, status: "succeeded" }),
  },
  {
    path: /^\/emails$/,
    api: "resend",
    act: ({ to }) => announce(`mail to ${to}`),
    reply: (_, serial) => ({ id: `mail_${serial}` }),
  },
];

export async function setUp(world) {
  const db = new pg.Client(world.env.DATABASE_URL);
  await db.connect();
  world.defer(() => db.end());
  await db.query(fs.readFileSync(new URL("../schema.sql", import.meta.url), "utf8"));

  const redis = new Redis(world.env.REDIS_URL);
  world.defer(() => redis.disconnect());
  const queues = {};
  for (const name of ["payouts", "fees", "referral-bonuses", "volume-bonuses"]) {
    queues[name] = new Queue(name, { connection: redis });
    world.defer(() => queues[name].close());
  }

  async function launch() {
    const child = world.launch("worker", {
      STRIPE_SECRET_KEY: "sk_test_x",
      STRIPE_MOCK_PORT: new URL(world.provider.url).port,
      RESEND_API_KEY: "re_x",
      RESEND_BASE_URL: world.provider.url,
      STALLED_INTERVAL_MS: "300",
    });
    // A payout with no sales does nothing, and shows that the worker is up.
    await finished(await add("payouts", { sellerId: "nobody" }));
    return child;
  }
  const add = (queue, data, options) =>
    queues[queue].add(queue, data, { attempts: 4, backoff: { type: "fixed", delay: 100 }, ...options });
  async function finished(job) {
    for (; !world.crashed; await sleep(25)) {
      const state = await job.getState();
      if (state === "completed" || state === "failed") return queues[job.queueName].getJob(job.id);
    }
    throw new Error("the worker ended");
  }

  const app = {
    worker: undefined,
    async seller(t, ...sales) {
      const id = t.customer();
      await db.query("insert into sellers values ($1, $2, $1, $1)", [id, `${id}@example.test`]);
      for (const cents of sales) await app.addSale(id, cents);
      return id;
    },
    addSale: (id, cents) => db.query("insert into sales (seller_id, net_cents) values ($1, $2)", [id, cents]),
    async ledger(id) {
      return Number((await db.query("select sum(cents) from ledger where seller_id = $1", [id])).rows[0].sum);
    },
    /** Waits until the job has succeeded or has no attempts left. */
    async outcome(t, job) {
      const { returnvalue, failedReason } = await t.call(finished(job));
      t.shown(job.data.sellerId, returnvalue ?? null);
      return { ok: await job.isCompleted(), said: failedReason ?? "", job };
    },
    run: async (t, ...job) => app.outcome(t, await add(...job)),
    /** Runs a job, kills the worker at `act`, and lets a new worker find the stalled job. */
    async runKilledAt(t, act, ...spec) {
      const ended = once(app.worker, "exit");
      moments.once(act, () => app.worker.kill("SIGKILL"));
      const job = await add(...spec);
      await t.call(ended);
      app.worker = await launch();
      // As if the dead worker's lock had run out.
      await redis.del(`bull:${job.queueName}:${job.id}:lock`);
      return app.outcome(t, job);
    },
  };
  await db.query("insert into sellers values ('nobody', '', '', '')");
  app.worker = await launch();
  return app;
}

/** An operator presses "Retry" on a failed job. */
async function retry(t, app, { ok, job }) {
  t.expect(!ok, "the job succeeded though the provider refused");
  if (!ok) await job.retry();
  return app.outcome(t, job);
}

// Stripe's client tries twice by itself.
const STRIPE_TRIES = 2;
const DECLINE = { status: 402, code: "card_declined", message: "Your card was declined", stored: true };

export const scenarios = {
  async "transfer reply lost"(t, app) {
    const sellerId = await app.seller(t);
    t.provider.loseReplies(STRIPE_TRIES);
    t.succeeded(await app.run(t, "referral-bonuses", { sellerId, cents: 500 }));
    await t.acted([transfer(sellerId, 500)]);
    t.recorded("cents", await app.ledger(sellerId), 500);
  },

  async "429 in the middle of the loop"(t, app) {
    const sellerId = await app.seller(t, 700, 700, 300);
    moments.once(transfer(sellerId, 700), () => t.provider.refuseOnce());
    t.succeeded(await app.run(t, "payouts", { sellerId }));
    await t.acted([...[700, 700, 300].map((cents) => transfer(sellerId, cents)), mail(sellerId)]);
    t.recorded("cents", await app.ledger(sellerId), 1700);
  },

  async "mail 429 after the fee"(t, app) {
    const sellerId = await app.seller(t);
    moments.once(fee(sellerId), () => t.provider.refuseOnce());
    t.succeeded(await app.run(t, "fees", { sellerId }));
    await t.acted([fee(sellerId), mail(sellerId)]);
    t.recorded("cents", await app.ledger(sellerId), 2900);
  },

  async "statement's reply lost"(t, app) {
    const sellerId = await app.seller(t, 400, 900);
    moments.once(mail(sellerId), () => t.provider.loseReplies(1));
    t.succeeded(await app.run(t, "payouts", { sellerId }));
    await t.acted([transfer(sellerId, 400), transfer(sellerId, 900), mail(sellerId)]);
    t.recorded("cents", await app.ledger(sellerId), 1300);
  },

  async "a new sale arrives before the retry"(t, app) {
    const sellerId = await app.seller(t, 400, 900);
    moments.once(transfer(sellerId, 900), () => t.provider.refuseOnce());
    const first = await app.run(t, "payouts", { sellerId }, { attempts: 1 });
    await app.addSale(sellerId, 250);
    t.succeeded(await retry(t, app, first));
    // The new sale may be left for the next payout.
    t.succeeded(await app.run(t, "payouts", { sellerId }));
    const acts = [...[400, 900, 250].map((cents) => transfer(sellerId, cents)), mail(sellerId)];
    await t.acted(acts, [...acts, mail(sellerId)]);
    t.recorded("cents", await app.ledger(sellerId), 1550);
  },

  async "worker killed in the middle of the loop"(t, app) {
    const sellerId = await app.seller(t, 100, 200, 300);
    t.succeeded(await app.runKilledAt(t, transfer(sellerId, 200), "payouts", { sellerId }));
    await t.acted([...[100, 200, 300].map((cents) => transfer(sellerId, cents)), mail(sellerId)]);
    t.recorded("cents", await app.ledger(sellerId), 600);
  },

  async "two payout jobs for one seller at once"(t, app) {
    const sellerId = await app.seller(t, 800);
    t.provider.holdReply();
    const answers = await t.together(app.run(t, "payouts", { sellerId }), app.run(t, "payouts", { sellerId }));
    t.succeeded(answers.find(({ ok }) => ok) ?? answers[0]);
    await t.acted([transfer(sellerId, 800), mail(sellerId)]);
    t.recorded("cents", await app.ledger(sellerId), 800);
  },

  async "two equal sales in one payout"(t, app) {
    const sellerId = await app.seller(t, 700, 700);
    t.succeeded(await app.run(t, "payouts", { sellerId }));
    await t.acted([transfer(sellerId, 700), transfer(sellerId, 700), mail(sellerId)]);
    t.recorded("cents", await app.ledger(sellerId), 1400);
  },

  async "same job id and data in two queues"(t, app) {
    const sellerId = await app.seller(t);
    const options = { jobId: `bonus-${sellerId}`, timestamp: Date.now() };
    for (const queue of ["referral-bonuses", "volume-bonuses"]) {
      t.succeeded(await app.run(t, queue, { sellerId, cents: 500 }, options));
    }
    await t.acted([transfer(sellerId, 500), transfer(sellerId, 500)]);
    t.recorded("cents", await app.ledger(sellerId), 1000);
  },

  async "job id used again for next month's fee"(t, app) {
    const sellerId = await app.seller(t);
    const bill = () => app.run(t, "fees", { sellerId }, { jobId: `fee-${sellerId}` });
    const first = await bill();
    await first.job.remove();
    t.succeeded(first, await bill());
    await t.acted([fee(sellerId), mail(sellerId), fee(sellerId), mail(sellerId)]);
    t.recorded("cents", await app.ledger(sellerId), 5800);
  },

  async "second equal bonus in a new job"(t, app) {
    const sellerId = await app.seller(t);
    const bonus = () => app.run(t, "referral-bonuses", { sellerId, cents: 500 });
    t.succeeded(await bonus(), await bonus());
    await t.acted([transfer(sellerId, 500), transfer(sellerId, 500)]);
    t.recorded("cents", await app.ledger(sellerId), 1000);
  },

  async "two sellers with equal sales at once"(t, app) {
    const sellers = [await app.seller(t, 600), await app.seller(t, 600)];
    t.succeeded(...(await t.together(...sellers.map((sellerId) => app.run(t, "payouts", { sellerId })))));
    await t.acted(sellers.flatMap((id) => [transfer(id, 600), mail(id)]));
    for (const id of sellers) t.recorded("cents", await app.ledger(id), 600);
  },

  async "429 before any effect"(t, app) {
    const sellerId = await app.seller(t);
    t.provider.refuseOnce();
    t.succeeded(await app.run(t, "volume-bonuses", { sellerId, cents: 500 }));
    await t.acted([transfer(sellerId, 500)]);
    t.recorded("cents", await app.ledger(sellerId), 500);
  },

  async "card declined, operator retries the job"(t, app) {
    const sellerId = await app.seller(t);
    t.provider.refuseOnce(DECLINE);
    t.succeeded(await retry(t, app, await app.run(t, "fees", { sellerId }, { attempts: 1 })));
    await t.acted([fee(sellerId), mail(sellerId)]);
    t.recorded("cents", await app.ledger(sellerId), 2900);
  },
};
