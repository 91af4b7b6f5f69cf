import assert from "node:assert/strict";
import { compiler } from "../rules/compile.ts";
import { assertHolds, fixed } from "../rules/samples.ts";
import { assertCovers } from "./coverage.ts";
import { generatePrismaClient } from "./prisma.ts";

const DOC = `{ id: string; body: string; title: string | null; version: number }`;
const SELECT = `"SELECT body, title, version FROM docs WHERE id = ?"`;
const UPDATE = `"UPDATE docs SET title = ? WHERE id = ?"`;
const CHECKED = `"UPDATE docs SET title = ?, version = version + 1 WHERE id = ? AND version = ?"`;
const SEQUEL = `await fetch("https://a.test/refunds", { method: "POST", body: id })`;
const numbered = (sql) => sql.split("?").reduce((text, part, at) => `${text}$${at}${part}`);

const CLIENTS = {
  mysql2: `import mysql from "mysql2/promise"; const db = mysql.createPool({});`,
  SQLite: `import Database from "better-sqlite3"; const db = new Database();`,
  D1: `import type { D1Database } from "@cloudflare/workers-types"; declare const db: D1Database;`,
  DynamoDB: `import { type DynamoDBDocumentClient, GetCommand, UpdateCommand } from "@aws-sdk/lib-dynamodb"; declare const db: DynamoDBDocumentClient;`,
  Supabase: `import { createClient } from "@supabase/supabase-js"; const db = createClient("u", "k");`,
  Kysely: `import type { Kysely } from "kysely"; declare const db: Kysely<{ docs: ${DOC} }>;`,
  Knex: `import knex from "knex"; const db = knex({});`,
  Drizzle: `import { and, eq } from "drizzle-orm"; import type { NodePgDatabase } from "drizzle-orm/node-postgres"; import { integer, pgTable, text } from "drizzle-orm/pg-core";
    declare const db: NodePgDatabase; const docs = pgTable("docs", { id: text(), body: text(), title: text(), version: integer().notNull() });`,
  "Postgres.js": `import postgres from "postgres"; const sql = postgres();`,
  pg: `import pg from "pg"; const db = new pg.Pool();`,
  Prisma: `import type { PrismaClient } from "@prisma/client"; declare const db: PrismaClient;`,
  MongoDB: `import type { Collection } from "mongodb"; declare const docs: Collection<${DOC}>;`,
  Sequelize: `import { Model } from "sequelize"; class Doc extends Model { declare body: string; declare title: string | null }`,
  S3: `import { GetObjectCommand, PutObjectCommand, type S3Client } from "@aws-sdk/client-s3"; declare const s3: S3Client;`,
  Firestore: `import type { Firestore } from "@google-cloud/firestore"; declare const db: Firestore;`,
  "Cloud Storage": `import { Storage } from "@google-cloud/storage"; const bucket = new Storage().bucket("b");`,
  Octokit: `import type { Octokit } from "@octokit/rest"; declare const github: Octokit; export const repo = { owner: "o", repo: "r" };`,
  R2: `import type { R2Bucket } from "@cloudflare/workers-types"; declare const bucket: R2Bucket;`,
  "node-redis": `import { createClient } from "redis"; const db = createClient();`,
  "Upstash Redis": `import { Redis } from "@upstash/redis"; const db = Redis.fromEnv();`,
  TypeORM: `import type { Repository } from "typeorm"; declare const docs: Repository<${DOC}>;`,
  ioredis: `import { Redis } from "ioredis"; const db = new Redis();`,
  fetch: ``,
};

