import assert from "node:assert/strict";
import { CHARGE, inFunction, inJob, inTool, RESEND, STRIPE } from "./effects.ts";
import { assertHolds, assertReports, findings, fixed } from "./samples.ts";

const RULE = "require-idempotency-key";
const fix = (sample, preset) => fixed(sample, { rule: RULE, preset });
const stripeFetch = (headers) =>
  `await fetch("https://api.stripe.com/v1/charges", { method: "POST", body: \`\${id}\${cents}\`, headers: ${headers} });`;

describe("the traps of writing a key", () => {
  it("Stripe's options come after params that are left out, and never after a spread", () => {
    assertHolds(
      fix(inJob(STRIPE, `await stripe.transfers.createReversal(id);`)).text,
      `createReversal(id, {}, { idempotencyKey: `,
    );
    assertHolds(
      fix(inJob(STRIPE, `await stripe.charges.create({ amount: cents }, { timeout: 1 });`)).text,
      `{ timeout: 1, idempotencyKey: `,
    );
    assertReports(RULE, inJob(STRIPE, `await stripe.charges.create(...job.data.values);`));
  });

  it("a key that is undefined counts as none, and is never sent as a header", () => {
    assertReports(
      RULE,
      inJob(STRIPE, `await stripe.charges.create({ amount: cents }, { idempotencyKey: undefined }); // <- missing`),
    );
    const { text } = fix(inJob(`async function pay(id, cents) { ${stripeFetch("{}")} }`, `await pay(id, cents);`));
    assertHolds(text, `...(idempotencyKey ? { "Idempotency-Key": idempotencyKey } : {})`);
  });

  it("a key is a hash, cut to fit the shortest slot", () => {
    const head = `import type { TextChannel } from "discord.js"; declare const channel: TextChannel;`;
    assertHolds(
      fix(inJob(head, `await channel.send({ content: id });`)).text,
      `nonce: intentKey(`,
      `maxLength: 25 }), enforceNonce: true`,
    );
  });

  it("sibling calls and the turns of a loop get different keys, and a key with no scope is unsafe", () => {
    const { text } = fix(inJob(STRIPE, `await ${CHARGE};\nfor (let part = 0; part < 3; part++) await ${CHARGE};`));
    assertHolds(text, `"work: charges.create", { id, cents }`, `"work: charges.create #2", { id, cents, part }`);
    assert.match(
      fix(inTool(STRIPE, `await ${CHARGE};`)).applied[0].unsafe,
      /Two identical requests in one scope count as one/,
    );
  });

  it("a request whose body changes gets a guard, whose key lets a retry out without a second charge", () => {
    const { text } = fix(
      inJob(STRIPE, `await stripe.charges.create({ amount: cents, metadata: { at: Date.now() } });`),
    );
    assertHolds(text, "await guardEffect(", "params: { cents, id }", "keyed: {", "{ idempotencyKey: key }");
  });

  it("a random key is right when it is made outside what runs again, and a tool itself runs again", () => {
    const body = `const idempotencyKey = crypto.randomUUID(); await pRetry(() => stripe.charges.create({ amount: cents }, { idempotencyKey }));`;
    const head = `import pRetry from "p-retry"; ${STRIPE}`;
    assert.deepEqual(findings(undefined, inFunction(head, body)), []);
    assert.equal(findings("no-random-idempotency-key", inTool(head, body)).length, 1);
  });

  it("Mercado Pago gets a guard, as a key would stick to its config", () => {
    const { text } = fix(
      inJob(`import { Payment } from "mercadopago";`, `await new Payment(config).create({ body: { cents } });`),
    );
    assertHolds(text, "await guardEffect(");
    assert.doesNotMatch(text, /idempotencyKey/);
  });

  it("no guard goes around a helper that hides a returned failure", () => {
    const [finding] = findings(RULE, {
      "main.ts": inJob(`import { mail } from "./mail.ts";`, `await mail(id);`),
      "mail.ts": `${RESEND} export async function mail(to) { const { error } = await resend.emails.send({ to }); return !error; }`,
    });
    assert.deepEqual(
      finding.repair().fixes.map(({ title }) => title),
      ["Send a key that is derived from the intent"],
    );
  });

  it("a Headers instance is never spread, and a header is found in any case", () => {
    const { text } = fix(inJob(`const headers = new Headers({ Accept: "*/*" });`, stripeFetch("headers")));
    assertHolds(text, "await guardEffect(", "headers: headers }");
    assertReports(RULE, inJob("", stripeFetch(`{ "IDEMPOTENCY-KEY": id }`)));
  });

  it("the context is taken from where the imported SDK puts it", () => {
    const declared = (from, rest) =>
      fix(`import { tool } from "${from}"; ${STRIPE} export const pay = tool(${rest});`).text;
    const handler = `async ({ id, cents }) => ${CHARGE}`;
    assertHolds(
      declared("@langchain/core/tools", `${handler}, { name: "pay" }`),
      "({ id, cents }, config)",
      "config.configurable?.thread_id",
    );
    assert.doesNotMatch(declared("ai", `{ execute: ${handler} }`), /config|thread/);
  });

  it("the model is never asked for a key", () =>
    assertHolds(
      fix(inTool(STRIPE, `await ${CHARGE};`)).text,
      "z.object({ id: z.string(), cents: z.number() })",
      "async ({ id, cents }) =>",
    ));
});
