import { itTellsApart } from "./twins.ts";

describe("no-unversioned-decision, in whole programs", () =>
  itTellsApart("no-unversioned-decision", {
    "a service class that reprices a product": [
      `
      import Anthropic from "@anthropic-ai/sdk";
      import type { PrismaClient } from "@prisma/client";
      export class Pricing {
        constructor(private readonly prisma: PrismaClient, private readonly claude: Anthropic) {}
        async reprice(sku: string) {
          const product = await this.prisma.product.findUniqueOrThrow({ where: { sku } });
          const price = await this.suggest(product.name, product.price);
          await this.prisma.product.update({ where: { sku }, data: { price } }); // <- acrossPause
        }
        private async suggest(name: string, price: number) {
          const reply = await this.claude.messages.create({ model: "m", max_tokens: 9, messages: [{ role: "user", content: name + price }] });
          return Number(reply.content[0].text);
        }
      }`,
      ["update({ where: { sku }", "update({ where: { sku, price: product.price }"],
    ],
    "a Mongoose document that is edited after a chain has run": [
      `
      const { ChatOpenAI } = require("@langchain/openai");
      const mongoose = require("mongoose");
      const Profile = mongoose.model("Profile", new mongoose.Schema({ facts: [String], rev: Number }));
      const llm = new ChatOpenAI();
      module.exports = async function learn(userId, message) {
        const profile = await Profile.findOne({ userId }).lean();
        const merged = await llm.invoke("Merge " + profile.facts.join() + " with " + message);
        await Profile.updateOne({ userId }, { $set: { facts: merged.content.split(",") } }); // <- acrossPause
      };`,
      [
        "await Profile.updateOne({ userId }, { $set:",
        "const saved = await Profile.updateOne({ userId, rev: profile.rev }, { $inc: { rev: 1 }, $set:",
        "} }); //",
        '} }); if (saved.matchedCount === 0) throw new Error("stale"); //',
      ],
    ],
    "a cart in Redis that a tool adds to": [
      `
      import { createTool } from "@mastra/core/tools";
      import { Redis } from "@upstash/redis";
      const redis = Redis.fromEnv();
      export const addToCart = createTool({
        id: "add-to-cart",
        execute: async ({ context: { cartId, item } }) => {
          const items = (await redis.get<string[]>("cart:" + cartId)) ?? [];
          items.push(item);
          await redis.set("cart:" + cartId, items); // <- readModifyWrite
          return { ok: true, items };
        },
      });`,
      [
        'const items = (await redis.get<string[]>("cart:" + cartId)) ?? [];',
        "",
        "items.push(item);",
        "",
        'await redis.set("cart:" + cartId, items);',
        'const items = await redis.rpush("cart:" + cartId, item);',
      ],
    ],
    "an order that is shipped after waiting for an event": [
      `
      import { Inngest } from "inngest";
      import { createClient } from "@supabase/supabase-js";
      const inngest = new Inngest({ id: "shop" });
      const db = createClient("u", "k");
      export default inngest.createFunction({ id: "release" }, { event: "order/held" }, async ({ event, step }) => {
        const order = await step.run("load", async () => {
          const { data } = await db.from("orders").select("*").eq("id", event.data.id).single().throwOnError();
          return data;
        });
        if (order.status !== "held") return;
        const verdict = await step.waitForEvent("review", { event: "order/reviewed", timeout: "3d" });
        if (!verdict?.data.approved) return;
        await step.run("release", async () => {
          await db.from("orders").update({ status: "released" }).eq("id", order.id).throwOnError(); // <- acrossPause
        });
      });`,
      ['.eq("id", order.id)', '.eq("id", order.id).eq("status", "held").select().single()'],
    ],
    "a page in S3 that a model rewrites": [
      `
      import { GetObjectCommand, PutObjectCommand, S3Client } from "@aws-sdk/client-s3";
      import { GoogleGenAI } from "@google/genai";
      const s3 = new S3Client({});
      const ai = new GoogleGenAI({});
      export const polish = async (Key: string) => {
        const page = await s3.send(new GetObjectCommand({ Bucket: "wiki", Key }));
        const before = await page.Body!.transformToString();
        const { text } = await ai.models.generateContent({ model: "m", contents: before });
        await s3.send(new PutObjectCommand({ Bucket: "wiki", Key, Body: text })); // <- acrossPause
      };`,
      ["Body: text", "Body: text, IfMatch: page.ETag"],
    ],
    "a pull request that is merged after a review": [
      `
      import { Octokit } from "@octokit/rest";
      import { Agent, run } from "@openai/agents";
      const github = new Octokit();
      const reviewer = new Agent({ name: "reviewer" });
      export async function autoMerge(owner: string, repo: string, pull_number: number) {
        const { data: pull } = await github.rest.pulls.get({ owner, repo, pull_number });
        if (pull.state !== "open" || pull.draft) return;
        const review = await run(reviewer, pull.title + pull.body);
        if (review.finalOutput === "approve") {
          await github.rest.pulls.merge({ owner, repo, pull_number }); // <- acrossPause
        }
      }`,
      ["merge({ owner, repo, pull_number", "merge({ owner, repo, pull_number, sha: pull.head.sha"],
    ],
    "a Firestore ticket that a graph's node closes after an interrupt": [
      `
      import { interrupt, StateGraph } from "@langchain/langgraph";
      import { getFirestore } from "firebase-admin/firestore";
      import OpenAI from "openai";
      const openai = new OpenAI();
      async function triage(state) {
        const ref = getFirestore().collection("tickets").doc(state.ticketId);
        const snapshot = await ref.get();
        const ticket = snapshot.data();
        if (ticket.status === "escalated") return {};
        const answer = await openai.responses.create({ model: "m", input: ticket.thread });
        await ref.update({ status: answer.output_text }); // <- acrossPause
        return { triaged: true };
      }
      new StateGraph(State).addNode("triage", triage);`,
      ["answer.output_text })", "answer.output_text }, { lastUpdateTime: snapshot.updateTime })"],
    ],
    "a repository over tagged SQL": [
      `
      import postgres from "postgres";
      import { generateObject } from "ai";
      const sql = postgres();
      const leads = {
        find: async (id: string) => (await sql\`select * from leads where id = \${id}\`)[0],
        move: (id: string, stage: string) => sql\`update leads set stage = \${stage} where id = \${id}\`,
      };
      export async function qualify(id: string) {
        const lead = await leads.find(id);
        if (lead.stage !== "new") return;
        const { object } = await generateObject({ model, schema, prompt: lead.notes });
        await leads.move(id, object.stage); // <- acrossPause
      }`,
      [
        "where id = ${id}`,\n      };",
        "where id = ${id} and stage = 'new'`,\n      };",
        "await leads.move(id, object.stage);",
        "const { count } = await leads.move(id, object.stage); return count === 1;",
      ],
    ],
    "notes in a Worker's KV": [
      `
      import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
      export function register(server: McpServer, env: { NOTES: KVNamespace }) {
        server.tool("append_note", { user: z.string(), note: z.string() }, async ({ user, note }) => {
          const notes = JSON.parse((await env.NOTES.get(user)) ?? "[]");
          await env.NOTES.put(user, JSON.stringify([...notes, note])); // <- readModifyWrite
          return { content: [{ type: "text", text: JSON.stringify({ added: note }) }] };
        });
      }`,
    ],
    "a TypeORM entity that is saved after a model has answered": [
      `
      import { Repository } from "typeorm";
      import { generateText } from "ai";
      export class Claims {
        constructor(private claims: Repository<Claim>) {}
        async assess(id: number) {
          const claim = await this.claims.findOneByOrFail({ id });
          if (claim.status !== "submitted") return;
          const { text } = await generateText({ model, prompt: claim.story });
          claim.status = text === "pay" ? "approved" : "denied";
          await this.claims.save(claim); // <- acrossPause
        }
      }`,
      [
        "await this.claims.save(claim);",
        'const { affected } = await this.claims.update({ id, status: "submitted" }, { status: claim.status }); if (!affected) throw new Error("stale");',
      ],
    ],
    "a subscription that is cancelled after a person agrees": [
      `
      import Stripe from "stripe";
      import { askHuman } from "./people.js";
      const stripe = new Stripe("k");
      export async function dun(id: string) {
        const subscription = await stripe.subscriptions.retrieve(id);
        if (subscription.status !== "past_due") return;
        if (await askHuman("Cancel " + id + "?")) await stripe.subscriptions.cancel(id); // <- acrossPause
      }`,
      [
        'if (await askHuman("Cancel " + id + "?")) await',
        'if (!(await askHuman("Cancel " + id + "?"))) return;\nconst now = await stripe.subscriptions.retrieve(id);\nif (now.status === "past_due") await',
      ],
    ],
    "a file whose sha is fetched again just before the commit": [
      `
      import { Octokit } from "@octokit/rest";
      import { generateText } from "ai";
      const github = new Octokit();
      export async function proofread(owner: string, repo: string, path: string) {
        const { data: file } = await github.repos.getContent({ owner, repo, path });
        const { text } = await generateText({ model, prompt: atob(file.content) });
        const { data: latest } = await github.repos.getContent({ owner, repo, path });
        await github.repos.createOrUpdateFileContents({ owner, repo, path, message: "Proofread", content: btoa(text), sha: latest.sha }); // <- freshVersion
      }`,
      ["latest.sha", "file.sha"],
      ["await github.repos.createOr", "if (latest.sha === file.sha) await github.repos.createOr"],
    ],
    "a row whose version is fetched again just before the update": [
      `
      import { PrismaClient } from "@prisma/client";
      import { generateText } from "ai";
      const prisma = new PrismaClient();
      export async function condense(id: string) {
        const memo = await prisma.memo.findUniqueOrThrow({ where: { id } });
        const { text } = await generateText({ model, prompt: memo.body });
        const { version } = await prisma.memo.findUniqueOrThrow({ where: { id } });
        await prisma.memo.update({ where: { id, version }, data: { body: text, version: version + 1 } }); // <- freshVersion
      }`,
      ["{ id, version }", "{ id, version: memo.version }"],
    ],
    "a model that is asked through fetch": [
      `
      import knex from "knex";
      const db = knex({ client: "pg" });
      async function complete(prompt) {
        const response = await fetch("https://api.openai.com/v1/chat/completions", { method: "POST", body: JSON.stringify({ prompt }) });
        return (await response.json()).choices[0].message.content;
      }
      export async function tidy(id) {
        const { body, version } = await db("articles").where({ id }).first();
        await db("articles").where({ id }).update({ body: await complete(body) }); // <- acrossPause
      }`,
      [
        'await db("articles").where({ id }).update({ body: await complete(body) });',
        'const tidied = await complete(body); const n = await db("articles").where({ id, version }).update({ body: tidied, version: version + 1 }); if (n === 0) throw new Error("stale");',
      ],
    ],
  }));

