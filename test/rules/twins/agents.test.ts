import { itTellsApart } from "./twins.ts";

describe("decisions in agents' own styles", () => {
  itTellsApart("no-unversioned-decision", {
    "a title that is streamed in": [
      `
      import { streamText } from "ai";
      import { eq, and } from "drizzle-orm";
      import { drizzle } from "drizzle-orm/libsql";
      import { threads } from "./schema.js";
      const db = drizzle("u");
      export async function nameThread(id: string) {
        const [thread] = await db.select().from(threads).where(eq(threads.id, id));
        if (thread.name !== "Untitled") return;
        let name = "";
        for await (const piece of streamText({ model, prompt: thread.opening }).textStream) name += piece;
        await db.update(threads).set({ name }).where(eq(threads.id, id)); // <- acrossPause
      }`,
      [
        "set({ name }).where(eq(threads.id, id))",
        'set({ name }).where(and(eq(threads.id, id), eq(threads.name, "Untitled")))',
      ],
    ],
    "a list in Redis that is summed up and replaced": [
      `
      import { createClient } from "redis";
      import OpenAI from "openai";
      const redis = createClient(), openai = new OpenAI();
      export async function compact(chat: string) {
        const key = "history:" + chat;
        const turns = await redis.lRange(key, 0, -1);
        const reply = await openai.chat.completions.create({ model: "m", messages: [{ role: "user", content: turns.join() }] });
        await redis.del(key); // <- acrossPause
        await redis.rPush(key, reply.choices[0].message.content);
      }`,
      ["await redis.del(key);", "await redis.lTrim(key, turns.length, -1);", "rPush", "lPush"],
    ],
    "rows that are summed up and then all deleted": [
      `
      import { PrismaClient } from "@prisma/client";
      import { generateText } from "ai";
      const prisma = new PrismaClient();
      export async function compact(chatId: string) {
        const turns = await prisma.turn.findMany({ where: { chatId } });
        const { text } = await generateText({ model, prompt: turns.map((turn) => turn.text).join() });
        await prisma.turn.deleteMany({ where: { chatId } }); // <- acrossPause
        await prisma.turn.create({ data: { chatId, text } });
      }`,
      ["deleteMany({ where: { chatId }", "deleteMany({ where: { id: { in: turns.map((turn) => turn.id) } }"],
    ],
    "a customer's standing that is not checked again after an approval": [
      `
      import { task, wait } from "@trigger.dev/sdk";
      import { PrismaClient } from "@prisma/client";
      const prisma = new PrismaClient();
      export const grant = task({
        id: "grant-loan",
        run: async ({ loanId, token }) => {
          const loan = await prisma.loan.findUniqueOrThrow({ where: { id: loanId } });
          const borrower = await prisma.borrower.findUniqueOrThrow({ where: { id: loan.borrowerId } });
          if (borrower.isFrozen) return;
          await wait.forToken(token).unwrap();
          await prisma.loan.update({ where: { id: loanId, version: loan.version }, data: { state: "granted", version: { increment: 1 } } }); // <- acrossPause
        },
      });`,
      ["version: loan.version }", "version: loan.version, borrower: { version: borrower.version } }"],
      ["version: loan.version }", "version: loan.version, borrower: { isFrozen: false } }"],
    ],
    "a merge that only a model's verdict allows": [
      `
      import { Octokit } from "octokit";
      import { generateText } from "ai";
      const github = new Octokit();
      export async function land(pull_number: number) {
        const { data: pull } = await github.rest.pulls.get({ owner, repo, pull_number });
        const { text } = await generateText({ model, prompt: pull.body });
        if (text === "yes") await github.rest.pulls.merge({ owner, repo, pull_number }); // <- acrossPause
      }`,
      ["merge({ owner", "merge({ sha: pull.head.sha, owner"],
    ],
    "a refund after a verdict, with SQL": [
      `
      import Stripe from "stripe"; import { generateText } from "ai"; import { Pool } from "pg"; const db = new Pool();
      const stripe = new Stripe("k");
      export async function judge(id: string) {
        const { rows: [order] } = await db.query("SELECT * FROM orders WHERE id = $1", [id]);
        if (order.status !== "paid") return;
        if ((await generateText({ model, prompt: order.complaint })).text !== "yes") return;
        await stripe.refunds.create({ charge: order.chargeId }, { idempotencyKey: "full-refund/" + order.chargeId }); // <- acrossPause
      }`,
      [
        "await stripe.refunds",
        `const won = await db.query("UPDATE orders SET status = 'refunding' WHERE id = $1 AND version = $2", [id, order.version]); if (!won.rowCount) return;\nawait stripe.refunds`,
      ],
    ],
    "a refund after a verdict, with Prisma": [
      `
      import Stripe from "stripe"; import { generateText } from "ai"; import { PrismaClient } from "@prisma/client"; const db = new PrismaClient();
      const stripe = new Stripe("k");
      export async function judge(id: string) {
        const order = await db.order.findUniqueOrThrow({ where: { id } });
        if (order.status !== "paid") return;
        if ((await generateText({ model, prompt: order.complaint })).text !== "yes") return;
        await stripe.refunds.create({ charge: order.chargeId }, { idempotencyKey: "full-refund/" + order.chargeId }); // <- acrossPause
      }`,
      [
        "await stripe.refunds",
        `const won = await db.order.updateMany({ where: { id, status: "paid" }, data: { status: "refunding" } }); if (!won.count) return;\nawait stripe.refunds`,
      ],
    ],
    "a refund after a verdict, with Drizzle": [
      `
      import Stripe from "stripe"; import { generateText } from "ai"; import { drizzle } from "drizzle-orm/node-postgres"; import { and, eq } from "drizzle-orm"; const db = drizzle("u");
      const stripe = new Stripe("k");
      export async function judge(id: string) {
        const [order] = await db.select().from(orders).where(eq(orders.id, id));
        if (order.status !== "paid") return;
        if ((await generateText({ model, prompt: order.complaint })).text !== "yes") return;
        await stripe.refunds.create({ charge: order.chargeId }, { idempotencyKey: "full-refund/" + order.chargeId }); // <- acrossPause
      }`,
      [
        "await stripe.refunds",
        `const won = await db.update(orders).set({ status: "refunding" }).where(and(eq(orders.id, id), eq(orders.status, "paid"))).returning(); if (!won.length) return;\nawait stripe.refunds`,
      ],
    ],
    "a refund after a verdict, with MongoDB": [
      `
      import Stripe from "stripe"; import { generateText } from "ai"; import { MongoClient } from "mongodb"; const orders = new MongoClient("u").db().collection("orders");
      const stripe = new Stripe("k");
      export async function judge(id: string) {
        const order = await orders.findOne({ _id: id });
        if (order.status !== "paid") return;
        if ((await generateText({ model, prompt: order.complaint })).text !== "yes") return;
        await stripe.refunds.create({ charge: order.chargeId }, { idempotencyKey: "full-refund/" + order.chargeId }); // <- acrossPause
      }`,
      [
        "await stripe.refunds",
        `const won = await orders.updateOne({ _id: id, status: "paid" }, { $set: { status: "refunding" } }); if (!won.matchedCount) return;\nawait stripe.refunds`,
      ],
    ],
    "an item that is put back whole, with its revision raised but not tested": [
      `
      import { DynamoDBDocumentClient, GetCommand, PutCommand } from "@aws-sdk/lib-dynamodb";
      import { generateText } from "ai";
      export async function extend(ddb: DynamoDBDocumentClient, id: string) {
        const { Item } = await ddb.send(new GetCommand({ TableName: "stories", Key: { id } }));
        const { text } = await generateText({ model, prompt: Item.story });
        await ddb.send(new PutCommand({ TableName: "stories", Item: { id, rev: Item.rev + 1, story: Item.story + text } })); // <- acrossPause
      }`,
      [
        '"stories", Item:',
        '"stories", ConditionExpression: "rev = :rev", ExpressionAttributeValues: { ":rev": Item.rev }, Item:',
      ],
    ],
    "a key that says who answers": [
      `
      import Redis from "ioredis"; import twilio from "twilio"; import { generateText } from "ai";
      const redis = new Redis(), sms = twilio("a", "b");
      export async function answer(to: string, prompt: string) {
        const owner = await redis.get("owner:" + to);
        if (owner === "person") return;
        const { text } = await generateText({ model, prompt });
        await sms.messages.create({ to, body: text }); // <- acrossPause
      }`,
      ["await sms", 'if ((await redis.get("owner:" + to)) !== "person") await sms'],
    ],
    "a notes file that a model rewrites": [
      `
      import { readFile, writeFile } from "node:fs/promises";
      import { query } from "@anthropic-ai/claude-agent-sdk";
      export async function tidyNotes() {
        const before = await readFile("NOTES.md", "utf8");
        let after = "";
        for await (const message of query({ prompt: "Tidy: " + before })) if (message.type === "result") after = message.result;
        await writeFile("NOTES.md", after); // <- acrossPause
      }`,
      ["await writeFile", 'if ((await readFile("NOTES.md", "utf8")) !== before) return;\nawait writeFile'],
    ],
  });

  itTellsApart("no-check-then-act", {
    "spending that is summed from a list": [
      `
      import { tool } from "ai";
      import { createClient } from "@supabase/supabase-js";
      const db = createClient("u", "k");
      export const approveExpense = tool({
        inputSchema,
        execute: async ({ team, cents }) => {
          const { data } = await db.from("expenses").select("cents").eq("team", team).throwOnError();
          let spent = 0;
          for (const row of data) spent += row.cents;
          if (spent + cents > 50_000) return { ok: false };
          await db.from("expenses").insert({ team, cents }).throwOnError(); // <- limit
          return { ok: true, spent: spent + cents };
        },
      });`,
    ],
    "a quota in a hash": [
      `
      import Redis from "ioredis";
      import Anthropic from "@anthropic-ai/sdk";
      const redis = new Redis(), claude = new Anthropic();
      export async function ask(user: string, content: string) {
        const calls = parseInt((await redis.hget("calls", user)) || "0", 10);
        if (calls >= 100) throw new Error("Over quota");
        const reply = await claude.messages.create({ model: "m", max_tokens: 9, messages: [{ role: "user", content }] });
        await redis.hset("calls", user, calls + 1); // <- limit
        return reply;
      }`,
      [
        'parseInt((await redis.hget("calls", user)) || "0", 10)',
        'await redis.hincrby("calls", user, 1)',
        'await redis.hset("calls", user, calls + 1);',
        "",
      ],
    ],
    "a budget that a factory's tools share": [
      `
      import { tool } from "ai";
      import Stripe from "stripe";
      export function paymentTools(stripe: Stripe, cap: number) {
        let left = cap;
        return {
          pay: tool({
            inputSchema,
            execute: async ({ bill, amount }) => {
              if (amount > left) return { ok: false };
              const { id } = await stripe.payouts.create({ amount, currency: "usd" }, { idempotencyKey: bill + amount });
              left -= amount; // <- inMemory
              return { ok: true, id };
            },
          }),
        };
      }`,
      ["left -= amount;", "", "const { id }", "left -= amount; const { id }"],
    ],
    "a Mongoose wallet": [
      `
      import mongoose from "mongoose";
      import { Worker } from "bullmq";
      const Wallet = mongoose.model("Wallet", schema);
      new Worker("debits", async ({ data }) => {
        const wallet = await Wallet.findById(data.id);
        if (wallet.balance < data.amount) throw new Error("Too little");
        wallet.balance = wallet.balance - data.amount;
        await wallet.save(); // <- limit
      });`,
    ],
  });

  itTellsApart("no-ignored-conflict", {
    "a Drizzle update with nothing returned": [
      `
      import { and, eq, sql } from "drizzle-orm";
      import type { NodePgDatabase } from "drizzle-orm/node-postgres";
      import { carts } from "./schema.js";
      export class Carts {
        constructor(private db: NodePgDatabase) {}
        async replace(cart: Cart, items: string[]): Promise<Cart> {
          await this.db.update(carts).set({ items, rev: cart.rev + 1 }).where(and(eq(carts.id, cart.id), eq(carts.rev, cart.rev))); // <- version
          return { ...cart, items, rev: cart.rev + 1 };
        }
      }`,
      [
        "await this",
        "const { rowCount } = await this",
        "return {",
        'if (!rowCount) throw new Error("stale"); return {',
      ],
    ],
  });
});

