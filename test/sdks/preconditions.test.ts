import assert from "node:assert/strict";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import pg from "pg";
import { compiler } from "../rules/compile.ts";
import { fixed } from "../rules/samples.ts";
import { startPostgres } from "../services/support/servers.ts";
import { generatePrismaClient } from "./prisma.ts";

// Inside this folder, so that the programs find the SDKs.
const scratch = join(import.meta.dirname, "generated");

const COLUMNS = "{ id: string; body: string; title: string | null; version: number }";

// The set-up, the read with a version, the read without one, and the write.
const CLIENTS = {
  pg: [
    `const db = pool;`,
    `(await db.query("SELECT body, title, version FROM docs WHERE id = $1", [id])).rows[0]`,
    `(await db.query("SELECT body, title FROM docs WHERE id = $1", [id])).rows[0]`,
    `db.query("UPDATE docs SET title = $2 WHERE id = $1", [id, title])`,
  ],
  "Postgres.js": [
    `import postgres from "postgres"; const sql = postgres(process.env.DOCS_URL!, { idle_timeout: 1 });`,
    "(await sql`SELECT body, title, version FROM docs WHERE id = ${id}`)[0]",
    "(await sql`SELECT body, title FROM docs WHERE id = ${id}`)[0]",
    "sql`UPDATE docs SET title = ${title} WHERE id = ${id}`",
  ],
  Drizzle: [
    `import { eq } from "drizzle-orm"; import { drizzle } from "drizzle-orm/node-postgres"; import { integer, pgTable, text } from "drizzle-orm/pg-core";
    const db = drizzle(pool); const docs = pgTable("docs", { id: text(), body: text().notNull(), title: text(), VERSION: integer("version").notNull() });`,
    `(await db.select().from(docs).where(eq(docs.id, id)))[0]`,
    undefined,
    `db.update(docs).set({ title }).where(eq(docs.id, id))`,
  ],
  Kysely: [
    `import { Kysely, PostgresDialect } from "kysely"; const db = new Kysely<{ docs: ${COLUMNS} }>({ dialect: new PostgresDialect({ pool }) });`,
    `await db.selectFrom("docs").select(["body", "title", "version"]).where("id", "=", id).executeTakeFirst()`,
    `await db.selectFrom("docs").selectAll().where("id", "=", id).executeTakeFirst()`,
    `db.updateTable("docs").set({ title }).where("id", "=", id).execute()`,
  ],
  Knex: [
    `import knex from "knex"; const db = knex({ client: "pg", connection: process.env.DOCS_URL, pool: { min: 0, idleTimeoutMillis: 50, reapIntervalMillis: 50 } });`,
    `await db("docs").where({ id }).first("body", "title", "version")`,
    `await db("docs").where({ id }).first()`,
    `db("docs").where({ id }).update({ title })`,
  ],
  Sequelize: [
    `import { DataTypes, Model, Sequelize } from "sequelize";
    const sequelize = new Sequelize(process.env.DOCS_URL!, { logging: false, pool: { idle: 50, evict: 50 } });
    class Doc extends Model { declare body: string; declare title: string | null; declare version: number }
    Doc.init({ id: { type: DataTypes.TEXT, primaryKey: true }, body: DataTypes.TEXT, title: DataTypes.TEXT, version: DataTypes.INTEGER }, { sequelize, tableName: "docs", timestamps: false });`,
    `await Doc.findByPk(id, { attributes: ["body", "title", "version"] })`,
    `await Doc.findByPk(id)`,
    `Doc.update({ title }, { where: { id } })`,
  ],
  TypeORM: [
    `import { DataSource, EntitySchema } from "typeorm";
    const Doc = new EntitySchema<${COLUMNS}>({ name: "docs", columns: { id: { type: "text", primary: true }, body: { type: "text" }, title: { type: "text", nullable: true }, version: { type: "int" } } });
    const source = new DataSource({ type: "postgres", url: process.env.DOCS_URL, entities: [Doc], extra: { idleTimeoutMillis: 50 } });
    await source.initialize(); const docs = source.getRepository(Doc);`,
    `await docs.findOne({ where: { id }, select: { id: true, body: true, title: true, version: true } })`,
    `await docs.findOneBy({ id })`,
    `docs.update({ id }, { title })`,
  ],
  Prisma: [
    `import { PrismaPg } from "@prisma/adapter-pg"; import { PrismaClient } from "@prisma/client"; const db = new PrismaClient({ adapter: new PrismaPg(pool) });`,
    `await db.docs.findUnique({ where: { id }, select: { body: true, title: true, version: true } })`,
    `await db.docs.findUnique({ where: { id } })`,
    `db.docs.update({ where: { id }, data: { title } })`,
  ],
};

