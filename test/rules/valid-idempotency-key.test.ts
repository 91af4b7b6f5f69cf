import assert from "node:assert/strict";
import { inFunction, inJob, RESEND, SLACK, STRIPE } from "./effects.ts";
import { assertHolds, findings, fixed, itReports } from "./samples.ts";

const RULE = "valid-idempotency-key";
const HASH = `import { createHash } from "node:crypto"; const hash = (text) => createHash("sha256").update(text).digest("hex");`;
const square = (key, mark = "") =>
  inFunction(
    `import { square } from "./square"; ${HASH}`,
    `await square.payments.create({ idempotencyKey: ${key}, cents });${mark}`,
  );
const queue = (key, mark = "") =>
  inFunction(`import { Queue } from "bullmq";`, `await new Queue("q").add("n", { cents }, { jobId: ${key} });${mark}`);
const cdp = (key, mark = "") =>
  inFunction(
    `import { CdpClient } from "@coinbase/cdp-sdk";`,
    `await new CdpClient().evm.sendTransaction({ cents, idempotencyKey: ${key} });${mark}`,
  );
const discord = (options, mark = "") =>
  inFunction(
    `import type { TextChannel } from "discord.js"; declare const channel: TextChannel;`,
    `await channel.send({ content: id, ${options} });${mark}`,
  );
const stamped = (at) => `stripe.charges.create({ amount: cents, metadata: { at: ${at} } }, { idempotencyKey: id })`;
const paypal = (header, mark = "") =>
  inFunction(
    "",
    `await fetch("https://api-m.paypal.com/v2/checkout/orders", { method: "POST", headers: { "${header}": id } });${mark}`,
  );

