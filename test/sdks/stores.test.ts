import assert from "node:assert/strict";
import { compiler } from "../rules/compile.ts";
import { assertHolds, fixed } from "../rules/samples.ts";

const DOC = `{ id: string; body: string; title: string | null; version: number }`;
const SELECT = `"SELECT body, title, version FROM docs WHERE id = ?"`;
const UPDATE = `"UPDATE docs SET title = ? WHERE id = ?"`;
const CHECKED = `"UPDATE docs SET title = ?, version = version + 1 WHERE id = ? AND version = ?"`;

const CLIENTS = {
  mysql2: `import mysql from "mysql2/promise"; const db = mysql.createPool({});`,
  SQLite: `import Database from "better-sqlite3"; const db = new Database();`,
  D1: `import type { D1Database } from "@cloudflare/workers-types"; declare const db: D1Database;`,
  DynamoDB: `import { type DynamoDBDocumentClient, GetCommand, UpdateCommand } from "@aws-sdk/lib-dynamodb"; declare const db: DynamoDBDocumentClient;`,
  Supabase: `import { createClient } from "@supabase/supabase-js"; const db = createClient("u", "k");`,
  Kysely: `import type { Kysely } from "kysely"; declare const db: Kysely<{ docs: ${DOC} }>;`,
  Knex: `import knex from "knex"; const db = knex({});`,
  Drizzle: `import { and, eq } from "drizzle-orm"; import type { NodePgDatabase } from "drizzle-orm/node-postgres"; import { integer, pgTable, text } from "drizzle-orm/pg-core";
    declare const db: NodePgDatabase; const docs = pgTable("docs", { id: text(), title: text(), version: integer().notNull() });`,
  "Postgres.js": `import postgres from "postgres"; const sql = postgres();`,
  Sequelize: `import { Model } from "sequelize"; class Doc extends Model {}`,
  TypeORM: `import type { Repository } from "typeorm"; declare const docs: Repository<${DOC}>;`,
  ioredis: `import { Redis } from "ioredis"; const db = new Redis();`,
  fetch: ``,
};