const program = (setup, read, write) => `import pg from "pg";
export const pool = new pg.Pool({ connectionString: process.env.DOCS_URL });
${setup}
export async function retitle(id: string, askModel: (prompt: string) => Promise<string>) {
  const doc = ${read};
  if (!doc || doc.title !== null) return;
  const title = await askModel(doc.body === "" ? "Name a blank page" : \`Name this: \${doc.body}\`);
  await ${write};
}
`;

describe("an inserted precondition, on PostgreSQL", () => {
  const programs = compiler(import.meta.dirname);
  let server, admin;
  before(async () => {
    server = await startPostgres();
    const { user, host, port, database } = server.address;
    process.env.DOCS_URL = `postgresql://${user}@${host}:${port}/${database}`;
    admin = new pg.Pool(server.address);
    await admin.query("CREATE TABLE docs (id text PRIMARY KEY, body text NOT NULL, title text, version int NOT NULL)");
    mkdirSync(scratch, { recursive: true });
    generatePrismaClient();
  });
  after(async () => {
    await admin.end();
    await server.stop();
    rmSync(scratch, { recursive: true, force: true });
  });

  const row = async () => (await admin.query("SELECT title, version FROM docs WHERE id = 'a'")).rows[0];

  for (const [name, [setup, versioned, plain = versioned, write]] of Object.entries(CLIENTS)) {
    for (const hasVersion of [true, false]) {
      it(`${name} refuses a stale write, by ${hasVersion ? "the version" : "the fields used"}`, async () => {
        const { text } = fixed(
          program(setup.replace("VERSION", hasVersion ? "version" : "edits"), hasVersion ? versioned : plain, write),
        );
        assert.doesNotMatch(text, /guardDecision/);
        programs.add(text);
        const path = join(scratch, `${name}-${hasVersion}.ts`);
        writeFileSync(path, text);
        const { retitle, pool } = await import(pathToFileURL(path).href);
        const reset = () =>
          admin.query("TRUNCATE docs; INSERT INTO docs VALUES ('a', 'Old', NULL, 1), ('b', 'Old', NULL, 1)");
        try {
          for (const change of ["title = 'By hand'", "body = 'New'"]) {
            await reset();
            const edit = () =>
              admin.query(`UPDATE docs SET ${change}, version = 2 WHERE id = 'a'`).then(() => "By model");
            await assert.rejects(
              retitle("a", edit),
              (error) => error.name === "StaleDecisionError" || error.code === "P2025",
            );
            assert.notEqual((await row()).title, "By model");
          }
          await reset();
          await retitle("a", async () => "By model");
          assert.deepEqual(await row(), { title: "By model", version: hasVersion ? 2 : 1 });
          assert.equal((await admin.query("SELECT 1 FROM docs WHERE title IS NULL")).rowCount, 1);
        } finally {
          await pool.end();
        }
      });
    }
  }

  it("refuses a write whose second input has changed", async () => {
    const { text } = fixed(`import pg from "pg";
      export const pool = new pg.Pool({ connectionString: process.env.DOCS_URL });
      export async function publish(id: string, owner: string, askHuman: () => Promise<unknown>) {
        const doc = (await pool.query("SELECT title, version FROM docs WHERE id = $1", [id])).rows[0];
        const author = (await pool.query("SELECT banned FROM authors WHERE id = $1", [owner])).rows[0];
        if (doc.title !== null || author.banned) return;
        await askHuman();
        await pool.query("UPDATE docs SET title = 'Published' WHERE id = $1", [id]);
      }`);
    programs.add(text);
    const path = join(scratch, "second-input.ts");
    writeFileSync(path, text);
    const { publish, pool } = await import(pathToFileURL(path).href);
    await admin.query(`TRUNCATE docs; INSERT INTO docs VALUES ('a', 'Old', NULL, 1);
      CREATE TABLE authors (id text, banned bool); INSERT INTO authors VALUES ('x', false), ('y', false)`);
    const ban = (id) => () => admin.query("UPDATE authors SET banned = true WHERE id = $1", [id]);
    try {
      await assert.rejects(publish("a", "x", ban("x")), { name: "StaleDecisionError" });
      assert.deepEqual(await row(), { title: null, version: 1 });
      await publish("a", "y", ban("x"));
      assert.deepEqual(await row(), { title: "Published", version: 2 });
    } finally {
      await pool.end();
    }
  });

  it("compiles under strict", () => programs.assertAllCompile());
});