describe("no-check-then-act, in whole programs", () =>
  itTellsApart("no-check-then-act", {
    "seats that are counted and then taken": [
      `
      import { tool } from "@langchain/core/tools";
      import { MongoClient } from "mongodb";
      const db = new MongoClient("u").db();
      export const enrol = tool(async ({ course, student }) => {
        const taken = await db.collection("enrolments").countDocuments({ course });
        if (taken >= 30) return { ok: false, reason: "full" };
        const { insertedId } = await db.collection("enrolments").insertOne({ course, student }); // <- limit
        return { ok: true, id: insertedId };
      }, { name: "enrol_student", schema });`,
      [
        'const taken = await db.collection("enrolments").countDocuments({ course });',
        'const seat = await db.collection("courses").updateOne({ _id: course, taken: { $lt: 30 } }, { $inc: { taken: 1 } });',
        "taken >= 30",
        "seat.modifiedCount === 0",
      ],
    ],
    "credits that are tested, spent on a model and then taken": [
      `
      import { drizzle } from "drizzle-orm/node-postgres";
      import { and, eq, gte, sql } from "drizzle-orm";
      import { generateText } from "ai";
      import { users } from "./schema.js";
      const db = drizzle("u");
      export async function answer(userId: string, prompt: string) {
        const user = await db.query.users.findFirst({ where: eq(users.id, userId) });
        if (!user || user.credits < 1) throw new Error("No credits");
        const { text } = await generateText({ model, prompt });
        await db.update(users).set({ credits: sql\`\${users.credits} - 1\` }).where(eq(users.id, userId)); // <- limit
        return text;
      }`,
      [
        "await db.update(users)",
        "const paid = await db.update(users)",
        ".where(eq(users.id, userId));",
        '.where(and(eq(users.id, userId), gte(users.credits, 1))).returning(); if (!paid.length) throw new Error("No credits");',
      ],
    ],
    "a webhook that looks for its event in Redis": [
      `
      import express from "express";
      import Redis from "ioredis";
      import twilio from "twilio";
      const app = express(), redis = new Redis(), sms = twilio("a", "b");
      app.post("/webhooks/orders", async (req, res) => {
        const seen = "seen:" + req.body.id;
        if (await redis.exists(seen)) return res.sendStatus(200);
        await sms.messages.create({ to: req.body.phone, body: "On its way" });
        await redis.setex(seen, 86400, "1"); // <- sendThenMark
        res.sendStatus(200);
      });`,
      [
        "await redis.exists(seen)",
        '!(await redis.set(seen, "1", "EX", 86400, "NX"))',
        'await redis.setex(seen, 86400, "1");',
        "",
      ],
    ],
    "stock in DynamoDB": [
      `
      import { DynamoDBDocumentClient, GetCommand, UpdateCommand } from "@aws-sdk/lib-dynamodb";
      import { tool } from "@openai/agents";
      const ddb = DynamoDBDocumentClient.from(client);
      export const reserve = tool({
        name: "reserve_stock",
        parameters,
        async execute({ sku, quantity }) {
          const { Item } = await ddb.send(new GetCommand({ TableName: "stock", Key: { sku } }));
          if (Item.available < quantity) return { ok: false };
          await ddb.send(new UpdateCommand({ TableName: "stock", Key: { sku }, UpdateExpression: "SET available = available - :q", ExpressionAttributeValues: { ":q": quantity } })); // <- limit
          return { ok: true, sku, quantity };
        },
      });`,
      ["UpdateExpression:", 'ConditionExpression: "available >= :q", UpdateExpression:'],
    ],
    "a free slot in a calendar of one's own": [
      `
      import { createClient } from "@supabase/supabase-js";
      import { tool } from "ai";
      const supabase = createClient("u", "k");
      export const bookRoom = tool({
        inputSchema,
        execute: async ({ room, from, to }) => {
          const { data: clashes, error } = await supabase.from("bookings").select("id").eq("room", room).lt("starts", to).gt("ends", from);
          if (error) throw error;
          if (clashes?.length) return { ok: false, reason: "taken" };
          const { data } = await supabase.from("bookings").insert({ room, starts: from, ends: to }).select().single().throwOnError(); // <- absent
          return { ok: true, booking: data };
        },
      });`,
    ],
    "a daily limit in a field of the agent's class": [
      `
      import { tool } from "ai";
      import Stripe from "stripe";
      export class Treasurer {
        private spent = 0;
        constructor(private stripe: Stripe, private limit: number) {}
        pay = tool({
          inputSchema,
          execute: async ({ invoice, amount, destination }) => {
            if (this.spent + amount > this.limit) return { ok: false };
            const transfer = await this.stripe.transfers.create({ amount, destination, currency: "usd" }, { idempotencyKey: invoice + amount + destination });
            this.spent += amount; // <- inMemory
            return { ok: true, id: transfer.id };
          },
        });
      }`,
      ["this.spent += amount;", "", "const transfer", "this.spent += amount; const transfer"],
    ],
    "a send whose key is new each time": [
      `
      import { PrismaClient } from "@prisma/client";
      import { task } from "@trigger.dev/sdk";
      import { Resend } from "resend";
      const prisma = new PrismaClient(), resend = new Resend("k");
      export const remind = task({
        id: "remind",
        run: async ({ id }) => {
          const invoice = await prisma.invoice.findUniqueOrThrow({ where: { id } });
          if (invoice.remindedAt) return;
          const { error } = await resend.emails.send({ to: invoice.email, subject: "Due" }, { idempotencyKey: crypto.randomUUID() });
          if (error) throw error;
          await prisma.invoice.update({ where: { id }, data: { remindedAt: new Date() } }); // <- sendThenMark
        },
      });`,
      ["crypto.randomUUID()", '"remind:" + id'],
    ],
    "a seat that two people want, each with a key of their own": [
      `
      import { PrismaClient } from "@prisma/client";
      import { tool } from "ai";
      import Stripe from "stripe";
      const prisma = new PrismaClient(), stripe = new Stripe("k");
      export const takeSeat = tool({
        inputSchema,
        execute: async ({ id, guest }) => {
          const seat = await prisma.seat.findUniqueOrThrow({ where: { id } });
          if (seat.guestId) throw new Error("Taken");
          const charge = await stripe.charges.create({ customer: guest, amount: 500 }, { idempotencyKey: id + guest });
          await prisma.seat.update({ where: { id }, data: { guestId: guest } }); // <- taken
          return { ok: true, charge: charge.id };
        },
      });`,
      [
        'if (seat.guestId) throw new Error("Taken");',
        "await prisma.seat.update({ where: { id, guestId: null }, data: { guestId: guest } });",
        "await prisma.seat.update({ where: { id }, data: { guestId: guest } });",
        "",
      ],
    ],
    "a coupon that is redeemed once": [
      `
      import { PrismaClient } from "@prisma/client";
      import { task } from "@trigger.dev/sdk";
      const prisma = new PrismaClient();
      export const redeem = task({
        id: "redeem",
        run: async ({ code, userId }) => {
          const coupon = await prisma.coupon.findUniqueOrThrow({ where: { code } });
          if (coupon.redeemedAt) return;
          await prisma.wallet.update({ where: { userId }, data: { balance: { increment: coupon.cents } } });
          await prisma.coupon.update({ where: { code }, data: { redeemedAt: new Date() } }); // <- sendThenMark
        },
      });`,
      [
        "if (coupon.redeemedAt) return;",
        "const won = await prisma.coupon.updateMany({ where: { code, redeemedAt: null }, data: { redeemedAt: new Date() } }); if (won.count === 0) return;",
        "await prisma.coupon.update({ where: { code }, data: { redeemedAt: new Date() } });",
        "",
      ],
    ],
    "a sum that Prisma works out, in a helper": [
      `
      import { PrismaClient } from "@prisma/client";
      import { FastMCP } from "fastmcp";
      const prisma = new PrismaClient();
      async function refundedSoFar(db, orderId) {
        const { _sum } = await db.refund.aggregate({ where: { orderId }, _sum: { cents: true } });
        return _sum.cents ?? 0;
      }
      new FastMCP({ name: "n" }).addTool({
        name: "record_refund",
        execute: async ({ orderId, cents, total }) => {
          const left = total - (await refundedSoFar(prisma, orderId));
          if (cents > left) throw new Error("Too much");
          return JSON.stringify(await prisma.refund.create({ data: { orderId, cents } })); // <- limit
        },
      });`,
      [
        "const left = total - (await refundedSoFar(prisma,",
        "return prisma.$transaction(async (tx) => { const left = total - (await refundedSoFar(tx,",
        "await prisma.refund.create({ data: { orderId, cents } }));",
        'await tx.refund.create({ data: { orderId, cents } })); }, { isolationLevel: "Serializable" });',
      ],
    ],
    "a scheduled job that posts each due announcement": [
      `
      import cron from "node-cron";
      import mysql from "mysql2/promise";
      import { WebClient } from "@slack/web-api";
      const pool = mysql.createPool("u"), slack = new WebClient("t");
      cron.schedule("* * * * *", async () => {
        const [due] = await pool.execute("SELECT * FROM announcements WHERE posted = 0 AND due_at < NOW()");
        for (const one of due) {
          await slack.chat.postMessage({ channel: one.channel, text: one.text });
          await pool.execute("UPDATE announcements SET posted = 1 WHERE id = ?", [one.id]); // <- sendThenMark
        }
      });`,
      [
        'await pool.execute("UPDATE announcements SET posted = 1 WHERE id = ?", [one.id]);',
        "",
        "await slack.chat",
        'const [won] = await pool.execute("UPDATE announcements SET posted = 1 WHERE id = ? AND posted = 0", [one.id]);\nif (won.affectedRows === 1) await slack.chat',
      ],
    ],
    "the last administrator": [
      `
      import { Kysely } from "kysely";
      import { tool } from "ai";
      export const demote = (db: Kysely<Tables>) => tool({
        inputSchema,
        execute: async ({ team, user }) => {
          const admins = await db.selectFrom("members").select("id").where("team", "=", team).where("role", "=", "admin").execute();
          if (admins.length <= 1) return { ok: false };
          await db.updateTable("members").set({ role: "viewer" }).where("id", "=", user).execute(); // <- limit
          return { ok: true, user, role: "viewer" };
        },
      });`,
    ],
  }));

