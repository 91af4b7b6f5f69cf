import assert from "node:assert/strict";
import { assertReports, findings, itReports, itReportsInStrictOnly, lineOf } from "./samples.ts";

const RULE = "no-unversioned-decision";
const AI = `import { generateText, tool } from "ai";`;
const ORDERS = `${AI} const load = async (id) => (await fetch(\`\${base}/orders/\${id}\`)).json();`;
const PG = `${AI} import { Pool } from "pg"; const pool = new Pool();`;
const FILES = `${AI} import fs from "node:fs/promises"; const load = async () => JSON.parse(await fs.readFile("state.json", "utf8")); const save = (state) => fs.writeFile("state.json", JSON.stringify(state));`;

describe(RULE, () => {
  itReports("no-unversioned-decision", {
    "a list that is stored again under its own id": `import Redis from "ioredis"; const redis = new Redis();
      async function add(id, entry) {
        const chat = JSON.parse(await redis.get("chat:" + id));
        chat.entries.push(entry);
        await redis.set("chat:" + chat.id, JSON.stringify(chat)); // <- readModifyWrite
      }
      socket.on("message", ({ id, text }) => add(id, text));`,
    "a field of a snapshot that a model rewrites": `import { getFirestore } from "firebase-admin/firestore"; import { generateText } from "ai";
      export async function remember(id) {
        const ref = getFirestore().collection("people").doc(id);
        const known = (await ref.get()).get("likes");
        const { text } = await generateText({ prompt: known });
        await ref.update({ likes: text }); // <- acrossPause
      }`,
    "a history that is saved over a turn whose own tools use its table": `import { PrismaClient } from "@prisma/client";
      import { generateText } from "ai"; const prisma = new PrismaClient();
      async function turn(id, history) {
        const { text } = await generateText({ messages: history });
        await prisma.chat.findUnique({ where: { id } });
        return [...history, text];
      }
      export async function answer(id) {
        const chat = await prisma.chat.findUnique({ where: { id } });
        const history = await turn(id, chat.history);
        await prisma.chat.update({ where: { id }, data: { history } }); // <- acrossPause
      }`,
  });

  const afterModel = (
    data,
    marker,
  ) => `${AI} import { PrismaClient } from "@prisma/client"; const db = new PrismaClient();
    export async function nudge(id) { const lead = await db.lead.findUnique({ where: { id } });
    if (lead.status !== "open") return;
    const { text } = await generateText({ prompt: lead.notes });
    await db.lead.update({ where: { id }, data: { ${data} } }); ${marker}
    }`;
  itReports(RULE, {
    "a state that is moved after a model": afterModel('status: "won", notes: text', "// <- acrossPause"),
  });
  itReportsInStrictOnly(RULE, {
    "a mere time of the last run": afterModel("lastRunAt: new Date()", "// <- acrossPause"),
  });

  const inFile = (path, suffix, wait) => `${AI} import fs from "node:fs"; const io = fs${wait && ".promises"};
    tool({ execute: async ({ id }) => { const all = JSON.parse(${wait} io.readFile${suffix}(${path}, "utf8"));
    ${wait} io.writeFile${suffix}(${path}, JSON.stringify([...all, id])); // <- readModifyWrite
    } });`;
  itReports(RULE, { "a shared file that is rewritten in one go": inFile('"shared/jobs.json"', "Sync", "") });
  itReportsInStrictOnly(RULE, {
    "any other file that is rewritten in one go": inFile('"jobs.json"', "Sync", ""),
    "a file in a folder of settings": inFile('"config/peers.json"', "", "await"),
  });

  const inTypeOrm = (write) => `${AI} import type { DataSource } from "typeorm";
    export async function retitle(source: DataSource, id) {
      const doc = await source.manager.findOneBy(Doc, { id }); if (doc.status !== "draft") return;
      const { text } = await generateText({ prompt: doc.body });
      ${write}
    }`;
  itReports(RULE, {
    "TypeORM's entity manager": inTypeOrm(
      `await source.transaction((m) => m.update(Doc, { id }, { text })); // <- acrossPause`,
    ),
    "a record that it saves with its id": inTypeOrm(`await source.manager.save(Doc, { id, text }); // <- acrossPause`),
    "not one that it saves with none": inTypeOrm(`await source.manager.save(Doc, { parent: { id }, text });`),
  });

  describe("stores", () => {
    // The import, the read into `row`, the plain write, and the same write with a precondition.
    const stores = {
      Prisma: [
        `import { PrismaClient } from "@prisma/client"; const db = new PrismaClient();`,
        `const row = await db.doc.findUnique({ where: { id } })`,
        `db.doc.update({ where: { id }, data: { text } })`,
        `db.doc.update({ where: { id, version: row.version }, data: { text } })`,
      ],
      "Prisma, from a package of the user's": [
        `import { db } from "@acme/db";`,
        `const row = await db.doc.findFirst({ where: { id } })`,
        `db.doc.updateMany({ where: { id }, data: { text } })`,
        `db.doc.updateMany({ where: { id, status: "open" }, data: { text } })`,
      ],
      Drizzle: [
        `import { and, eq } from "drizzle-orm"; import { db, docs } from "@acme/db";`,
        `const row = await db.query.docs.findFirst({ where: eq(docs.id, id) })`,
        `db.update(docs).set({ text }).where(eq(docs.id, id))`,
        `db.update(docs).set({ text }).where(and(eq(docs.id, id), eq(docs.version, row.version)))`,
      ],
      Kysely: [
        ``,
        `const row = await db.selectFrom("docs").selectAll().where("id", "=", id).executeTakeFirst()`,
        `db.updateTable("docs").set({ text }).where("id", "=", id).execute()`,
        `db.updateTable("docs").set({ text }).where("id", "=", id).where("version", "=", row.version).execute()`,
      ],
      Knex: [
        `import knex from "knex"; const db = knex({});`,
        `const row = await db("docs").where({ id }).first()`,
        `db("docs").where({ id }).update({ text })`,
        `db("docs").where({ id }).where("version", row.version).update({ text })`,
      ],
      pg: [
        `import pg from "pg"; const db = new pg.Pool();`,
        `const { rows: [row] } = await db.query("SELECT * FROM docs WHERE id = $1", [id])`,
        `db.query("UPDATE docs SET text = $2 WHERE id = $1", [id, text])`,
        `db.query("UPDATE docs SET text = $2 WHERE id = $1 AND version = $3", [id, text, row.version])`,
      ],
      "tagged SQL": [
        `import postgres from "postgres"; const sql = postgres();`,
        "const [row] = await sql`select * from docs where id = ${id}`",
        "sql`update docs set text = ${text} where id = ${id}`",
        "sql`update docs set text = ${text} where id = ${id} and body = ${row.body}`",
      ],
      SQLite: [
        ``,
        `const row = db.prepare("SELECT * FROM docs WHERE id = ?").get(id)`,
        `db.prepare("UPDATE docs SET text = ? WHERE id = ?").run(text, id)`,
        `db.prepare("UPDATE docs SET text = ? WHERE id = ? AND rev = ?").run(text, id, row.rev)`,
      ],
      MongoDB: [
        `import { MongoClient } from "mongodb"; const docs = new MongoClient(u).db().collection("docs");`,
        `const row = await docs.findOne({ _id: id })`,
        `docs.updateOne({ _id: id }, { $set: { text } })`,
        `docs.updateOne({ _id: id, version: row.version }, { $set: { text } })`,
      ],
      Mongoose: [
        `import mongoose from "mongoose"; const Doc = mongoose.model("Doc", s);`,
        `const row = await Doc.findById(id)`,
        `Doc.findByIdAndUpdate(id, { text })`,
        `Doc.findOneAndUpdate({ _id: id, __v: row.__v }, { text })`,
      ],
      Supabase: [
        ``,
        `const { data: row } = await supabase.from("docs").select().eq("id", id).single()`,
        `supabase.from("docs").update({ text }).eq("id", id)`,
        `supabase.from("docs").update({ text }).eq("id", id).eq("version", row.version)`,
      ],
      DynamoDB: [
        `import { GetCommand, PutCommand } from "@aws-sdk/lib-dynamodb";`,
        `const { Item: row } = await db.send(new GetCommand({ TableName: "docs", Key: { id } }))`,
        `db.send(new PutCommand({ TableName: "docs", Item: { id, text } }))`,
        `db.send(new PutCommand({ TableName: "docs", Item: { id, text }, ConditionExpression: "v = :v" }))`,
      ],
      S3: [
        `import { S3 } from "@aws-sdk/client-s3"; const s3 = new S3();`,
        `const row = await s3.getObject({ Bucket: "b", Key: id })`,
        `s3.putObject({ Bucket: "b", Key: id, Body: text })`,
        `s3.putObject({ Bucket: "b", Key: id, Body: text, IfMatch: row.ETag })`,
      ],
      "Cloud Storage": [
        `import { Storage } from "@google-cloud/storage"; const bucket = new Storage().bucket("b");`,
        `const [row] = await bucket.file(id).download()`,
        `bucket.file(id).save(text)`,
        `bucket.file(id).save(text, { preconditionOpts: { ifGenerationMatch } })`,
      ],
      Firestore: [
        `import { Firestore } from "@google-cloud/firestore"; const db = new Firestore();`,
        `const snap = await db.collection("docs").doc(id).get(), row = snap.data()`,
        `snap.ref.update({ text })`,
        `snap.ref.update({ text }, { lastUpdateTime: snap.updateTime })`,
      ],
      Redis: [
        `import Redis from "ioredis"; const cache = new Redis();`,
        "const row = JSON.parse(await cache.get(`doc:${id}`))",
        "cache.set(`doc:${id}`, text)",
        'cache.set(`doc:${id}`, text, "IFEQ", old)',
      ],
      Octokit: [
        ``,
        `const { data: row } = await octokit.rest.repos.getContent({ repo: "r", path: id })`,
        `octokit.rest.repos.createOrUpdateFileContents({ repo: "r", path: id, content: text })`,
        `octokit.rest.repos.createOrUpdateFileContents({ repo: "r", path: id, content: text, sha: row.sha })`,
      ],
      fetch: [
        ``,
        "const res = await fetch(`/docs/${id}`), row = await res.json()",
        'fetch(`/docs/${id}`, { method: "PUT", body: text })',
        'fetch(`/docs/${id}`, { method: "PUT", body: text, headers: { "if-match": res.headers.get("etag") } })',
      ],
      axios: [
        `import axios from "axios";`,
        "const { data: row } = await axios.get(`/docs/${id}`)",
        "axios.patch(`/docs/${id}`, { text })",
        "axios.patch(`/docs/${id}`, { text, version: row.version })",
      ],
    };
    for (const [name, [head, read, plain, conditional]] of Object.entries(stores)) {
      const sample = (write) =>
        `${AI} ${head}\nexport async function edit(id) {\n${read};\nconst { text } = await generateText({ prompt: row.body + row.text });\nawait ${write}\n}`;
      it(name, () => {
        assertReports(RULE, sample(`${plain}; // <- acrossPause`));
        assertReports(RULE, sample(`${conditional};`));
      });
    }
  });

  describe("pauses", () => {
    const pauses = {
      OpenAI: [``, `await openai.chat.completions.create({ messages: [order] })`],
      Anthropic: [
        `import A from "@anthropic-ai/sdk"; const a = new A();`,
        `await a.messages.create({ messages: [order] })`,
      ],
      LangChain: [
        `import { ChatOpenAI } from "@langchain/openai"; const m = new ChatOpenAI();`,
        `await m.withStructuredOutput(s).invoke(order.note)`,
      ],
      Gemini: [``, `await ai.models.generateContent({ contents: order.note })`],
      "OpenAI Agents": [`import { run } from "@openai/agents";`, `await run(agent, order.note)`],
      Mastra: [`import { Agent } from "@mastra/core/agent"; const a = new Agent({});`, `await a.generate(order.note)`],
      "a model over HTTP": [
        ``,
        `await fetch("https://api.example.com/v1/chat/completions", { method: "POST", body: order.note })`,
      ],
      "a model in a helper": [
        `const judge = async (o) => (await generateText({ prompt: o.note })).text;`,
        `await judge(order)`,
      ],
      "an MCP user": [``, `await server.server.elicitInput({ message: order.note })`],
      "an interrupt": [`import { interrupt } from "@langchain/langgraph";`, `interrupt(order)`],
      "a person": [``, `await requestApproval(order)`],
      "a timer": [`import { setTimeout } from "node:timers/promises";`, `await setTimeout(5000, order)`],
      "a timer made by hand": [``, `await new Promise((resolve) => setTimeout(resolve, 5000))`],
      "another service": [``, `await (await fetch("/risk", { method: "POST", body: JSON.stringify(order) })).json()`],
      "code that cannot be seen": [`declare function assess(order: unknown): Promise<any>;`, `await assess(order)`],
    };
    for (const [name, [head, pause]] of Object.entries(pauses)) {
      it(name, () =>
        assertReports(
          RULE,
          `${ORDERS} ${head}
          tool({ execute: async ({ id }) => {
            const order = await load(id);
            if (order.status !== "paid") return;
            const answer = ${pause};
            if (answer.verdict === "no") return;
            await fetch(\`\${base}/refunds\`, { method: "POST", body: JSON.stringify({ id }) }); // <- acrossPause
          } });`,
        ),
      );
    }
  });

  describe("dependence", () =>
    itReports(RULE, {
      "an amount that was read": `
        ${ORDERS}
        export async function refund(id) {
          const { total } = await load(id);
          const { text } = await generateText({ prompt: "Why?" });
          await fetch("/refunds", { method: "POST", body: JSON.stringify({ id, total, text }) }); // <- acrossPause
        }`,
      "a model's verdict on what was read": `
        ${ORDERS}
        export async function cancel(id) {
          const { text } = await generateText({ prompt: JSON.stringify(await load(id)) });
          if (text === "yes") await fetch(\`\${base}/orders/\${id}/cancel\`, { method: "POST" }); // <- acrossPause
        }`,
      "a client wrapper whose one request function serves reads and writes": {
        "main.ts": `
          ${AI} import { Shop } from "./shop.js";
          export async function refund(shop: Shop, id: string) {
            const order = await shop.get(\`/orders/\${id}\`);
            const { text } = await generateText({ prompt: order.note });
            await shop.post("/refunds", { id, amount: order.total, text }); // <- acrossPause
          }`,
        "shop.ts": `
          export class Shop {
            get(path) { return this.#request("GET", path); }
            post(path, body) { return this.#request("POST", path, body); }
            async #request(method, path, body) { return (await fetch(this.base + path, { method, body: JSON.stringify(body) })).json(); }
          }`,
      },
      "a second input that the precondition leaves out": `
        ${PG}
        export async function release(id, supplierId) {
          const invoice = (await pool.query("SELECT * FROM invoices WHERE id = $1", [id])).rows[0];
          const supplier = (await pool.query("SELECT * FROM suppliers WHERE id = $1", [supplierId])).rows[0];
          if (supplier.on_hold || invoice.status !== "open") return;
          await requestApproval(id);
          await pool.query("UPDATE invoices SET status = 'paid' WHERE id = $1 AND version = $2", [id, invoice.version]); // <- acrossPause
        }`,
      "two writes after one read are one fault": `
        ${FILES}
        export async function step() {
          const state = await load();
          state.plan = (await generateText({ prompt: state.goal })).text;
          await save(state); // <- acrossPause
          await save(state);
        }`,
      "a write that does not depend on the read": `
        ${ORDERS}
        export async function note(id, text) {
          const order = await load(id);
          if (!order) return;
          await generateText({ prompt: order.note });
          await fetch(\`\${base}/orders/\${order.id}\`, { method: "PATCH", body: text });
        }`,
      "a summary that is posted, logged or mailed": `
        ${PG} import { Resend } from "resend";
        export async function answer(chatId, userId) {
          const { rows } = await pool.query("SELECT * FROM messages WHERE chat_id = $1", [chatId]);
          const user = (await pool.query("SELECT * FROM users WHERE id = $1", [userId])).rows[0];
          const page = await (await fetch(url)).text();
          if (rows.length === 0 || user.id !== rows[0].user_id) return;
          const { text } = await generateText({ prompt: page + JSON.stringify(rows) });
          await pool.query("INSERT INTO messages (chat_id, text) VALUES ($1, $2)", [chatId, text]);
          await new Resend().emails.send({ to: user.email, text });
          await fetch(hook, { method: "POST", body: text });
        }`,
      "a record that is only context for the model": `
        ${PG}
        const ask = async (account) => {
          const { text, usage } = await generateText({ prompt: account.about });
          await pool.query("UPDATE accounts SET spent = $2 WHERE id = $1", [account.id, usage]);
          return text;
        };
        export async function classify(accountId, sender) {
          const account = (await pool.query("SELECT * FROM accounts WHERE id = $1", [accountId])).rows[0];
          const { rows: others } = await pool.query("SELECT * FROM senders WHERE account_id = $1", [accountId]);
          const kind = await ask({ ...account, others });
          if (kind === "none") return;
          await pool.query("UPDATE senders SET kind = $3 WHERE account_id = $1 AND sender_id = $2", [accountId, sender, kind]);
        }`,
      "a quote from one service that is paid to another": `
        ${ORDERS}
        tool({ execute: async ({ id }) => {
          const order = await load(id);
          const quote = await (await fetch(\`/quotes?for=\${order.total}\`)).json();
          if (quote.price > 5) await fetch("/payments", { method: "POST", body: JSON.stringify({ id, amount: order.total }) });
        } });`,
      "a job's note of how it ended": `
        ${PG}
        export async function index(id) {
          const doc = await prisma.doc.findUnique({ where: { id } });
          const { text } = await generateText({ prompt: doc.body });
          if (!text) await prisma.doc.update({ where: { id }, data: { status: "failed" } });
        }`,
      "a cache that is filled on a miss": `
        ${AI} import Redis from "ioredis"; const redis = new Redis();
        export async function summary(id) {
          const known = await redis.get(id);
          if (known) return known;
          const { text } = await generateText({ prompt: id });
          await redis.set(id, text);
        }`,
      "a read and a write on different branches": `
        ${FILES}
        tool({ execute: async ({ action }) => {
          let state = {};
          switch (action) {
            case "show": state = await load(); break;
            case "reset": await save(state); break;
          }
        } });`,
    }));

  describe("harm", () => {
    const score = (test, data) => `${AI}
      export async function score(id) {
        const vendor = await prisma.vendor.findUnique({ where: { id } });
        ${test}
        const { text } = await generateText({ prompt: vendor.about });
        await prisma.vendor.update({ where: { id }, data: ${data} });
      }`;
    const counts = (sample) => ["recommended", "strict"].map((preset) => findings(RULE, sample, preset).length);

    it("is shown by a tested state, an old value that is looked at, a state that is set, or a version", () => {
      for (const sample of [
        score(`if (vendor.archived) return;`, `{ risk: text }`),
        score(`console.log(vendor.risk);`, `{ risk: text }`),
        score(``, `{ status: text }`),
        `${score(``, `{ risk: text }`)}\ninterface Vendor { about: string; version: number }`,
      ])
        assert.deepEqual(counts(sample), [1, 1], sample);
    });

    it("is doubtful for a job's note of its own request, and for a file that one endless loop keeps", () => {
      const delivers = `import { Worker } from "bullmq"; ${AI}
        new Worker("hooks", async ({ data: { id } }) => {
          const call = await prisma.call.findUnique({ where: { id } });
          if (call.status !== "pending") return;
          const response = await fetch(call.url + "/check", { method: "POST" });
          await prisma.call.update({ where: { id }, data: { status: "delivered", code: response.status } });
        });`;
      const keeps = `${AI} ${FILES} export async function run() {
        const state = await load();
        while (true) { const { text } = await generateText({ prompt: state.notes }); await save({ ...state, text }); }
      }`;
      for (const sample of [delivers, keeps]) assert.deepEqual(counts(sample), [0, 1], sample);
    });

    it("is not there between two of TypeORM's tables", () => {
      const between = (read, written) => `${AI} import { DataSource } from "typeorm"; const source = new DataSource({});
        export async function note(id) {
          const row = await source.getRepository(${read}).findOneBy({ id });
          const { text } = await generateText({ prompt: row.body });
          await source.getRepository(${written}).save({ ...row, text });
        }`;
      assert.deepEqual([between("Note", "Note"), between("Note", "Log")].map(counts), [
        [1, 1],
        [0, 0],
      ]);
    });

    it("is doubtful for a column that is filled in from others, a cache, a count, and a prompt at a terminal", () => {
      for (const sample of [
        score(``, `{ risk: text }`),
        score(`if (vendor.archived) return;`, `{ accessToken: text }`),
        score(``, `{}`)
          .replace("await generateText", "await requestApproval")
          .replace(/await prisma.vendor.update.*/, "if (text) await prisma.vendor.delete({ where: { id } });"),
        score(`if (vendor.summary) return vendor.summary;`, `{ summary: text }`),
        score(`if (!vendor.name) return;`, `{ scored: { increment: text.length } }`),
        `${FILES} import { createInterface } from "node:readline/promises";
        export async function init() { const old = await load(); await save({ ...old, key: await createInterface().question("Key?") }); }`,
      ])
        assert.deepEqual(counts(sample), [0, 1], sample);
    });
  });

  describe("read-modify-write", () =>
    itReports(RULE, {
      "a load and save pair, changed in place": `
        ${FILES}
        async function add(item) {
          const state = await load();
          state.items.push(item);
          await save(state); // <- readModifyWrite
        }
        tool({ execute: ({ item }) => add(item) });
        tool({ execute: ({ other }) => add(other) });`,
      "one finding for the branches that save one load": `
        ${FILES}
        tool({ execute: async ({ item }) => {
          const items = await load();
          if (item) return save([...items, item]); // <- readModifyWrite
          return save(items.slice(1));
        } });`,
      "the same where nothing can race it": `
        ${FILES}
        export async function migrate() { await save({ ...(await load()), version: 2 }); }`,
      "through a temporary file and a rename": `
        ${AI} import { readFileSync, renameSync, writeFileSync } from "fs";
        class Graph {
          constructor(file) { this.file = file; }
          save(graph) { const scratch = this.file + ".tmp"; writeFileSync(scratch, JSON.stringify(graph)); renameSync(scratch, this.file); }
          add(node) { this.save([...JSON.parse(readFileSync(this.file)), node]); } // <- readModifyWrite
        }
        let graph;
        tool({ execute: ({ node }) => graph.add(node) });
        export function main() { graph = new Graph(process.env.GRAPH); }`,
      "in another file, at the call that makes it a race": {
        "main.ts": `
          ${AI} import { drop } from "./state.js";
          tool({ execute: () => drop() }); // <- readModifyWrite`,
        "state.ts": `${FILES} export async function drop() { await save((await load()).slice(1)); }`,
      },
      ...Object.fromEntries(
        Object.entries({
          "a list that is spread": "await redis.set(id, JSON.stringify([...all, item]));",
          "a list that is pushed to": "all.push(item); await redis.set(id, JSON.stringify(all));",
          "a table": "all[item.id] = item; await redis.set(id, JSON.stringify(all));",
        }).flatMap(([kind, change]) => {
          const store = (marker) => `import { Redis } from "ioredis"; const redis = new Redis();
            export async function add(id, item) { const all = JSON.parse(await redis.get(id));
            ${change} ${marker}
            }`;
          const caller = (code) => `${AI} import { add } from "./store.js"; ${code}`;
          const inTool = caller("tool({ execute: ({ id, item }) => add(id, item) });");
          return [
            [`in the helper that adds to ${kind}`, { "store.ts": store("// <- readModifyWrite"), "main.ts": inTool }],
            [`and not again in its tool: ${kind}`, { "main.ts": inTool, "store.ts": store("") }],
            [
              `not where no handler runs it: ${kind}`,
              { "store.ts": store(""), "main.ts": caller('await add("a", {});') },
            ],
          ];
        }),
      ),
      "in a store of three such functions, once and with no caller in sight": `
        ${FILES}
        export async function add(item) { const all = await load(); await save([...all, item]); } // <- readModifyWrite
        export async function drop() { const all = await load(); await save(all.slice(1)); } // <- readModifyWrite
        export async function sort() { const all = await load(); await save(all.sort()); } // <- readModifyWrite`,
      "not in a command's settings": `
        ${FILES.replaceAll("state.json", "config.json")}
        export async function add(item) { const all = await load(); await save([...all, item]); }
        export async function drop() { const all = await load(); await save(all.slice(1)); }
        export async function sort() { const all = await load(); await save(all.sort()); }`,
      "a column that is made from its old value": `
        ${PG}
        tool({ execute: async ({ id, tag }) => {
          const { rows } = await pool.query("SELECT tags FROM docs WHERE id = $1", [id]);
          await pool.query("UPDATE docs SET tags = $2 WHERE id = $1", [id, [...rows[0].tags, tag]]); // <- readModifyWrite
        } });`,
      "not a column that is only kept or filled in": `
        ${PG}
        tool({ execute: async ({ id, name }) => {
          const { rows: [old] } = await pool.query("SELECT * FROM docs WHERE id = $1", [id]);
          let { pages } = old;
          if (!pages) pages = await countPages(id);
          await pool.query("UPDATE docs SET name = $2, paid_at = $3, pages = $4 WHERE id = $1", [id, name ?? old.name, later(old.paid_at), pages]);
        } });`,
      "not deep in the plumbing that all tools share": {
        "main.ts": `${AI} import { run } from "./state.js"; tool({ execute: () => run() });`,
        "state.ts": `${FILES} const migrate = async () => save([...(await load()), 1]); const open = () => migrate(); export const run = () => open();`,
      },
      "LangGraph's store, which runs always share": `
        import type { BaseStore } from "@langchain/langgraph";
        export async function remember(store: BaseStore, url: string) {
          const urls = new Set([url]);
          (await store.get(["seen"], "urls"))?.value.list.forEach((old) => urls.add(old));
          await store.put(["seen"], "urls", { list: [...urls] }); // <- readModifyWrite
          await store.put(["seen"], "last", { list: [...urls] });
        }`,
      "LangGraph's store on a database": `
        import { PostgresStore } from "@langchain/langgraph-checkpoint-postgres/store";
        const memory = PostgresStore.fromConnString("url");
        export async function remember(url: string) {
          const item = await memory.get(["seen"], "urls");
          await memory.put(["seen"], "urls", { list: [...item.value.list, url] }); // <- readModifyWrite
        }`,
      "not a user's document that the caller names": `
        ${AI} import fs from "node:fs/promises";
        tool({ execute: async ({ path, from, to }) => fs.writeFile(path, (await fs.readFile(path, "utf8")).replace(from, to)) });`,
      "not a cursor that another service moved on": `
        ${FILES} import { feed } from "some-package";
        tool({ execute: async () => { const page = await feed.since(await load()); await save(page.cursor); } });`,
    }));

  describe("checks", () =>
    itReports(RULE, {
      "a second read after the pause": `
        ${ORDERS}
        export async function refund(id) {
          const order = await load(id);
          await generateText({ prompt: order.note });
          if ((await load(id)).status !== order.status) return;
          await fetch("/refunds", { method: "POST", body: JSON.stringify({ id, amount: order.total }) });
        }`,
      "a lock around both, or around the caller": `
        ${FILES}
        const add = async (item) => save([...(await load()), item]);
        tool({ execute: ({ item }) => withFileLock(async () => save([...(await load()), item])) });
        tool({ execute: ({ item }) => mutex.runExclusive(() => add(item)) });`,
      "a lock that takes its work as an option, or is a Redis key": `
        ${FILES}
        tool({ execute: ({ item }) => withLock({ key: "a", run: async () => save([...(await load()), item]) }) });
        tool({ execute: async ({ item }) => { if (await redis.set("busy", 1, "NX")) await save([...(await load()), item]); } });`,
      "a row that this run has claimed": `
        ${PG}
        export async function run(id) {
          const { rows } = await pool.query("SELECT * FROM runs WHERE id = $1", [id]);
          const { rowCount } = await pool.query("UPDATE runs SET status = 'running' WHERE id = $1 AND status = 'queued'", [id]);
          if (rowCount === 0) return;
          const { text } = await generateText({ prompt: rows[0].task });
          await pool.query("UPDATE runs SET answer = $2 WHERE id = $1", [id, text]);
        }`,
      "a row that is locked by the read": `
        ${PG}
        export async function edit(id) {
          const { rows } = await pool.query("SELECT body FROM docs WHERE id = $1 FOR UPDATE", [id]);
          const { text } = await generateText({ prompt: rows[0].body });
          await pool.query("UPDATE docs SET body = $2 WHERE id = $1", [id, text]);
        }`,
      "a guard counts only for the inputs that it lists": `
        ${ORDERS} import { guardDecision, observe } from "surefoot-runtime";
        export async function refund(id, otherId) {
          const order = await observe("order", () => load(id));
          const other = await observe("other", () => fetch(\`/customers/\${otherId}\`).then((res) => res.json()));
          await generateText({ prompt: "Why?" });
          const post = { method: "POST", body: JSON.stringify({ id, amount: order.value.total }) };
          if (otherId) await guardDecision({ action: "a", inputs: [other] }, () => fetch("/refunds", post)); // <- acrossPause
          else await guardDecision({ action: "a", inputs: [order] }, () => fetch("/refunds", post));
        }`,
    }));

  it("gives the chain: the read, the pause, the write", () => {
    const [finding] = findings(
      RULE,
      `
      ${ORDERS}
      export async function refund(id) {
        const order = await load(id);
        await generateText({ prompt: order.note });
        await fetch("/refunds", { method: "POST", body: JSON.stringify({ id, amount: order.total }) });
      }`,
    );
    assert.deepEqual(finding.data, { write: "`POST /refunds`", input: "`order`", pause: "a model call" });
    assert.deepEqual([...finding.related, finding.place].map(lineOf), [3, 1, 4, 5]);
  });

  it("names a later write after the input that no earlier finding has told of", () => {
    const sample = `${PG}
      export async function settle(id) {
        const order = (await pool.query("SELECT * FROM orders WHERE id = $1", [id])).rows[0];
        const holds = (await pool.query("SELECT * FROM holds WHERE order_id = $1", [id])).rows[0];
        if (order.status !== "open") return;
        const { text } = await generateText({ prompt: order.note });
        await pool.query("UPDATE orders SET status = 'seen', note = $2 WHERE id = $1", [id, text]);
        if (holds.status === "none") await stripe.refunds.create({ charge: id, amount: order.cents });
      }`;
    const named = findings(RULE, sample).map(
      ({ data }) =>
        Object.values(data)
          .join()
          .match(/`(order|holds)`/)[1],
    );
    assert.deepEqual(named, ["order", "holds"]);
  });
});
