import assert from "node:assert/strict";
import { fixer } from "./compile.ts";
import { assertNoFix } from "./samples.ts";

const RULE = "no-check-then-act";
const AI = `import { generateText, type LanguageModel } from "ai"; declare const model: LanguageModel;`;
const PG = `${AI} import { Pool } from "pg"; const pool = new Pool();`;
const REDIS = `${AI} import { Redis } from "ioredis"; const redis = new Redis();`;
const JUDGE = `const { text } = await generateText({ model, prompt: id }); if (text !== "yes") return;`;
const COUNT = `(await pool.query<{ n: number }>("SELECT count(*)::int AS n FROM seats WHERE team = $1", [id]))`;
const INSERT = `await pool.query("INSERT INTO seats (team) VALUES ($1)", [id]);`;

describe("the fix of no-check-then-act", () => {
  const { fix, programs } = fixer(import.meta.dirname, RULE);

  it("counts first, and gives the slot back on a refusal", () => {
    const { text, applied } = fix(
      `
      ${REDIS}
      export async function ask(key: string) {
        const used = Number((await redis.get(key)) ?? 0);
        if (used >= 5) return "Spent";
        const { text } = await generateText({ model, prompt: key });
        await redis.incr(key); // One more.
        return text;
      }`,
      `const taken = await redis.incr(key); const used = taken - 1; if (used >= 5) { await redis.decr(key); return "Spent"; }`,
    );
    assert.match(text, /\n {2}\/\/ One more\.\n/);
    assert.match(applied[0].unsafe, /throws/);
  });

  it("does not count first where the key's lifetime is set after the work", () =>
    assertNoFix(
      RULE,
      `
      ${REDIS}
      export async function ask(key: string) {
        if (Number(await redis.get(key)) >= 5) return;
        await generateText({ model, prompt: key });
        const total = await redis.incr(key);
        if (total === 1) await redis.expire(key, 60);
      }`,
    ));

  it("restates the test for the new value, through constants and earlier tests", () => {
    const { applied } = fix(
      `
      ${PG}
      export async function seat(id: string, max: number) {
        const [row] = ${COUNT}.rows;
        if (!row) return;
        const left = max - row.n;
        if (left < 1 || id === "") return;
        ${JUDGE}
        ${INSERT}
      }`,
      `lock: "table:seat"`,
      `withinLimit: ({ inputs: [now] }) => !!now.value.rows[0] && !((max - now.value.rows[0].n) < 1 || id === "")`,
    );
    assert.match(applied[0].unsafe, /DecisionRefusedError.*every other writer.*configure\(\{ store: /);
  });

  it("asks a helper for its verdict again", () => {
    fix(
      `
      ${PG}
      const hasRoom = async (id: string) => ${COUNT}.rows[0]!.n < 5;
      export async function seat(id: string) {
        if (!(await hasRoom(id))) return;
        ${JUDGE}
        ${INSERT}
      }`,
      `observe("total", () => hasRoom(id), { onChange: "refresh" })`,
      `({ inputs: [now] }) => !!now.value`,
    );
  });

  it("makes a write conditional where it stores a value made from the old, even across a durable pause", () => {
    fix(
      `
      import { Pool } from "pg"; const pool = new Pool(); declare const step: { waitForEvent(name: string): Promise<void> };
      export async function debit(id: string, cents: number) {
        const { rows: [wallet] } = await pool.query("SELECT balance FROM wallets WHERE id = $1", [id]);
        if (wallet.balance < cents) return;
        await step.waitForEvent("approved");
        await pool.query("UPDATE wallets SET balance = $2 WHERE id = $1", [id, wallet.balance - cents]);
      }`,
      `WHERE id = $1 AND balance IS NOT DISTINCT FROM $3", [id, wallet.balance - cents, wallet.balance]`,
      `if (updated.rowCount === 0) throw`,
    );
  });

  it("holds no lock over other work, which could wait for the lock in its turn", () => {
    assertNoFix(
      RULE,
      `
      import { tool } from "ai"; import type Stripe from "stripe"; declare const stripe: Stripe;
      let spent = 0;
      export const pay = tool({ execute: async ({ amount }) => {
        if (spent + amount > 100) return { ok: false, spent };
        await stripe.payouts.create({ amount, currency: "usd" });
        spent += amount;
        return { ok: true, spent };
      } });`,
    );
    const test = `if (${COUNT}.rows[0].n >= 5) return;`;
    for (const body of [
      `${test} const { text } = await generateText({ model, prompt: id }); ${INSERT} return text;`,
      `${test} ${JUDGE} await add(id);`,
    ])
      assertNoFix(RULE, `${PG} const add = async (id) => { ${INSERT} }; export async function seat(id) { ${body} }`);
  });

  it("refuses nothing once a message has gone", () =>
    assertNoFix(
      RULE,
      `
      ${PG}
      export async function remind(id: string) {
        const { rows: [invoice] } = await pool.query("SELECT * FROM invoices WHERE id = $1", [id]);
        if (invoice.reminded_at) return;
        const { text } = await generateText({ model, prompt: "Remind them" });
        const sent = await fetch("https://hooks.example.com/chat", { method: "POST", body: text });
        if (!sent.ok) throw new Error("Not sent");
        await pool.query("UPDATE invoices SET reminded_at = now() WHERE id = $1", [invoice.id]);
      }`,
    ));

  it("offers nothing that would not cure", () => {
    const test = `if (${COUNT}.rows[0].n >= 5) return;`;
    for (const body of [
      `await pool.query("BEGIN"); ${test} ${JUDGE} ${INSERT} await pool.query("COMMIT");`,
      `${test} await step.waitForEvent("ok"); ${INSERT}`,
      `const n = await step.run("count", async () => ${COUNT}.rows[0].n); if (n >= 5) return; ${JUDGE} await step.run("add", async () => { ${INSERT} });`,
    ])
      assertNoFix(RULE, `${PG} export async function seat(id) { ${body} }`);
  });

  it("leaves code that compiles under strict", () => programs.assertAllCompile());
});
