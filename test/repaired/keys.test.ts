import assert from "node:assert/strict";
import { assertLeft, stages } from "./stages.ts";

const RULE = "require-idempotency-key";

/** The real Stripe client, whose server answers a known key with the first result. Its replies can be lost. */
const STRIPE = {
  "stripe.ts": `import Stripe from "stripe";
export const made = new Map<unknown, string>();
export const server = { declines: 0 };
const declined = new Set<unknown>();
async function answer(_url: unknown, { headers, body }: any) {
  const key = new Headers(headers).get("idempotency-key");
  if (declined.has(key) || server.declines-- > 0) {
    declined.add(key);
    return Response.json({ error: { type: "card_error" } }, { status: 402 });
  }
  if ((made.get(key) ?? body) !== body) return Response.json({ error: { type: "idempotency_error" } }, { status: 400 });
  made.set(key, body);
  return Response.json({ id: "made" });
}
export const stripe = new Stripe("sk_test_1", { httpClient: Stripe.createFetchHttpClient(answer as never) });
`,
};

const job = (body, name = "work") => `export async function ${name}(job: Job) {\n  ${body}\n}\n`;
const HEAD = `import type { Job } from "bullmq";\nimport { stripe } from "./stripe.ts";\n`;
const JOB = `{ queueQualifiedName: "pay", id: "1", timestamp: 1, data }`;

