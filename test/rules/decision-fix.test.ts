import assert from "node:assert/strict";
import { fixer } from "./compile.ts";
import { assertNoFix, fixed } from "./samples.ts";

const RULE = "no-unversioned-decision";
const AI = `import { generateText, type LanguageModel } from "ai"; declare const model: LanguageModel;`;
const ORDERS = `${AI}
      interface Order { id: string; status: string; total: number; note: string; seenAt: string; payment?: { id: string } }
      const load = async (id: string) => (await (await fetch(\`/orders/\${id}\`)).json()) as Order;`;
const PG = `${AI} import { Pool } from "pg"; const pool = new Pool();`;

describe("the fix of no-unversioned-decision", () => {
  const { fix, programs } = fixer(import.meta.dirname, RULE);

  it("compares only the fields that the decision uses", () => {
    const { applied } = fix(
      `
      ${ORDERS}
      export async function refund(id: string) {
        const order = await load(id);
        console.log(order.seenAt);
        if (order.status !== "paid") return;
        const { text } = await generateText({ model, prompt: order.note });
        if (text === "yes") await fetch("/refunds", { method: "POST", body: JSON.stringify({ id, amount: order.total }) });
      }`,
      `const orderSeen = await observe("order", () => load(id), { fields: ["note", "status", "total"] }); const order = orderSeen.value;`,
      `await guardDecision({ action: "refund", inputs: [orderSeen] }, () => fetch("/refunds"`,
    );
    assert.match(applied[0].unsafe, /StaleDecisionError/);
  });

  it("keeps what tests have proved about a member or a variable", () => {
    fix(
      `
      import Stripe from "stripe"; ${ORDERS}
      export async function refund(stripe: Stripe, input: { id?: string }) {
        if (!input.id) return;
        const order = await load(input.id);
        if (!order.payment) return;
        let amount: number | undefined;
        amount = order.total;
        await generateText({ model, prompt: "Why?" });
        return stripe.refunds.create({ charge: order.payment.id, amount: amount + 1, metadata: { id: await Promise.resolve(order.id) } });
      }`,
      `const inputId = input.id;`,
      `const paymentId = order.payment.id;`,
      `async () => stripe.refunds.create({ charge: paymentId, amount: amountNow + 1`,
    );
  });

  it("keeps what a test has proved about a variable of the module", () => {
    fix(
      `
      import Stripe from "stripe"; ${ORDERS}
      let stripe: Stripe | undefined;
      export const connect = () => (stripe = new Stripe("k"));
      export async function refund(id: string) {
        if (!stripe) return;
        const order = await load(id);
        await generateText({ model, prompt: "Why?" });
        await stripe.refunds.create({ charge: id, amount: order.total });
      }`,
      "guardDecision(",
    );
  });

  it("observes a response by its body, and locks a record that it rewrites", () => {
    fix(
      `
      ${AI}
      export async function tidy(id: string) {
        const res = await fetch(\`/docs/\${id}\`);
        if (!res.ok) return;
        const doc = (await res.json()) as { body: string };
        const { text } = await generateText({ model, prompt: doc.body });
        await fetch(\`/docs/\${id}\`, { method: "PUT", body: text });
      }`,
      `{ fields: ["body"] }`,
      "lock: `http:/docs/${id}`",
    );
  });

  it("guards each branch, and each input", () => {
    fix(
      `
      ${ORDERS}
      export async function settle(id: string, otherId: string) {
        const first = await load(id);
        const second = await fetch(\`/invoices/\${otherId}\`).then((res) => res.json() as Promise<Order>);
        const { text } = await generateText({ model, prompt: "Which?" });
        if (text === "a") await fetch("/refunds", { method: "POST", body: JSON.stringify({ id, otherId, amount: first.total + second.total }) });
        else await fetch("/credits", { method: "POST", body: JSON.stringify({ id, state: first.status }) });
      }`,
      `{ fields: ["total", "status"] }`,
      `inputs: [firstSeen, secondSeen]`,
    );
  });

  it("names a lock after the key's value, whatever the code calls it", () => {
    fix(
      `
      ${AI} import { Redis } from "ioredis"; const redis = new Redis();
      export async function condense(slot: string) {
        const notes = await redis.get(slot);
        const { text } = await generateText({ model, prompt: \`Shorten \${notes}\` });
        await redis.set(slot, text);
      }`,
      "lock: `redis:${slot}`",
    );
  });

  it("prefers the store's own precondition: a version that the read selects", () => {
    fix(
      `
      ${PG}
      export async function retitle(id: string) {
        const { rows: [doc] } = await pool.query("SELECT body, version FROM docs WHERE id = $1", [id]);
        const { text } = await generateText({ model, prompt: doc.body });
        await pool.query("UPDATE docs SET title = $2 WHERE id = $1", [id, text]);
      }`,
      `const updated = await pool.query("UPDATE docs SET title = $2, version = version + 1 WHERE id = $1 AND version = $3", [id, text, doc.version]);`,
      `if (updated.rowCount === 0) throw new StaleDecisionError("retitle", ["doc"]);`,
    );
  });

  it("or else the fields themselves, with no second check where one stands", () => {
    const { text } = fix(
      `
      ${PG}
      export async function retitle(id: string) {
        const doc = (await pool.query("SELECT * FROM docs WHERE id = $1", [id])).rows[0];
        if (doc.title !== null || doc.state !== "open") return false;
        const { text } = await generateText({ model, prompt: doc.wordCount > 100 ? "A long name" : "A short name" });
        const { rowCount } = await pool.query("UPDATE docs SET title = $2 WHERE id = $1 RETURNING id", [id, text]);
        if (rowCount === 0) return false;
        return true;
      }`,
      `WHERE id = $1 AND \\"wordCount\\" IS NOT DISTINCT FROM $3 AND title IS NULL AND state = $4 RETURNING id", [id, text, doc.wordCount, doc.state]`,
    );
    assert.doesNotMatch(text, /surefoot-runtime/);
  });

  it("never compares a timestamp in SQL, and guards instead", () => {
    fix(
      `
      ${PG}
      export async function remind(id: string) {
        const { rows } = await pool.query("SELECT due_at, reminder FROM tasks WHERE id = $1", [id]);
        if (rows[0].reminder) return;
        const { text } = await generateText({ model, prompt: \`Due \${rows[0].due_at}\` });
        await pool.query("UPDATE tasks SET reminder = $2 WHERE id = $1", [id, text]);
      }`,
      `{ fields: ["rows.0.due_at", "rows.0.reminder?"] }`,
      `lock: "table:task"`,
    );
  });

  it("offers nothing that would not cure", () => {
    const refund = `await fetch("/refunds", { method: "POST", body: JSON.stringify({ id, amount: order.total }) });`;
    const ask = `await generateText({ model, prompt: "Why?" });`;
    const samples = {
      "a durable pause": `const order = await load(id); await step.waitForEvent("ok"); ${refund}`,
      "a read with effects": `const claim = async () => { await fetch("/claims", { method: "PUT" }); return load(id); }; const order = await claim(); ${ask} ${refund}`,
      "the function's own write": `const order = await load(id); await fetch(\`/orders/\${id}\`, { method: "PATCH" }); ${ask} ${refund}`,
      "an effect before the write": `const order = await load(id); ${ask} await mailer.send(id); ${refund}`,
      "a service's whole answer": `const order = await load(id); const { text } = await generateText({ model, prompt: JSON.stringify(order) }); if (text === "yes") ${refund}`,
      "a write in a loop": `const order = await load(id); ${ask} for (const _ of parts) ${refund}`,
      "a read out of reach": `let order; try { order = await load(id); } catch { return; } ${ask} ${refund}`,
    };
    for (const body of Object.values(samples))
      assertNoFix(RULE, `${ORDERS} export async function refund(id) { ${body} }`);
  });

  describe("adds no precondition that the store would not honour", () => {
    const deciding = (head, read, shown, write) =>
      fixed(
        `${AI} ${head}
        export async function edit(id: string) {
          ${read};
          const { text } = await generateText({ model, prompt: ${shown} });
          ${write};
        }`,
        { rule: RULE },
      ).text;
    const samples = {
      "If-Match, where nothing shows that the server has ETags": [
        "",
        "const old = await fetch(id)",
        "(await old.json()).body",
        `await fetch(id, { method: "PUT", body: text })`,
      ],
      "a pull request's head, where its labels decide": [
        `import { Octokit } from "octokit"; const github = new Octokit();`,
        `const { data: pull } = await github.rest.pulls.get({ repo: id, pull_number: 1 }); if (pull.state !== "open" || pull.labels.length > 0) return`,
        "pull.title",
        `if (text === "yes") await github.rest.pulls.merge({ repo: id, pull_number: 1 })`,
      ],
      "columns beside TypeORM's bare id": [
        `import type { Repository } from "typeorm"; declare const docs: Repository<Doc>;`,
        "const doc = await docs.findOneByOrFail({ id })",
        "`Name this: ${doc.body}`",
        "await docs.update(id, { body: text })",
      ],
    };
    for (const [name, sample] of Object.entries(samples))
      it(name, () => assert.match(deciding(...sample), /guardDecision\(/));
  });

  it("leaves code that compiles under strict", () => programs.assertAllCompile());
});