describe("the decision fixes, against the stores' own types", () => {
  const programs = compiler(import.meta.dirname);
  before(generatePrismaClient);
  function fix(sample, rule, ...parts) {
    const { text } = fixed(sample, { rule });
    assertHolds(text, ...parts);
    programs.add(text);
    return text;
  }

  // The read into `doc`, the write, and what the fix makes of it.
  const preconditions = {
    pg: [
      `const { rows: [doc] } = await db.query<${DOC}>(${numbered(SELECT)}, [id])`,
      `await db.query(${numbered(UPDATE)}, [title, id])`,
      `${numbered(CHECKED)}, [title, id, doc.version]`,
    ],
    "Postgres.js": [
      "const [doc] = await sql`SELECT body, title, version FROM docs WHERE id = ${id}`",
      "await sql`UPDATE docs SET title = ${title} WHERE id = ${id}`",
      "AND version = ${doc.version}`",
    ],
    Prisma: [
      `const doc = await db.docs.findUnique({ where: { id } })`,
      `await db.docs.updateMany({ where: { id }, data: { title } })`,
      `if (updated.count === 0) throw`,
    ],
    Drizzle: [
      `const [doc] = await db.select().from(docs).where(and(eq(docs.id, id)))`,
      `await db.update(docs).set({ title }).where(eq(docs.id, id))`,
      `eq(docs.version, doc.version))).returning()`,
    ],
    Kysely: [
      `const doc = await db.selectFrom("docs").selectAll().where("id", "=", id).executeTakeFirst()`,
      `await db.updateTable("docs").set({ title }).where("id", "=", id).execute()`,
      `.where("title", "is", null)`,
    ],
    Knex: [
      `const doc = await db("docs").where({ id }).first()`,
      `await db("docs").where({ id }).update({ title })`,
      `.where("title", null)`,
    ],
    Sequelize: [
      `const doc = await Doc.findByPk(id)`,
      `await Doc.update({ title }, { where: { id } })`,
      `title: null }`,
    ],
    TypeORM: [`const doc = await docs.findOneBy({ id })`, `await docs.update({ id }, { title })`, `title: IsNull() }`],
    MongoDB: [
      `const filter = { id }; const doc = await docs.findOne(filter, { projection: { body: 1, title: 1, version: 1 } })`,
      `await docs.updateOne(filter, { $set: { title } })`,
      `{ ...filter, version: doc.version }, { $set: { title }, $inc: { version: 1 } }`,
    ],
    Supabase: [
      `const { data: doc } = await db.from("docs").select("body, title, version").eq("id", id).single()`,
      `const { error } = await db.from("docs").update({ title }).eq("id", id);\nif (error) throw error`,
      `.update({ title, version: doc.version + 1 }, { count: "exact" }).eq("id", id).eq("version", doc.version)`,
    ],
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
  const retitling = (name, [read, write]) => `${CLIENTS[name]}
    export async function retitle(id: string, askModel: (prompt: string) => Promise<string>) {
      ${read};
      if (!doc || doc.title !== null) return;
      const title = await askModel(doc.body === "" ? "Name a blank page" : \`Name this: \${doc.body}\`);
      ${write};
    }`;

  // The read, what the model is shown, the write of its `text`, and what the fix adds.
  const tokens = {
    S3: [
      `const old = await s3.send(new GetObjectCommand({ Bucket: "b", Key: id }))`,
      `await old.Body!.transformToString()`,
      `await s3.send(new PutObjectCommand({ Bucket: "b", Key: id, Body: text }))`,
      `IfMatch: old.ETag`,
    ],
    Firestore: [
      `const ref = db.collection("docs").doc(id); const snap = await ref.get()`,
      `snap.data()?.body`,
      `await ref.update({ body: text })`,
      `{ lastUpdateTime: snap.updateTime }`,
    ],
    "Cloud Storage": [
      `const [old] = await bucket.file(id).download()`,
      `old.toString()`,
      `await bucket.file(id).save(text, { resumable: false })`,
      `const [{ generation }] = await bucket.file(id).getMetadata(); const [old]`,
      `resumable: false, preconditionOpts: { ifGenerationMatch: generation } }`,
    ],
    "Octokit, for a file": [
      `const { data } = await github.repos.getContent({ ...repo, path: id }); if (!("content" in data)) return`,
      `data.content`,
      `await github.repos.createOrUpdateFileContents({ ...repo, path: id, message: "m", content: text })`,
      `content: text, sha: data.sha }`,
    ],
    "Octokit, for a merge": [
      `const { data: pull } = await github.pulls.get({ owner: "o", repo: id, pull_number: 1 }); if (pull.state !== "open") return`,
      "`Lines: ${pull.additions}`",
      `if (text === "yes") await github.pulls.merge({ owner: "o", repo: id, pull_number: 1 })`,
      `sha: pull.head.sha }`,
    ],
    fetch: [
      `const old = await fetch(id); console.log(old.headers.get("etag"))`,
      `await old.text()`,
      `await fetch(id, { method: "PUT", body: text })`,
      `const etag = old.headers.get("ETag");`,
      `headers: { "If-Match": etag } }); if (response.status === 412) throw`,
    ],
  };
  const editing = (name, [read, shown, write]) => `${CLIENTS[name.split(",")[0]]}
    import { GoogleGenAI } from "@google/genai";
    export async function edit(id: string) {
      ${read};
      const { text = "" } = await new GoogleGenAI({}).models.generateContent({ model: "m", contents: ${shown} });
      ${write};
    }`;

  const unchecked = [
    ...Object.entries(preconditions).map(([name, row]) => [name, retitling(name, row), row[2]]),
    ...Object.entries(tokens).map(([name, row]) => [name, editing(name, row), ...row.slice(3)]),
  ];
  for (const [name, sample, ...parts] of unchecked) {
    it(`adds a precondition for ${name}`, () =>
      assert.doesNotMatch(fix(sample, "no-unversioned-decision", ...parts), /guardDecision/));
  }

  it("has each store whose precondition a fix writes", () =>
    assertCovers(
      unchecked.map(([, sample]) => sample),
      (_, { dialect }) => dialect,
    ));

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
    pg: [`await db.query(${numbered(CHECKED)}, [title, id, doc.version])`, `updated.rowCount === 0`],
    Prisma: [
      `await db.docs.updateMany({ where: { id, version: doc.version }, data: { title } })`,
      `updated.count === 0`,
    ],
    "Prisma, with the rows": [
      `await db.docs.updateManyAndReturn({ where: { id, version: doc.version }, data: { title } })`,
      `updated.length === 0`,
    ],
    "Prisma, in SQL": [
      "await db.$executeRaw`UPDATE docs SET title = ${title} WHERE id = ${id} AND version = ${doc.version}`",
      `updated === 0`,
    ],
    MongoDB: [`await docs.updateOne({ id, version: doc.version }, { $set: { title } })`, `updated.matchedCount === 0`],
    R2: [`"use step"; await bucket.put(id, title, { onlyIf: { etagMatches: doc.body } });\n${SEQUEL}`, `!accepted`],
    "ioredis, NX": [`await db.set("lock:" + id, title + doc.body, "EX", 60, "NX");\n${SEQUEL}`, `!accepted`],
    "ioredis, SETNX": [`await db.setnx("lock:" + id, title + doc.body);\n${SEQUEL}`, `!accepted`],
    "node-redis": [`await db.set("lock:" + id, title + doc.body, { condition: "NX" });\n${SEQUEL}`, `!accepted`],
    "Upstash Redis": [`await db.set("lock:" + id, title + doc.body, { nx: true });\n${SEQUEL}`, `!accepted`],
    ioredis: [`await db.watch(id);\nawait db.multi().set(id, title + doc.body).exec()`, `!accepted`],
    fetch: [
      `await fetch(id, { method: "PUT", body: title, headers: { "If-Match": doc.body } })`,
      `response.status === 412`,
    ],
  };
  const saving = ([name, [write]]) =>
    `${CLIENTS[name.split(",")[0]]}\nexport async function save(id: string, doc: ${DOC}, title: string) {\n${write};\n}`;
  for (const entry of Object.entries(conflicts)) {
    const [name, [, test]] = entry;
    it(`checks for a conflict in ${name}`, () =>
      void fix(saving(entry), "no-ignored-conflict", `if (${test}) throw new StaleDecisionError("save"`));
  }

  it("has each store whose conflicts are quiet", () =>
    assertCovers(
      Object.entries(conflicts).map(saving),
      ({ count, refuses }, { dialect }) => refuses ?? (dialect && count !== undefined && "count"),
    ));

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