describe("the decision fixes, against the stores' own types", () => {
  const programs = compiler(import.meta.dirname);
  function fix(sample, rule, ...parts) {
    const { text } = fixed(sample, { rule });
    assertHolds(text, ...parts);
    programs.add(text);
    return text;
  }

  // The read into `doc`, the write, and what the fix makes of it.
  const preconditions = {
    mysql2: [
      `const [[doc]] = await db.execute<mysql.RowDataPacket[]>(${SELECT}, [id])`,
      `await db.execute(${UPDATE}, [title, id])`,
      `${CHECKED}, [title, id, doc.version]`,
    ],
    SQLite: [
      `const doc = db.prepare<[string], ${DOC}>(${SELECT}).get(id)`,
      `db.prepare(${UPDATE}).run(title, id)`,
      `${CHECKED}).run(title, id, doc.version)`,
    ],
    D1: [
      `const doc = await db.prepare(${SELECT}).bind(id).first<${DOC}>()`,
      `await db.prepare(${UPDATE}).bind(title, id).run()`,
      `updated.meta.changes === 0`,
    ],
    DynamoDB: [
      `const { Item: doc } = await db.send(new GetCommand({ TableName: "docs", Key: { id }, ProjectionExpression: "body, title, version" }))`,
      `await db.send(new UpdateCommand({ TableName: "docs", Key: { id }, UpdateExpression: "SET title = :t", ExpressionAttributeValues: { ":t": title } }))`,
      `"SET title = :t ADD #seen_version :seen_step", ExpressionAttributeValues: { ":t": title, ":seen_version": doc.version, ":seen_step": 1 }, ExpressionAttributeNames: { "#seen_version": "version" }, ConditionExpression: "#seen_version = :seen_version"`,
    ],
  };
  for (const [name, [read, write, part]] of Object.entries(preconditions)) {
    it(`adds a precondition for ${name}`, () => {
      const sample = `${CLIENTS[name]}
        export async function retitle(id: string, askModel: (prompt: string) => Promise<string>) {
          ${read};
          if (!doc || doc.title !== null) return;
          const title = await askModel(doc.body);
          ${write};
        }`;
      assert.doesNotMatch(fix(sample, "no-unversioned-decision", part), /guardDecision/);
    });
  }

  // The conditional write, and the test that the fix adds.
  const conflicts = {
    mysql2: [
      `await db.execute(${CHECKED}, [title, id, doc.version])`,
      `"affectedRows" in updated && updated.affectedRows === 0`,
    ],
    SQLite: [`db.prepare(${CHECKED}).run(title, id, doc.version)`, `updated.changes === 0`],
    D1: [`await db.prepare(${CHECKED}).bind(title, id, doc.version).run()`, `updated.meta.changes === 0`],
    Supabase: [
      `const { error } = await db.from("docs").update({ title }).eq("id", id).eq("version", doc.version);\nif (error) throw error`,
      `count === 0`,
    ],
    Kysely: [
      `await db.updateTable("docs").set({ title }).where("id", "=", id).where("version", "=", doc.version).execute()`,
      `Number(updated[0]?.numUpdatedRows) === 0`,
    ],
    Knex: [`await db("docs").where({ id, version: doc.version }).update({ title })`, `updated === 0`],
    Drizzle: [
      `await db.update(docs).set({ title }).where(and(eq(docs.id, id), eq(docs.version, doc.version)))`,
      `updated.length === 0`,
    ],
    "Postgres.js": [
      "await sql`update docs set title = ${title} where id = ${id} and version = ${doc.version}`",
      `updated.count === 0`,
    ],
    Sequelize: [`await Doc.update({ title }, { where: { id, version: doc.version } })`, `updated[0] === 0`],
    TypeORM: [`await docs.update({ id, version: doc.version }, { title })`, `updated.affected === 0`],
    ioredis: [`await db.watch(id);\nawait db.multi().set(id, title + doc.body).exec()`, `!accepted`],
    fetch: [
      `await fetch(id, { method: "PUT", body: title, headers: { "If-Match": doc.body } })`,
      `response.status === 412`,
    ],
  };
  for (const [name, [write, test]] of Object.entries(conflicts)) {
    it(`checks for a conflict in ${name}`, () => {
      const sample = `${CLIENTS[name]}\nexport async function save(id: string, doc: ${DOC}, title: string) {\n${write};\n}`;
      fix(sample, "no-ignored-conflict", `if (${test}) throw new StaleDecisionError("save"`);
    });
  }

  it("sends a decision along with a BullMQ job and with an Inngest event", () => {
    const review = (send) => `import Stripe from "stripe"; const stripe = new Stripe("k");
      export async function review(id: string, askModel: (prompt: string) => Promise<string>) {
        const charge = await stripe.charges.retrieve(id);
        if (charge.disputed || (await askModel(id)) !== "yes") return;
        await ${send};
      }`;
    const refund = (data) => `stripe.refunds.create({ charge: ${data}.id }, { idempotencyKey: ${data}.id })`;
    fix(
      `import { Queue, Worker } from "bullmq"; const queue = new Queue("refunds"); ${review(`queue.add("refund", { id })`)}
      new Worker("refunds", async (job) => ${refund("job.data")});`,
      "no-unversioned-decision",
      "restoreDecision(job.data.decision",
    );
    fix(
      `import { Inngest } from "inngest"; const inngest = new Inngest({ id: "a" }); ${review(`inngest.send({ name: "refund", data: { id } })`)}
      inngest.createFunction({ id: "pay", triggers: [{ event: "refund" }] }, async ({ event, step }) => step.run("pay", async () => ${refund("event.data")}));`,
      "no-unversioned-decision",
      "restoreDecision(event.data.decision",
    );
  });

  it("compiles under strict", () => programs.assertAllCompile());
});
