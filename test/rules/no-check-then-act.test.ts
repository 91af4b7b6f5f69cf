import assert from "node:assert/strict";
import { assertReports, findings, itReports, lineOf } from "./samples.ts";

const RULE = "no-check-then-act";
const AI = `import { generateText, tool } from "ai";`;
const PG = `${AI} import { Pool } from "pg"; const pool = new Pool();`;
const PRISMA = `${AI} import { PrismaClient } from "@prisma/client"; const db = new PrismaClient();`;
const REDIS = `${AI} import Redis from "ioredis"; const redis = new Redis();`;
const DRIZZLE = `import { and, count, eq, gte, sql } from "drizzle-orm"; import { db, seats, wallets } from "@acme/db";`;
const MONGO = `import { MongoClient } from "mongodb"; const items = new MongoClient(u).db().collection("items");`;
const SLACK = `await slack.chat.postMessage({ channel: id, text: "Hello" });`;

const inTool = (head, ...lines) =>
  `${head.includes(AI) ? "" : AI} ${head}\ntool({ execute: async ({ id, n }) => {\n${lines.join("\n")}\n} });`;

describe(RULE, () => {
  itReports("no-check-then-act", {
    "credits that the calls of a map all spend": `import OpenAI from "openai"; const openai = new OpenAI(); let credits = 5;
      async function draw(prompt) {
        if (credits <= 0) return;
        await openai.images.generate({ prompt });
        credits -= 1; // <- inMemory
      }
      export const drawAll = (all) => Promise.all(all.map((one) => draw(one)));`,
    "a limit in a helper that is named like a lock, and only traces": `import { trace } from "@opentelemetry/api"; import { tool } from "ai";
      import postgres from "postgres"; const sql = postgres();
      const withLock = (work) => trace.getTracer("a").startActiveSpan("b", (span) => work().finally(() => span.end()));
      export const take = tool({ inputSchema, execute: ({ id, count }) => withLock(async () => {
        const [row] = await sql\`select stock from parts where id = \${id}\`;
        if (row.stock < count) return;
        await sql\`update parts set stock = stock - \${count} where id = \${id}\`; // <- limit
      }) });`,
    "a note that is made in a second step before an outward act": `import { Octokit } from "@octokit/rest";
      export async function take(log, id) {
        if (await log.has(id)) return;
        await log.add(id); // <- splitClaim
        await new Octokit().rest.issues.create({ title: id });
      }`,
  });

  describe("limits", () => {
    // The set-up, the read and its test, and the write.
    const limits = {
      "a sum in SQL": [
        PG,
        `const { rows } = await pool.query("SELECT sum(cents) AS used FROM credits WHERE owner = $1", [id]); if (Number(rows[0].used) + n > 100) return;`,
        `pool.query("INSERT INTO credits (owner, cents) VALUES ($1, $2)", [id, n])`,
      ],
      "a ledger's balance": [
        PG,
        `const { rows: [{ balance }] } = await pool.query("SELECT sum(cents) AS balance FROM ledger WHERE owner = $1", [id]); if (balance < n) return;`,
        `pool.query("INSERT INTO ledger (owner, cents) VALUES ($1, $2)", [id, -n])`,
      ],
      "a balance that SQL lowers": [
        PG,
        `const { rows } = await pool.query("SELECT balance FROM wallets WHERE id = $1", [id]); if (rows[0].balance < n) return;`,
        `pool.query("UPDATE wallets SET balance = balance - $2 WHERE id = $1", [id, n])`,
      ],
      "the last one on call": [
        PG,
        `const { rows } = await pool.query("SELECT id FROM doctors WHERE on_call = true"); if (rows.length <= 1) return;`,
        `pool.query("UPDATE doctors SET on_call = false WHERE id = $1", [id])`,
      ],
      "the last owner": [
        PRISMA,
        `if ((await db.member.count({ where: { role: "owner" } })) < 2) return;`,
        `db.member.delete({ where: { id } })`,
      ],
      "a count in Prisma, with a named test": [
        PRISMA,
        `const taken = await db.seat.count({ where: { teamId: id } }); const isFull = taken >= MAX; if (isFull) throw new Error("Full");`,
        `db.seat.create({ data: { teamId: id } })`,
      ],
      "what is left of an aggregate": [
        PRISMA,
        `const all = await db.spend.aggregate({ where: { id }, _sum: { cents: true } }); const left = CAP - (all._sum.cents ?? 0); if (n > left) return;`,
        `db.spend.create({ data: { id, cents: n } })`,
      ],
      "a sum made in the code": [
        PRISMA,
        `const all = await db.spend.findMany({ where: { id } }); if (all.reduce((sum, one) => sum + one.cents, 0) + n > CAP) return;`,
        `db.spend.create({ data: { id, cents: n } })`,
      ],
      "a stock that runs out": [
        PRISMA,
        `const item = await db.item.findUnique({ where: { id } }); if (!item || item.stock === 0) return;`,
        `db.item.update({ where: { id }, data: { stock: { decrement: 1 } } })`,
      ],
      "a balance that the code lowers": [
        ``,
        `const { data } = await supabase.from("wallets").select().eq("id", id).single(); if (data.credits < n) return;`,
        `supabase.from("wallets").update({ credits: data.credits - n }).eq("id", id)`,
      ],
      "a count in Supabase": [
        ``,
        `const { count } = await supabase.from("runs").select("*", { count: "exact", head: true }).eq("owner", id); if (count >= 5) return;`,
        `supabase.from("runs").insert({ owner: id })`,
      ],
      "a count in Drizzle": [
        DRIZZLE,
        `const [{ total }] = await db.select({ total: count() }).from(seats).where(eq(seats.teamId, id)); if (total >= 5) return;`,
        `db.insert(seats).values({ teamId: id })`,
      ],
      "a balance in Drizzle": [
        DRIZZLE,
        `const [wallet] = await db.select().from(wallets).where(eq(wallets.id, id)); if (wallet.balance < n) return;`,
        "db.update(wallets).set({ balance: sql`${wallets.balance} - ${n}` }).where(eq(wallets.id, id))",
      ],
      MongoDB: [
        MONGO,
        `const item = await items.findOne({ _id: id }); if (item.stock < n) return;`,
        `items.updateOne({ _id: id }, { $inc: { stock: -n } })`,
      ],
      "a Mongoose document": [
        `import mongoose from "mongoose"; const Wallet = mongoose.model("Wallet", s);`,
        `const wallet = await Wallet.findById(id); if (wallet.balance < n) return; wallet.balance -= n;`,
        `wallet.save()`,
      ],
      Knex: [
        `import knex from "knex"; const db = knex({});`,
        `const item = await db("items").where({ id }).first(); if (item.stock < n) return;`,
        `db("items").where({ id }).decrement("stock", n)`,
      ],
      DynamoDB: [
        `import { GetCommand, UpdateCommand } from "@aws-sdk/lib-dynamodb";`,
        `const { Item } = await db.send(new GetCommand({ TableName: "quotas", Key: { id } })); if (Item.used >= Item.max) return;`,
        `db.send(new UpdateCommand({ TableName: "quotas", Key: { id }, UpdateExpression: "ADD #u :one", ExpressionAttributeNames: { "#u": "used" }, ExpressionAttributeValues: { ":one": 1 } }))`,
      ],
      Firestore: [
        `import { FieldValue, Firestore } from "@google-cloud/firestore"; const db = new Firestore();`,
        `const ref = db.collection("users").doc(id); const snap = await ref.get(); if (snap.data().credits < n) return;`,
        `ref.update({ credits: FieldValue.increment(-n) })`,
      ],
      "a Redis counter": [REDIS, `if (Number(await redis.get(id)) >= 5) return;`, `redis.incrby(id, n)`],
      "a Redis set's size": [REDIS, `if ((await redis.scard("workers")) >= 5) return;`, `redis.sadd("workers", id)`],
      "a counter in KV": [
        ``,
        `const used = Number(await env.KV.get(id)); if (used >= 5) return;`,
        `env.KV.put(id, String(used + 1))`,
      ],
      "a list behind HTTP": [
        ``,
        "const loans = await (await fetch(`${base}/loans?owner=${id}`)).json(); if (loans.length >= 3) return;",
        'fetch(`${base}/loans`, { method: "POST", body: id })',
      ],
      "a helper that gives the verdict": [
        `${PRISMA} async function hasRoom(teamId) { const n = await db.seat.count({ where: { teamId } }); return n < MAX; }`,
        `if (!(await hasRoom(id))) return;`,
        `db.seat.create({ data: { teamId: id } })`,
      ],
      "a helper that throws, and one that writes": [
        `${REDIS} async function assertBudget(key) { if (Number(await redis.get(key)) >= MAX) throw new Error("Spent"); } const spend = (key) => redis.incr(key);`,
        `await assertBudget(id);`,
        `spend(id)`,
      ],
    };
    for (const [name, [head, test, write]] of Object.entries(limits)) {
      it(name, () => {
        const sample = inTool(head, test, `await ${write}; // <- limit`);
        assertReports(RULE, sample, "strict");
        // One run or worker too many wrongs nobody.
        assert.equal(findings(RULE, sample).length, /"(runs|workers)"/.test(write) ? 0 : 1);
        assert.deepEqual(findings("no-unversioned-decision", sample), []);
        assertReports(RULE, inTool(head, `await withLock("all", async () => { ${test} await ${write}; });`));
      });
    }

    const seats = `if ((await tx.seat.count({ where: { teamId: id } })) >= 5) return;\nawait tx.seat.create({ data: { teamId: id } });`;
    itReports(RULE, {
      "a transaction at the default level": inTool(
        PRISMA,
        `await db.$transaction(async (tx: PrismaClient) => { ${seats} // <- limit\n});`,
      ),
      "not a serialisable one": inTool(
        PRISMA,
        `await db.$transaction(async (tx: PrismaClient) => { ${seats} }, { isolationLevel: "Serializable" });`,
      ),
      "not behind a row's lock": inTool(
        PG,
        `await pool.query("BEGIN"); await pool.query("SELECT 1 FROM owners WHERE id = $1 FOR UPDATE", [id]);`,
        limits["a sum in SQL"][1],
        `await ${limits["a sum in SQL"][2]};`,
      ),
      "not a quick look before the real one": inTool(
        PRISMA,
        `if ((await db.seat.count({ where: { teamId: id } })) >= 5) return;`,
        `await db.$transaction(async (tx: PrismaClient) => { ${seats} }, { isolationLevel: "Serializable" });`,
      ),
      "not where the write tests it too": inTool(
        PG,
        limits["a balance that SQL lowers"][1],
        `return pool.query("UPDATE wallets SET balance = balance - $2 WHERE id = $1 AND balance >= $2", [id, n]);`,
      ),
      "not where the new total is tested": inTool(
        REDIS,
        `if (Number(await redis.get(id)) >= 5) return;`,
        `const total = await redis.incr(id); if (total > 5) return; return generateText({ prompt: id });`,
      ),
      "not a threshold, or tidying up": inTool(
        PRISMA,
        `const notes = await db.note.findMany({ where: { id } });`,
        `if (notes.length > 50) await db.note.create({ data: { id, text: "Summary" } });`,
        `if (notes.length > 99) await db.note.deleteMany({ where: { id } });`,
      ),
      "not two synchronous statements": inTool(
        ``,
        `if (db.prepare("SELECT count(*) AS n FROM seats").get().n >= 5) return;`,
        `db.prepare("INSERT INTO seats (id) VALUES (?)").run(id);`,
      ),
      "not where nothing shows a race": `${PRISMA} export async function add(id) { const tx = db; ${seats} }`,
      "not a job that runs one at a time": `${PRISMA} inngest.createFunction({ id: "a", concurrency: { limit: 1, key: "event.data.id" } }, async () => { const tx = db; ${seats} });`,
      "a guard without a lock, for a limit across records": inTool(
        `${PRISMA} import { guardDecision, observe } from "surefoot-runtime";`,
        `const seen = await observe("seats", () => db.seat.count({ where: { id } })); if (seen.value >= 5) return;`,
        `await guardDecision({ action: "a", inputs: [seen] }, () => db.seat.create({ data: { id } })); // <- limit`,
      ),
    });
  });

  describe("already done?", () => {
    const invoice = `const invoice = await db.invoice.findUnique({ where: { id } });`;
    const mark = (data) => `await db.invoice.update({ where: { id }, data: ${data} });`;
    const tolerating = (status, marker = "") =>
      inTool(
        `${PRISMA} import axios from "axios";`,
        invoice,
        `if (invoice.notified) return;`,
        `try { await axios.post("/tickets", { id }); } catch (error) { if (error.response?.status !== ${status}) throw error; }`,
        mark("{ notified: true }") + marker,
      );
    itReports(RULE, {
      "a time that is not set": inTool(
        PRISMA,
        invoice,
        `if (invoice.remindedAt) return;`,
        SLACK,
        `${mark("{ remindedAt: new Date() }")} // <- sendThenMark`,
      ),
      "a status": inTool(
        PRISMA,
        invoice,
        `if (invoice.status === "sent") return;`,
        SLACK,
        `${mark(`{ status: "sent" }`)} // <- sendThenMark`,
      ),
      "a state that is ended first": inTool(
        PRISMA,
        invoice,
        `if (invoice.status !== "open") return;`,
        `${mark(`{ status: "paid" }`)} // <- markThenSend`,
        `await stripe.transfers.create({ amount: n });`,
      ),
      "one a month": inTool(
        PRISMA,
        invoice,
        `if (!invoice.lastSent || isNewMonth(invoice.lastSent)) { ${SLACK}`,
        `${mark("{ lastSent: new Date() }")} } // <- sendThenMark`,
      ),
      "the id of what was made elsewhere": inTool(
        PRISMA,
        invoice,
        `if (invoice.chargeId) return;`,
        `const charge = await stripe.charges.create({ amount: n });`,
        `${mark("{ chargeId: charge.id }")} // <- sendThenMark`,
      ),
      "a credit before its event is noted": inTool(
        PRISMA,
        `if (await db.handledEvent.findUnique({ where: { id } })) return;`,
        mark("{ balance: { increment: n } }"),
        `await db.handledEvent.create({ data: { id } }); // <- sendThenMark`,
      ),
      "a Redis key": inTool(
        REDIS,
        "if (await redis.exists(`sent:${id}`)) return;",
        SLACK,
        "await redis.set(`sent:${id}`, 1); // <- sendThenMark",
      ),
      "a Redis set": inTool(
        REDIS,
        `if (await redis.sismember("seen", id)) return;`,
        SLACK,
        `await redis.sadd("seen", id); // <- sendThenMark`,
      ),
      "a table of what was sent, behind helpers": inTool(
        `${PG} const wasSent = async (id) => (await pool.query("SELECT 1 FROM sent WHERE id = $1", [id])).rowCount > 0;`,
        `if (await wasSent(id)) return;`,
        SLACK,
        `await pool.query("INSERT INTO sent (id) VALUES ($1) ON CONFLICT DO NOTHING", [id]); // <- sendThenMark`,
      ),
      "a job's query for what is left": `
        ${PRISMA} import { Worker } from "bullmq";
        new Worker("reminders", async () => {
          for (const { id } of await db.invoice.findMany({ where: { remindedAt: null } })) {
            ${SLACK}
            ${mark("{ remindedAt: new Date() }")} // <- sendThenMark
          }
        });`,
      "a booking that no other overlaps": inTool(
        PRISMA,
        `if (await db.meeting.findFirst({ where: { start: { lt: n }, end: { gt: n } } })) return;`,
        `await db.meeting.create({ data: { start: n } }); // <- absent`,
      ),
      "not after a claim": inTool(
        PRISMA,
        invoice,
        `if (invoice.remindedAt) return;`,
        `const { count } = await db.invoice.updateMany({ where: { id, remindedAt: null }, data: { remindedAt: new Date() } }); if (!count) return;`,
        SLACK,
      ),
      "not after an insert that a unique index can refuse": inTool(
        PRISMA,
        `if (await db.sent.findUnique({ where: { id } })) return;`,
        `await db.sent.create({ data: { id } });`,
        SLACK,
      ),
      "not with a key": inTool(
        PRISMA,
        invoice,
        `if (invoice.paid) return;`,
        `await stripe.transfers.create({ amount: n }, { idempotencyKey: id });`,
        mark("{ paid: true }"),
      ),
      "not where the service refuses a second one": tolerating(409),
      "where it only refuses a wrong one": tolerating(400, " // <- sendThenMark"),
      "not a record that must exist": inTool(
        REDIS,
        `if (!(await redis.get(id))) return;`,
        SLACK,
        `await redis.set(id, n);`,
      ),
      "not a mark with no act": inTool(PRISMA, invoice, `if (invoice.seenAt) return;`, mark("{ seenAt: new Date() }")),
    });

    it("calls a timer a timer", () => {
      const sample = `${PRISMA} import cron from "node-cron";
        cron.schedule("0 * * * *", async () => { ${invoice} if (invoice.sent) return; ${SLACK} ${mark("{ sent: true }")} });`;
      assert.match(findings(RULE, sample)[0].related[0].message, /^The timer /);
    });

    it("leaves a state that a model judged to no-unversioned-decision", () => {
      const sample = inTool(
        PRISMA,
        invoice,
        `if (invoice.status !== "open") return; await generateText({ prompt: invoice.note });`,
        `await stripe.refunds.create({ amount: invoice.cents, charge: id });`,
        mark(`{ status: "refunded" }`),
      );
      assert.deepEqual(
        [RULE, "no-unversioned-decision"].map((rule) => findings(rule, sample).length),
        [0, 1],
      );
    });
  });

  itReports(RULE, {
    "not a test for an ambiguous lookup": inTool(
      PRISMA,
      `const found = await db.customer.findMany({ where: { name: id } }); if (found.length > 1) return;`,
      `await db.customer.create({ data: { name: id } });`,
    ),
  });

  describe("in a variable of the module", () => {
    const pay = `await stripe.transfers.create({ amount: n, destination: id });`;
    itReports(RULE, {
      "a sum": inTool(`let spent = 0;`, `if (spent + n > CAP) return;`, pay, `spent += n; // <- inMemory`),
      "a sum for each owner": inTool(
        `const spent = new Map();`,
        `const old = spent.get(id) ?? 0; if (old + n > CAP) return;`,
        pay,
        `spent.set(id, old + n); // <- inMemory`,
      ),
      "a set of what is done": inTool(
        `const done = new Set();`,
        `if (done.has(id)) return;`,
        SLACK,
        `done.add(id); // <- inMemory`,
      ),
      "not one that is reserved first": inTool(
        `let spent = 0;`,
        `if (spent + n > CAP) return;`,
        `spent += n;`,
        `const { reversed } = ${pay}`,
        `if (reversed) spent -= n;`,
      ),
      "not another member": inTool(
        `const stats = { max: 5, sent: 0 };`,
        `if (n > stats.max) return;`,
        SLACK,
        `stats.sent++;`,
      ),
      "not a cache": inTool(
        `const known = new Map();`,
        `if (known.has(id)) return;`,
        `const { text } = await generateText({ prompt: id });`,
        `known.set(id, text);`,
      ),
    });
  });

  it("keeps for strict what is often harmless", () => {
    for (const sample of [
      inTool(
        PRISMA,
        `if (await db.tag.findFirst({ where: { id } })) return;`,
        `await db.tag.create({ data: { id } }); // <- absent`,
      ),
      inTool(
        PRISMA,
        `const run = await db.run.findUnique({ where: { id } }); if (run.attempts >= 3) return;`,
        `await db.run.update({ where: { id }, data: { attempts: { increment: 1 } } }); // <- limit`,
      ),
    ]) {
      assertReports(RULE, sample, "strict");
      assert.deepEqual(findings(RULE, sample), []);
    }
  });

  it("gives the chain: the read, the test, the pause, the write", () => {
    const [finding] = findings(
      RULE,
      `
      ${REDIS}
      export async function ask(key) {
        const used = Number(await redis.get(key));
        if (used >= 5) return;
        await generateText({ prompt: key });
        await redis.incr(key);
      }`,
    );
    assert.equal(finding.data.test, "`used >= 5`");
    assert.deepEqual([...finding.related, finding.place].map(lineOf), [3, 4, 5, 6]);
  });
});