describe("no-ignored-conflict, in whole programs", () =>
  itTellsApart("no-ignored-conflict", {
    "a store class whose caller drops the verdict": [
      `
      import Database from "better-sqlite3";
      import { tool } from "ai";
      const db = new Database("plans.db");
      const write = db.prepare("UPDATE plans SET body = @body, revision = revision + 1 WHERE id = @id AND revision = @revision");
      export const savePlan = tool({
        inputSchema,
        execute: async ({ id, body, revision }) => {
          write.run({ id, body, revision }); // <- version
          return { ok: true, id, revision: revision + 1 };
        },
      });`,
      [
        "write.run({ id, body, revision });",
        "if (write.run({ id, body, revision }).changes === 0) return { ok: false };",
      ],
    ],
    "a payout that follows an unchecked claim": [
      `
      import { Worker } from "bullmq";
      import { Sequelize } from "sequelize";
      import Stripe from "stripe";
      const Payout = new Sequelize("u").define("payout", {});
      const stripe = new Stripe("k");
      new Worker("payouts", async ({ data: { id, amount } }) => {
        await Payout.update({ state: "paying" }, { where: { id, state: "due" } }); // <- claim
        await stripe.payouts.create({ amount, currency: "eur" }, { idempotencyKey: id + ":" + amount });
      });`,
      ["await Payout.update", "const [won] = await Payout.update", "await stripe", "if (won) await stripe"],
    ],
    "a helper that answers with a boolean": [
      `
      import { Collection } from "mongodb";
      import { generateText } from "ai";
      async function compareAndSet(drafts: Collection, draft, text: string) {
        const result = await drafts.updateOne({ _id: draft._id, version: draft.version }, { $set: { text }, $inc: { version: 1 } });
        return result.modifiedCount === 1;
      }
      export async function shorten(drafts: Collection, _id: string) {
        const draft = await drafts.findOne({ _id });
        const { text } = await generateText({ model, prompt: draft.text });
        await compareAndSet(drafts, draft, text); // <- version
        return { saved: true };
      }`,
      ["await compareAndSet", "const saved = await compareAndSet", "saved: true", "saved"],
    ],
    "a count that is only logged": [
      `
      import { PrismaClient } from "@prisma/client";
      import { tool } from "ai";
      const prisma = new PrismaClient();
      export const renameBoard = tool({
        inputSchema,
        execute: async ({ id, name, version }) => {
          const result = await prisma.board.updateMany({ where: { id, version }, data: { name, version: { increment: 1 } } }); // <- version
          console.log("renamed", result.count);
          return { ok: true, id, name };
        },
      });`,
      ["ok: true", "ok: result.count > 0"],
    ],
    "an entity tag in a request function": [
      `
      import { tool } from "ai";
      const call = (method, path, body, etag) =>
        fetch("https://crm.example" + path, { method, body: JSON.stringify(body), headers: { "If-Match": etag } });
      export const setOwner = tool({ inputSchema, execute: async ({ id, owner, etag }) => {
        await call("PATCH", "/accounts/" + id, { owner }, etag); // <- version
        return { owner };
      } });`,
      [
        "await call(",
        "const { status } = await call(",
        "return { owner }",
        'if (status !== 200) throw new Error("" + status); return { owner }',
      ],
    ],
  }));
