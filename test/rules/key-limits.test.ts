import assert from "node:assert/strict";
import { assertHolds, assertNoFix, findings, fixed } from "./samples.ts";

const RULE = "require-idempotency-key";

const job = (body, head = "") => `import { Worker } from "bullmq"; import { Resend } from "resend"; ${head}
const resend = new Resend();
new Worker("mail", async (job) => {
  ${body}
});`;
const SEND = `resend.emails.send({ to: job.data.to, text: "hi" })`;

const tool = (head, body) => `import { tool } from "ai"; import Stripe from "stripe"; ${head}
const stripe = new Stripe("key");
export const act = tool({ execute: async ({ amount, text }) => {
  ${body}
} });`;

describe("where a key or a guard would do harm", () => {
  it("gives no key to a job that the file runs again after it has completed", () => {
    assertNoFix(RULE, job(`await ${SEND};`, `export const again = (job) => job.retry("completed");`));
  });

  it("gives no key to a handler that is also mapped over a list", () => {
    const sample = `import { Worker } from "bullmq"; import { Resend } from "resend"; const resend = new Resend();
      async function work(job) { await ${SEND}; }
      new Worker("mail", work);
      export const all = (jobs) => Promise.all(jobs.map(work));`;
    assertNoFix(RULE, sample);
  });

  it("puts no string into a variable of type UUID", () => {
    const body = `const key: UUID = randomUUID(); await ${SEND.replace("})", "}, { idempotencyKey: key })")};`;
    assertNoFix("no-random-idempotency-key", job(body, `import { randomUUID, type UUID } from "node:crypto";`));
  });

  it("types the index that it adds beside a typed item", () => {
    const body = `await Promise.all(job.data.list.map((to: string) => resend.emails.send({ to, text: "hi" })));`;
    assertHolds(fixed(job(body), { rule: RULE }).text, "(to: string, index: number) =>");
  });

  it("keeps in the key a customer that a shared object gives", () => {
    const charge = `return stripe.charges.create({ customer: session.customer, amount });`;
    const sessions = [
      `export const session = { customer: "" };`,
      `import { als } from "x"; const session = { get customer() { return als.getStore(); } };`,
    ];
    for (const head of sessions)
      assertHolds(fixed(tool(head, charge), { rule: RULE }).text, "{ customer: session.customer, amount })");
  });

  it("puts no guard around a request whose refusal only its body shows", () => {
    const post = `const reply = await fetch("https://slack.com/api/chat.postMessage", { method: "POST", body: text });
      if (!(await reply.json()).ok) throw new Error("refused");`;
    assertNoFix(RULE, tool("", post), "strict");
  });

  it("gives no nonce to a Discord webhook, and takes a shard's message for no effect", () => {
    const head = `import { Client } from "discord.js"; const client = new Client();`;
    const hook = `const channel = await client.channels.fetch(job.data.id);
      const hooks = await channel.fetchWebhooks();
      await hooks.first().send({ content: job.data.text });`;
    assert.doesNotMatch(fixed(job(hook, head), { rule: RULE, preset: "strict" }).text, /nonce/i);
    assert.deepEqual(findings(RULE, job(`await client.shard.send({ text: job.data.text });`, head), "strict"), []);
  });

  it("does not raise a column named version that is typed as text", () => {
    const sample = (type) => `import { generateText } from "ai"; import pg from "pg"; const pool = new pg.Pool();
      export async function act(id: string) {
        const { rows } = await pool.query<{ status: string; version: ${type} }>("select status, version from t where id = $1", [id]);
        const row = rows[0];
        const { text } = await generateText({ prompt: row.status });
        await pool.query("update t set status = $2 where id = $1", [id, text]);
      }`;
    const fix = (type) => fixed(sample(type), { rule: "no-unversioned-decision", preset: "strict" });
    assert.doesNotMatch(fix("string").text, /version \+ 1/);
    assert.match(fix("number").applied[0].unsafe, /`version` must be an integer that is never null/);
  });
});