describe(RULE, () => {
  describe("reports", () =>
    itReports(RULE, {
      "a key among Stripe's params": inFunction(
        STRIPE,
        `await stripe.charges.create({ amount: cents, idempotencyKey: id }); // <- elsewhere`,
      ),
      "a key among the params that follow an id": inFunction(
        STRIPE,
        `await stripe.charges.capture(id, { amount: cents, idempotencyKey: id }); // <- elsewhere`,
      ),
      "a number as a job's id": queue("String(cents)", " // <- refused"),
      "a key in a mail's own headers": inFunction(
        RESEND,
        `await resend.emails.send({ to: id, headers: { "Idempotency-Key": id } }); // <- elsewhere`,
      ),
      "a header that the host does not read": paypal("Idempotency-Key", " // <- elsewhere"),
      "a key for an API that takes none": inFunction(
        SLACK,
        `await slack.chat.postMessage({ channel: id, idempotency_key: id }); // <- nowhere`,
      ),
      "a nonce that is not enforced": discord("nonce: id", " // <- off"),
      "a digest that is too long": square("hash(id)", " // <- tooLong"),
      "a UUID with too long a prefix": `import { v5 } from "uuid"; ${square("`booking-charge-${v5(id, NS)}`", " // <- tooLong")}`,
      "a UUID as a nonce": `import { intentKey } from "surefoot-runtime"; ${discord(`nonce: intentKey("a", id), enforceNonce: true`, " // <- tooLong")}`,
      "a colon in a job's id": queue("`sync:${id}`", " // <- refused"),
      "text where a UUID is wanted": cdp("`pay-${id}`", " // <- notUuid"),
      "a header outside Latin-1": paypal("PayPal-Request-Id", " // <- refused").replace(": id }", ": `注文-${id}` }"),
      "a time in the body": inJob(STRIPE, `await ${stamped("new Date().toISOString()")}; // <- changingBody`),
    }));

  describe("is silent on", () =>
    itReports(RULE, {
      "a copy of the key in metadata": inFunction(
        STRIPE,
        `await stripe.charges.create({ metadata: { idempotencyKey: id } }, { idempotencyKey: id });`,
      ),
      "a key that travels in a job's data": inFunction(
        `import { Queue } from "bullmq";`,
        `await new Queue("q").add("n", { idempotencyKey: id });`,
      ),
      "the header in any case": paypal("paypal-request-id"),
      "a digest that is cut": square("hash(id).slice(0, 45)"),
      "a length that is not known": square("`charge-${id}`"),
      "the two colons that BullMQ lets through": queue("`a:${id}:b`"),
      "an id that may be a UUID": cdp("id"),
      "a time that is made before the retries": inFunction(
        `import pRetry from "p-retry"; ${STRIPE}`,
        `const at = Date.now(); await pRetry(() => ${stamped("at")});`,
      ),
      "a time that a step has kept": inFunction(
        STRIPE,
        `const at = await step.run("now", () => Date.now()); await step.run("pay", () => ${stamped("at")});`,
      ),
      "a time in the options": inJob(
        STRIPE,
        `await stripe.charges.create({ amount: cents }, { idempotencyKey: id, timeout: end - Date.now() });`,
      ),
      "a random key, which is another rule's": square("`booking-charge-${crypto.randomUUID()}`"),
    }));

  it("leaves to strict what only newer versions of Stripe ignore", () => {
    const sample = inFunction(STRIPE, `await stripe.charges.capture(id, { idempotencyKey: id });`);
    assert.deepEqual(findings(RULE, sample), []);
    assertHolds(fixed(sample, { preset: "strict" }).text, `capture(id, {}, { idempotencyKey: id })`);
  });

  it("is the only finding for a misplaced key in a job", () => {
    const sample = inJob(STRIPE, `await stripe.charges.create({ amount: cents, idempotencyKey: id });`);
    assert.deepEqual(
      findings(undefined, sample).map(({ messageId }) => messageId),
      ["elsewhere"],
    );
  });

  describe("its fix", () => {
    const fix = (sample) => fixed(sample, { rule: RULE }).text;
    it("moves a key", () =>
      assertHolds(
        fix(inFunction(STRIPE, `await stripe.charges.create({ amount: cents, idempotencyKey: id });`)),
        `({ amount: cents }, { idempotencyKey: id })`,
      ));
    it("renames an option or a header", () => {
      assertHolds(
        fix(inFunction(STRIPE, `await stripe.charges.create({}, { idempotency_key: id });`)),
        `({}, { idempotencyKey: id })`,
      );
      assertHolds(fix(paypal("Idempotency-Key")), `{ "PayPal-Request-Id": id }`);
    });
    it("keeps metadata", () =>
      assertHolds(
        fix(inFunction(STRIPE, `await stripe.charges.create({ metadata: { idempotencyKey: id } });`)),
        `{ idempotencyKey: id } }, { idempotencyKey: id })`,
      ));
    it("hashes a key, and gives it no scope that it did not have", () =>
      assertHolds(fix(square("hash(id)")), `intentKey("main: payments.create", hash(id), { scope: null })`));
    it("hashes a key where it is written, and not in a slot that other callers share", () => {
      const sample = `import { Queue } from "bullmq"; const add = (jobId?: string) => new Queue("q").add("n", {}, { jobId });
    export const sync = (id: string) => Promise.all([add(), add(\`sync:\${id}\`)]);`;
      assertHolds(fix(sample), "{ jobId })", 'add(intentKey("sync: Queue.add", `sync:${id}`, { scope: null }))');
    });
    it("enforces a nonce, at a length that fits", () =>
      assertHolds(
        fix(discord("nonce: `a-nonce-that-is-far-too-long-${id}`")),
        `{ scope: null, maxLength: 25 }), enforceNonce: true`,
      ));
    it("guards a request whose body changes", () =>
      assertHolds(
        fix(inJob(STRIPE, `await ${stamped("Date.now()")};`)),
        `await guardEffect(`,
        "params: { cents, id }",
      ));
  });

  describe("a request of its own", () =>
    itReports(RULE, {
      "a time in words": inJob(
        RESEND,
        `await resend.emails.send({ text: new Date().toLocaleString() }, { idempotencyKey: id }); // <- changingBody`,
      ),
      "but not a month": inJob(
        RESEND,
        `await resend.emails.send({ text: new Date().toLocaleString("en", { month: "long" }) }, { idempotencyKey: id });`,
      ),
      "a key among the options of fetch": inFunction(
        "",
        `await fetch("https://api.resend.com/emails", { method: "POST", idempotencyKey: id }); // <- elsewhere`,
      ),
    }));
});
