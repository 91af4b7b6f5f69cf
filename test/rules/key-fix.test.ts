import assert from "node:assert/strict";
import { fixer } from "./compile.ts";
import { assertHolds, assertNoFix, fixed } from "./samples.ts";

const RULE = "no-random-idempotency-key";
const HEAD = `import { randomUUID } from "node:crypto"; import Stripe from "stripe"; const stripe = new Stripe("k");`;
const TOOL = `import { tool } from "ai"; import { z } from "zod"; ${HEAD}`;
const SCHEMA = `inputSchema: z.object({ orderId: z.string(), charge: z.string(), cents: z.number(), key: z.string().optional() })`;

describe("the fix of no-random-idempotency-key", () => {
  const { fix, programs } = fixer(import.meta.dirname, RULE);

  it("covers what is sent and the ids that are not, and says why it is unsafe", () => {
    const { text, applied } = fix(
      `
      ${TOOL}
      export const refund = tool({ ${SCHEMA}, execute: async ({ charge, cents }) =>
        stripe.refunds.create({ charge, amount: Math.round(cents) }, { idempotencyKey: randomUUID() }) });`,
      `({ charge, cents, orderId })`,
      `intentKey("refund: refunds.create", { charge, cents, orderId })`,
    );
    assert.doesNotMatch(text, /randomUUID/);
    assert.match(applied[0].unsafe, /Two identical requests in one scope count as one.*withIntentScope/);
  });

  it("takes the scope from a job's second parameter, although the job has no first", () => {
    const { text } = fixed(`import { schedules } from "@trigger.dev/sdk"; ${HEAD}
      export const daily = schedules.task({ id: "daily", run: async () => {
        await stripe.payouts.create({ amount: 100, currency: "eur" }, { idempotencyKey: randomUUID() });
      } });`);
    assertHolds(text, "async (_unused, context) =>", "{ scope: context.ctx.run.id }");
  });

  it("lets a supplied key win, and reaches past what is declared later", () => {
    fix(
      `
      import { tool } from "ai"; import { z } from "zod"; import { randomUUID } from "node:crypto";
      export const refund = tool({ ${SCHEMA}, execute: async (input) => {
        const key = input.key || randomUUID();
        const body: Record<string, unknown> = { charge: input.charge };
        if (input.cents) body.amount = input.cents;
        await fetch(\`https://shop.test/orders/\${input.orderId}/refunds\`, { method: "POST", headers: { "Idempotency-Key": key }, body: JSON.stringify(body) });
        return { key };
      } });`,
      `input.key || intentKey("refund: POST /orders/*/refunds", { orderId: input.orderId, charge: input.charge, cents: input.cents })`,
    );
  });

  it("replaces only the fallback inside a longer key", () => {
    fix(
      `
      ${HEAD}
      export const pay = (charge: string, key?: string) => stripe.refunds.create({ charge }, { idempotencyKey: \`r-\${key ?? randomUUID()}\` });`,
      '`r-${key ?? intentKey("pay: refunds.create", { charge })}`',
    );
  });

  it("turns a default into a fallback", () => {
    fix(
      `
      ${HEAD}
      export const pay = (charge: string, key: string = randomUUID()) => stripe.refunds.create({ charge }, { idempotencyKey: key });
      export const payToo = ({ idempotencyKey = randomUUID(), charge }: { idempotencyKey?: string; charge: string }) =>
        stripe.refunds.create({ charge }, { idempotencyKey });`,
      `key?: string)`,
      `key ?? intentKey("pay: refunds.create", { charge })`,
      `({ idempotencyKey, charge }:`,
      `idempotencyKey: idempotencyKey ?? intentKey(`,
    );
  });

  it("gives two effects two keys, also where they shared one", () => {
    const { text } = fix(
      `
      ${HEAD}
      export async function pay(charge: string) {
        const idempotencyKey = randomUUID();
        await stripe.refunds.create({ charge, amount: 1 }, { idempotencyKey });
        await stripe.refunds.create({ charge, amount: 2 }, { idempotencyKey });
      }`,
      `"pay: refunds.create", { charge }`,
      `"pay: refunds.create #2", { charge }`,
    );
    assert.doesNotMatch(text, /randomUUID/);
  });

  it("leaves out what changes on each try, and keeps the stable part of the old key", () => {
    const { applied } = fix(
      `
      import Stripe from "stripe"; const stripe = new Stripe("k");
      export async function pay(charge: string, tenant: string) {
        const now = Date.now();
        const params = { charge, metadata: { day: new Date().toISOString().slice(0, 10) } };
        await stripe.refunds.create(params, { idempotencyKey: \`\${tenant}-\${now}\` });
      }`,

      `intentKey("pay: refunds.create", { charge, tenant })`,
    );
    assert.match(applied[0].unsafe, /may differ on a retry/);
  });

  it("guards a request whose body the provider would refuse under a stable key", () => {
    fix(
      `
      ${HEAD}
      export async function pay(charge: string) {
        await stripe.refunds.create({ charge, metadata: { at: Date.now() } }, { idempotencyKey: randomUUID() });
      }`,
      `guardEffect({ action: "pay: refunds.create", params: { charge }, keyed: { forMs: 86400000 } }, (key) =>`,
      `{ idempotencyKey: key }`,
    );
  });

  it("leaves out a model's words", () => {
    fix(
      `
      import { generateText, type LanguageModel } from "ai"; ${HEAD}
      declare const model: LanguageModel;
      export async function pay(charge: string) {
        const { text } = await generateText({ model, prompt: charge });
        await stripe.refunds.create({ charge, metadata: { text } }, { idempotencyKey: randomUUID() });
      }`,
      `intentKey("pay: refunds.create", { charge })`,
    );
  });

  it("lets its arguments stand in for unknown code, and offers nothing where it has none", () => {
    const paying = (amount) => `
      ${HEAD}
      declare function nextAmount(): Promise<number>;
      declare function feeFor(cents: number): number;
      export async function pay(charge: string, cents: number) {
        await stripe.refunds.create({ charge, amount: ${amount} }, { idempotencyKey: randomUUID() });
        return nextAmount;
      }`;
    const { text } = fix(paying("feeFor(cents)"), `{ charge, cents }`);
    assert.equal(text.match(/feeFor\(cents\)/g).length, 1);
    assertNoFix(RULE, paying("await nextAmount()"));
  });

  it("covers what an inner function sends", () => {
    fix(
      `
      ${HEAD}
      export async function pay(charge: string, amount: number) {
        const idempotencyKey = randomUUID();
        const send = () => stripe.refunds.create({ charge, amount }, { idempotencyKey });
        await send();
      }`,
      `intentKey("pay: refunds.create", { charge, amount })`,
    );
  });

  it("covers what steers a value, here or in a helper", () => {
    fix(
      `
      ${HEAD}
      export async function pay(tier: string) {
        const idempotencyKey = randomUUID();
        let amount = 50;
        if (tier === "gold") amount = 100;
        await stripe.refunds.create({ amount }, { idempotencyKey });
        return idempotencyKey;
      }
      const PRICES: Record<string, number> = { gold: 100 };
      const send = (tier: string, idempotencyKey: string) => stripe.refunds.create({ amount: PRICES[tier] }, { idempotencyKey });
      export const payToo = (tier: string) => send(tier, randomUUID());`,
      `intentKey("pay: refunds.create", { tier })`,
      `intentKey("payToo: refunds.create", { tier })`,
    );
  });

  it("covers the method and the body that come in a parameter", () => {
    fix(
      `
      export const request = (path: string, init?: RequestInit) => fetch(path, { ...init, headers: { "Idempotency-Key": crypto.randomUUID() } });`,
      `{ path, method: init?.method, body: init?.body }`,
    );
  });

  it("covers a card's token, but no credential", () => {
    fix(
      `
      export async function pay(cardToken: string, accessToken: string) {
        await fetch("/pay", { method: "POST", body: JSON.stringify({ cardToken, accessToken }), headers: { "Idempotency-Key": crypto.randomUUID() } });
      }`,
      `{ cardToken })`,
    );
  });

  it("covers a form by what is put into it", () => {
    fix(
      `
      export async function pay(cents: number) {
        const form = new FormData();
        form.append("amount", String(cents));
        await fetch("/pay", { method: "POST", body: form, headers: { "Idempotency-Key": crypto.randomUUID() } });
      }`,
      `intentKey("pay: POST /pay", { cents })`,
    );
  });

  it("does not read a member that only a later test makes safe", () => {
    fix(
      `
      export async function pay(order: { card?: { id: string } }) {
        const key = crypto.randomUUID();
        if (order.card) await fetch("/pay", { method: "POST", body: order.card.id, headers: { "Idempotency-Key": key } });
      }`,
      `{ card: order.card }`,
    );
  });

  it("tells the turns of a loop apart", () => {
    fix(
      `
      ${HEAD}
      export async function pay(charges: string[]) {
        await Promise.all(charges.map((charge, at) => stripe.refunds.create({ charge }, { idempotencyKey: randomUUID() }).then(() => at)));
        await Promise.all(charges.map(charge => stripe.refunds.create({ charge }, { idempotencyKey: randomUUID() })));
        for (const charge of charges) await stripe.charges.capture(charge, {}, { idempotencyKey: randomUUID() });
      }`,
      `{ charge, at }`,
      `charges.map((charge, index) => stripe`,
      `for (const [index, charge] of charges.entries())`,
      `"pay: charges.capture", { charge, index }`,
    );
  });

  it("keeps a value random that is also written somewhere", () => {
    const { text } = fix(
      `
      ${HEAD}
      declare function announce(id: string): Promise<void>;
      export async function pay(charge: string) {
        const id = randomUUID();
        await stripe.refunds.create({ charge }, { idempotencyKey: id });
        await announce(id);
      }`,
      `idempotencyKey: intentKey(`,
    );
    assertHolds(text, "const id = randomUUID();");
  });

  it("hands the key to a helper that builds the headers", () => {
    fix(
      `
      const headers = (token: string) => ({ token, "Idempotency-Key": crypto.randomUUID() });
      export const pay = (body: string) => fetch("/pay", { method: "POST", body, headers: headers("t") });
      export const undo = (body: string) => fetch("/undo", { method: "POST", body, headers: headers("t") });`,
      `(token: string, idempotencyKey: string) => ({ token, "Idempotency-Key": idempotencyKey })`,
      `headers("t", intentKey("pay: POST /pay", { body }))`,
      `headers("t", intentKey("undo: POST /undo", { body }))`,
    );
  });

  it("keys a shared request function on all that its callers choose", () => {
    fix(
      `
      export function request(method: string, path: string, body?: unknown) {
        return fetch(\`https://shop.test\${path}\`, { method, body: JSON.stringify(body), headers: { "Idempotency-Key": crypto.randomUUID() } });
      }`,
      `{ method, path, body }`,
    );
  });

  it("replaces the call of a helper that only makes ids, and drops the helper", () => {
    const { text } = fix(
      `
      ${HEAD}
      function newKey() { return \`k-\${randomUUID()}\`; }
      export const pay = (charge: string) => stripe.refunds.create({ charge }, { idempotencyKey: newKey() });`,
      `idempotencyKey: intentKey(`,
    );
    assert.doesNotMatch(text, /newKey|randomUUID/);
  });

  it("drops a call id's parameter, and a key that the model made up", () => {
    const { text, applied } = fix(`
      import { tool } from "ai"; import { z } from "zod"; import Stripe from "stripe"; const stripe = new Stripe("k");
      export const a = tool({ inputSchema: z.object({ charge: z.string() }),
        execute: ({ charge }, { toolCallId }) => stripe.refunds.create({ charge }, { idempotencyKey: toolCallId ?? crypto.randomUUID() }) });
      export const b = tool({ inputSchema: z.object({ charge: z.string(), nonce: z.string().describe("A fresh UUID") }),
        execute: (input) => stripe.refunds.create({ charge: input.charge }, { idempotencyKey: input.nonce }) });`);
    assert.doesNotMatch(text, /toolCallId|randomUUID|nonce/);
    assert.match(applied[1].unsafe, /no longer takes its key/);
  });

  it("takes a LangChain thread as a parameter, and a LangGraph task as the scope", () => {
    const { applied } = fix(
      `
      import { tool } from "@langchain/core/tools"; import { Annotation, StateGraph } from "@langchain/langgraph"; import { z } from "zod"; ${HEAD}
      export const refund = tool(({ charge }) => stripe.refunds.create({ charge }, { idempotencyKey: randomUUID() }), { name: "refund", schema: z.object({ charge: z.string() }) });
      new StateGraph(Annotation.Root({ charge: Annotation<string> })).addNode("pay", async (state) => {
        await stripe.refunds.create({ charge: state.charge }, { idempotencyKey: randomUUID() });
        return {};
      });`,
      `({ charge }, config)`,
      `{ charge, threadId: config.configurable?.thread_id })`,
      `{ scope: config.configurable?.checkpoint_ns as string | undefined }`,
    );
    assert.deepEqual(
      applied.map(({ unsafe }) => /withIntentScope/.test(unsafe)),
      [true, false],
    );
  });

  it("fits a short slot", () => {
    const { text } = fixed(
      `export const say = (channel, content) => channel.send({ content, nonce: crypto.randomUUID(), enforceNonce: true });`,
    );
    assertHolds(text, `{ maxLength: 25 }`);
  });

  it("offers a guard on the ids where the model writes text", () => {
    const { text } = fixed(
      `
      ${TOOL}
      export const refund = tool({ inputSchema: z.object({ charge: z.string(), note: z.string() }), execute: async ({ charge, note }) => {
        const made = await stripe.refunds.create({ charge, metadata: { note } }, { idempotencyKey: randomUUID() });
        return { id: made.id };
      } });`,
      { choice: 1 },
    );
    assertHolds(
      text,
      `params: { charge }, keyed: { forMs: 86400000 } }, (key) => stripe.refunds.create(`,
      `{ idempotencyKey: key }`,
    );
    programs.add(text);
  });

  it("offers nothing where it cannot see what is sent, or the key is shared", () => {
    const send = (body) =>
      `fetch("/pay", { method: "POST", body: ${body}, headers: { "Idempotency-Key": crypto.randomUUID() } })`;
    assertNoFix(RULE, `export const upload = (form: FormData) => ${send("form")};`);
    assertNoFix(
      RULE,
      `const stamp = (cart) => JSON.stringify({ cart, at: Date.now() }); export const pay = (cart) => ${send("stamp(cart)")};`,
    );
    assertNoFix(RULE, `export const headers = () => ({ "Idempotency-Key": crypto.randomUUID() });`);
    assertNoFix(
      RULE,
      `
      const headers = () => ({ "Idempotency-Key": crypto.randomUUID() });
      export const pay = (body) => fetch("/pay", { method: "POST", body, headers: headers() });
      export const other = () => somePackage.send(headers());`,
    );
    assertNoFix(
      RULE,
      `
      ${HEAD}
      const keyOr = (key) => key ?? randomUUID();
      export const pay = (charge, key) => stripe.refunds.create({ charge }, { idempotencyKey: keyOr(key) });`,
    );
    assertNoFix(
      RULE,
      `
      export async function pay(body) {
        const headers = { "Idempotency-Key": crypto.randomUUID() };
        await fetch("/a", { method: "POST", body, headers });
        await fetch("/b", { method: "POST", body, headers });
      }`,
    );
  });

  it("leaves code that compiles under strict", () => programs.assertAllCompile());
});