describe("a job's key, before and after the fix", () => {
  it("lets three wanted charges through, however the job loops", async () => {
    const charge = `stripe.charges.create({ customer: job.data.customer, amount: 500, currency: "usd" })`;
    const keyed = {
      map: `await Promise.all(job.data.items.map(() => ${charge}));`,
      forOf: `for (const _item of job.data.items) await ${charge};`,
      counted: `for (let n = job.data.items.length, i = 0; i < n; i++) await ${charge};`,
      nested: `for (const _list of [1]) for (const _key in job.data.items) await ${charge};`,
    };
    const left = {
      unknownHelper: `await globalThis.inPairs(job.data.items, () => ${charge});`,
      from: `await Promise.all(Array.from({ length: 3 }, () => ${charge}));`,
      reduce: `await job.data.items.reduce(async (before) => { await before; await ${charge}; }, null);`,
      countedDown: `let left = 3; while (left-- > 0) await ${charge};`,
      drained: `const open = [...job.data.items]; while (true) { try { if (!open.pop()) break; await ${charge}; } catch {} }`,
      namedLikeRetry: `for (const delayed of new Set([1, 2, 3])) await ${charge};`,
    };
    const jobs = Object.entries({ ...keyed, ...left }).map(([name, body]) => job(body, name));
    const { written, safe, unsafe } = await stages(
      { "jobs.ts": HEAD + jobs.join("\n"), ...STRIPE },
      `import * as jobs from "../jobs.ts";
      import { made } from "../stripe.ts";
      globalThis.inPairs = (items, run) => Promise.all(items.map(run));
      const data = { customer: "ann", items: [{}, {}, {}] };
      const counts = {};
      for (const [name, work] of Object.entries(jobs)) {
        made.clear();
        await work(${JOB});
        const first = made.size;
        await work(${JOB});
        counts[name] = [first, made.size];
      }
      report(counts);`,
    );
    const expect = (names, counts) => Object.fromEntries(Object.keys(names).map((name) => [name, counts]));
    assert.deepEqual(written.result, expect({ ...keyed, ...left }, [3, 6]));
    assertLeft(safe, RULE);
    assert.deepEqual(unsafe.result, { ...expect(keyed, [3, 3]), ...expect(left, [3, 6]) });
    assert.deepEqual(unsafe.reported, [RULE]);
  });

  it("holds no value that a retry reads again", async () => {
    const { written, safe, unsafe } = await stages(
      {
        "bill.ts": `${HEAD}import { Pool } from "pg";\nexport const pool = new Pool();\n${job(`
          const { rows } = await pool.query("SELECT cents FROM usage WHERE customer = $1", [job.data.customer]);
          await stripe.paymentIntents.create({ customer: job.data.customer, amount: rows[0].cents, currency: "usd" });`)}`,
        ...STRIPE,
      },
      `import { pool, work } from "../bill.ts";
      import { made } from "../stripe.ts";
      let cents = 5000;
      pool.query = async () => ({ rows: [{ cents: cents++ }] });
      const data = { customer: "ann" };
      for (const _try of [1, 2]) await work(${JOB}).catch(() => {});
      report(made.size);`,
    );
    assert.deepEqual([written.result, unsafe.result], [2, 1]);
    assertLeft(safe, RULE);
    assert.match(unsafe.said, /may differ on a retry/);
  });

  it("is held back where a retry would get the first try's decline again", async () => {
    const { written, safe } = await stages(
      { "pay.ts": HEAD + job(`await stripe.charges.create({ amount: job.data.cents, currency: "usd" });`), ...STRIPE },
      `import { work } from "../pay.ts";
      import { made, server } from "../stripe.ts";
      const data = { cents: 500 };
      server.declines = 1;
      await work(${JOB}).catch(() => work(${JOB})).catch(() => {});
      report(made.size);`,
    );
    assert.deepEqual([written.result, safe.result], [1, 1]);
    assertLeft(safe, RULE);
    assert.match(safe.said, /first try's error/);
  });

  it("does not stop a mail for good after one 429 that a helper throws as a plain error", async () => {
    const all = await stages(
      {
        "mail.ts": `import type { Job } from "bullmq";
async function sendMail(to: string, body: string) {
  const res = await fetch("https://api.resend.com/emails", { method: "POST", body: JSON.stringify({ to, text: body }) });
  if (!res.ok) throw new Error(\`HTTP \${res.status}\`);
  return res.json();
}
${job("await sendMail(job.data.to, `${job.data.body} (${new Date().toISOString()})`);")}`,
      },
      `import { configure, memoryStore } from "surefoot-runtime";
      import { work } from "../mail.ts";
      configure({ store: memoryStore() });
      let [calls, sent] = [0, 0];
      globalThis.fetch = async () => (++calls === 1 ? new Response("", { status: 429 }) : (sent++, Response.json({})));
      const data = { to: "ann@example.test", body: "Hi" };
      await work(${JOB}).catch(() => work(${JOB})).catch(() => {});
      report(sent);`,
    );
    assert.deepEqual([all.written.result, all.safe.result, all.unsafe.result], [1, 1, 1]);
    assertLeft(all.unsafe, RULE);
  });

  it("keeps a retry after a 429 that the code throws as a plain error", async () => {
    const { written, unsafe } = await stages(
      {
        "order.ts": `import pRetry from "p-retry";
export const order = (sku: string) =>
  pRetry(async () => {
    const res = await fetch("https://shop.test/orders", { method: "POST", body: sku });
    if (!res.ok) throw new Error(\`HTTP \${res.status}\`);
    return res.status;
  }, { retries: 3, minTimeout: 1 });\n`,
      },
      `import { configure, memoryStore, withIntentScope } from "surefoot-runtime";
      import { order } from "../order.ts";
      configure({ store: memoryStore() });
      async function requestsAfter(status) {
        let calls = 0;
        globalThis.fetch = async () => new Response("", { status: ++calls === 1 ? status : 200 });
        await withIntentScope(status, () => order("a")).catch(() => {});
        return calls;
      }
      report([await requestsAfter(429), await requestsAfter(504)]);`,
    );
    assert.deepEqual(written.result, [2, 2]);
    assert.deepEqual(unsafe.result, [2, 1]);
  });
});

describe("a tool's key, before and after the fix", () => {
  const AUTH = {
    "auth.ts": `import { AsyncLocalStorage } from "node:async_hooks";
const current = new AsyncLocalStorage<{ email: string; stripeCustomerId: string }>();
export const asUser = <T>(id: string, run: () => T) => current.run({ email: id, stripeCustomerId: id }, run);
export const currentUser = async () => current.getStore()!;\n`,
  };
  const GRANT = `const user = await currentUser();
  const { id } = await stripe.customers.createBalanceTransaction(user.stripeCustomerId, { amount: -cents, currency: "usd" });
  return { id, account: user.email };`;
  const CLIENTS = `import { currentUser } from "./auth.ts";\nimport { stripe } from "./stripe.ts";\n`;
  const credit = (head, body) => `import { tool } from "ai";\nimport { z } from "zod";\n${head}
export const credit = tool({ inputSchema: z.object({ cents: z.number() }), execute: async ({ cents }) => {
  ${body}
} });\n`;
  // The message's id repeats across users, and Ann's call is retried.
  const DRIVER = `import { configure, memoryStore, withIntentScope } from "surefoot-runtime";
    import { asUser } from "../auth.ts";
    import { made } from "../stripe.ts";
    import { credit } from "../tools.ts";
    configure({ store: memoryStore() });
    const accounts = [];
    for (const user of ["ann", "ann", "bob"])
      accounts.push((await withIntentScope("m1", () => asUser(user, () => credit.execute({ cents: 5 })))).account);
    report({ accounts, credits: made.size });`;
  const accounts = ["ann", "ann", "bob"];

  it("covers the current user", async () => {
    const { written, safe, unsafe } = await stages({ "tools.ts": credit(CLIENTS, GRANT), ...AUTH, ...STRIPE }, DRIVER);
    assert.deepEqual(written.result, { accounts, credits: 3 });
    assertLeft(safe, RULE);
    assert.deepEqual(unsafe.result, { accounts, credits: 2 });
    assert.match(unsafe.said, /Before you run the fixed code: - .*withIntentScope\(/);
  });

  it("is not made where only a helper knows the user", async () => {
    const { unsafe } = await stages(
      {
        "tools.ts": credit(`import { grantCredit } from "./service.ts";`, "return await grantCredit(cents);"),
        "service.ts": `${CLIENTS}export async function grantCredit(cents: number) {\n  ${GRANT}\n}\n`,
        ...AUTH,
        ...STRIPE,
      },
      DRIVER,
    );
    assert.deepEqual(unsafe.result, { accounts, credits: 3 });
    assertLeft(unsafe, RULE);
  });
});

describe("a key that belongs in another file, before and after the fix", () => {
  const SERVICES = {
    ...STRIPE,
    "pay.ts": `import { stripe } from "./stripe.ts";
export async function charge(customer: string, amount: number) {
  return stripe.charges.create({ customer, amount, currency: "usd" });
}
export const options = () => ({ idempotencyKey: crypto.randomUUID() });
`,
    "orders.ts": `import { charge } from "./pay.ts";
export async function settle(customer: string, items: number) {
  await charge(customer, items * 100);
}
export const atTheTill = (customer: string) => charge(customer, 100);
`,
  };

  it("stops each job's repeat, and leaves the helper's other callers as they were", async () => {
    const jobs = {
      direct: `await charge(job.data.customer, 100);`,
      deep: `await settle(job.data.customer, 1);`,
      twice: `await settle(job.data.customer, 1); await settle(job.data.customer, 1);`,
      random: `await stripe.charges.create({ customer: job.data.customer, amount: 100 }, options());`,
    };
    const head = `${HEAD}import { charge, options } from "./pay.ts";\nimport { settle } from "./orders.ts";\n`;
    const { written, safe, unsafe } = await stages(
      {
        "jobs.ts":
          head +
          Object.entries(jobs)
            .map(([name, body]) => job(body, name))
            .join("\n"),
        ...SERVICES,
      },
      `import * as jobs from "../jobs.ts";
      import { atTheTill } from "../orders.ts";
      import { made } from "../stripe.ts";
      const data = { customer: "ann" };
      const counts = {};
      for (const [name, work] of Object.entries({ ...jobs, till: () => atTheTill("ann") })) {
        made.clear();
        counts[name] = [];
        for (const id of ["1", "1", "2"]) {
          await work({ ...${JOB}, id });
          counts[name].push(made.size);
        }
      }
      report(counts);`,
    );
    const [always, once] = [
      [1, 2, 3],
      [1, 1, 2],
    ];
    assert.deepEqual(written.result, { direct: always, deep: always, twice: [2, 4, 6], random: always, till: always });
    assertLeft(safe, RULE);
    assert.deepEqual(unsafe.result, { direct: once, deep: once, twice: [2, 2, 4], random: once, till: always });
    assert.deepEqual([unsafe.reported, unsafe.setUp], [[], []]);
  });

  it("leaves a finding until the turn has a scope", async () => {
    const agent = `import { generateText, tool } from "ai";
import { z } from "zod";
import { charge } from "./pay.ts";
export const pay = tool({ inputSchema: z.object({ customer: z.string() }), execute: ({ customer }) => charge(customer, 100) });
export const answer = (prompt: string) => generateText({ model: "some/model", prompt, tools: { pay } });
`;
    const { written, unsafe } = await stages(
      { "agent.ts": agent, ...SERVICES },
      `import { withIntentScope } from "surefoot-runtime";
      import { pay } from "../agent.ts";
      import { made } from "../stripe.ts";
      for (const customer of ["ann", "ann", "bob"]) await withIntentScope("turn", () => pay.execute({ customer }));
      report(made.size);`,
    );
    assert.deepEqual([written.result, unsafe.result], [3, 2]);
    assert.deepEqual([written.setUp, unsafe.setUp], [[], ["require-intent-scope"]]);
  });
});