describe("results and handoffs in agents' own styles", () => {
  itTellsApart("no-swallowed-failure", {
    "a Supabase write whose data alone is taken": [
      `
      import { createClient } from "@supabase/supabase-js";
      import { tool } from "@langchain/core/tools";
      const db = createClient("u", "k");
      export const addLead = tool(async ({ email }) => {
        const { data } = await db.from("leads").insert({ email }).select(); // <- unread
        return JSON.stringify({ ok: true, lead: data });
      }, { name: "add_lead", schema });`,
      ["{ data }", "{ data, error }", "return JSON", "if (error) throw error; return JSON"],
    ],
    "a rejection that becomes a null which nobody tests": [
      `
      import { tool } from "ai"; import { PrismaClient } from "@prisma/client";
      const prisma = new PrismaClient();
      export const addTag = tool({ inputSchema, execute: async ({ name }) => {
        const tag = await prisma.tag.create({ data: { name } }).catch(() => null); // <- silenced
        return { ok: true, id: tag?.id };
      } });`,
      ["ok: true", "ok: tag !== null"],
      ["return { ok", "if (!tag) return { ok: false }; return { ok"],
    ],
    "a batch for SQS": [
      `
      import { SQSClient, SendMessageBatchCommand } from "@aws-sdk/client-sqs";
      import { task } from "@trigger.dev/sdk";
      const sqs = new SQSClient({});
      export const fanOut = task({ id: "fan-out", run: async ({ Entries }) => {
        await sqs.send(new SendMessageBatchCommand({ QueueUrl, Entries })); // <- unread
      } });`,
    ],
    "GraphQL's errors, with the status checked": [
      `
      import { tool } from "ai";
      export const closeIssue = tool({
        inputSchema,
        execute: async ({ id }) => {
          const query = "mutation Close($id: ID!) { closeIssue(id: $id) { id } }";
          const response = await fetch("https://api.tracker.example/graphql", { method: "POST", body: JSON.stringify({ query, variables: { id } }) }); // <- unread
          if (!response.ok) throw new Error(response.statusText);
          return { ok: true, id, state: "closed" };
        },
      });`,
      [
        "return { ok",
        "const { errors } = await response.json(); if (errors) throw new Error(errors[0].message); return { ok",
      ],
    ],
    "a catch whose JSON holds only a message": [
      `
      import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
      import { Pool } from "pg";
      const pool = new Pool();
      const json = (value) => ({ content: [{ type: "text", text: JSON.stringify(value) }] });
      new McpServer({ name: "n", version: "1" }).registerTool("archive_rows", { inputSchema }, async ({ ids }) => {
        try {
          return json((await pool.query("UPDATE rows SET archived = true WHERE id = ANY($1) RETURNING id", [ids])).rows);
        } catch (error) {
          return json({ message: "Could not archive: " + error.message }); // <- caught
        }
      });`,
      [
        'return json({ message: "Could not archive: " + error.message })',
        "return { ...json({ message: error.message }), isError: true }",
      ],
    ],
  });

  itTellsApart("require-atomic-handoff", {
    "a model's answer under any name": [
      `
      import fs from "node:fs";
      import { generateObject } from "ai";
      export async function outline(topic: string) {
        const { object } = await generateObject({ model, schema, prompt: topic });
        fs.writeFileSync("/srv/outline.json", JSON.stringify(object)); // <- inPlace
      }`,
    ],
    "any name that is published by a rename": [
      `
      import fs from "node:fs/promises";
      export async function publish(board: object) {
        await fs.writeFile("board.json.new", JSON.stringify(board)); // <- sharedName
        await fs.rename("board.json.new", "board.json");
      }`,
      [
        'await fs.writeFile("board.json.new"',
        "const next = crypto.randomUUID(); await fs.writeFile(next",
        'rename("board.json.new"',
        "rename(next",
      ],
    ],
    "a file that one exported function writes and another reads": [
      `
      import * as fs from "node:fs/promises";
      import path from "node:path";
      const BRIEF = path.join(process.env.WORK_DIR ?? ".", "brief.json");
      export async function planner(goal: string) {
        await fs.writeFile(BRIEF, JSON.stringify(await makeBrief(goal))); // <- inPlace
      }
      export async function executor() {
        return carryOut(Brief.parse(JSON.parse(await fs.readFile(BRIEF, "utf8"))));
      }`,
    ],
  });

  itTellsApart("require-validated-handoff", {
    "a script of the project's own": [
      `
      import { execFileSync } from "node:child_process";
      export const rank = (): Ranking => JSON.parse(execFileSync("python3", ["rank.py"], { encoding: "utf8" })); // <- trusted`,
    ],
    "a sub-agent's last line": [
      `
      import { execa } from "execa";
      export async function review(diff: string): Promise<Review> {
        const { stdout } = await execa("node", ["agents/reviewer.js"], { input: diff });
        return JSON.parse(stdout.trim().split("\\n").at(-1)!); // <- trusted
      }`,
    ],
    "a file's text that a helper gives": [
      `
      import { existsSync, readFileSync } from "node:fs";
      const slurp = (file: string) => (existsSync(file) ? readFileSync(file, "utf8") : "[]");
      export function dueReminders(now: number) {
        const all = <Reminder[]>JSON.parse(slurp("var/reminders.json")); // <- trusted
        return all.filter((one) => one.at <= now);
      }`,
      ["return all", 'if (!Array.isArray(all) || !all.every(isReminder)) throw new Error("bad"); return all'],
    ],
  });
});
