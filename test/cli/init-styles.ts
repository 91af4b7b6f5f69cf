// Programs as people write them, and what `surefoot init` gives each. test/sdks compiles and runs the results.

export interface Style {
  readonly files: Record<string, string>;
  readonly packages: readonly string[];
  readonly manifest?: object;
  /** The file that chooses the store, and text that it must hold. */
  readonly wired: string;
  readonly holds: readonly string[];
  readonly says: RegExp;
  /** Starts the program's clients and ends them, around `await guard()`. By default, the wired file is only imported. */
  readonly run?: string;
}

export const TOOL = `import { tool } from "ai";
import { z } from "zod";

export const note = tool({ inputSchema: z.object({ text: z.string() }), execute: async ({ text }) => text });
`;

const toolUsing = (from: string) => `import "${from}";\n${TOOL}`;

export const STDIO_SERVER = `import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";

const server = new McpServer({ name: "notes", version: "1" });
server.registerTool("note", { description: "Notes." }, async () => ({ content: [] }));
void server.connect(new StdioServerTransport());
`;

export const POOL = `import pg from "pg";

export const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL });
`;

const workerOn = (connection: string, before = "") => `import { Worker } from "bullmq";
${before}
// Sends each mail.
export const worker = new Worker("mail", async (job) => job.data, { connection${connection} });
`;
const CLOSE_WORKER = `const { worker } = await import("./src/worker.ts"); await guard(); await worker.close();`;
const END_POOL = `const { pool } = await import("./src/db.ts"); await guard(); await pool.end();`;

export const POSTGRES_STYLES: Record<string, Style> = {
  "a pool that is opened only in runs that have its address": {
    packages: ["pg"],
    files: {
      "src/db.ts": `import pg from "pg";

export let pool: pg.Pool | undefined;

function open(connectionString: string) {
  pool = new pg.Pool({ connectionString });
}

export function start() {
  const url = process.env.DATABASE_URL;
  if (!url) return;
  open(url);
}
`,
      "src/tools.ts": `import { start } from "./db.js";\n${TOOL}start();\n`,
    },
    wired: "src/surefoot-store.ts",
    holds: ["? postgresStore({ query })", ": fileStore("],
    says: /PostgreSQL.*, or files in .* in a run without DATABASE_URL/,
  },
  "a pool in a module of its own, and not that of a migration or a replica": {
    packages: ["pg"],
    files: {
      "src/db.ts": POOL,
      "src/analytics.ts": POOL.replace("DATABASE_URL", "REPLICA_URL"),
      "migrate.ts": `${POOL.replace("export ", "")}await pool.query("SELECT 1");\nawait pool.end();\n`,
      "src/tools.ts": `import "./analytics.js";\n${toolUsing("./db.js")}`,
    },
    wired: "src/db.ts",
    holds: [
      `import pg from "pg";
import { configure } from "surefoot-runtime";
import { postgresStore } from "surefoot-runtime/postgres";

export const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL });
configure({ store: postgresStore(pool) });
`,
    ],
    says: /PostgreSQL, through the pg Pool in src\/db\.ts/,
    run: END_POOL,
  },
  "CommonJS with a byte-order mark, CRLF, single quotes and no semicolons": {
    packages: ["pg"],
    manifest: { type: "commonjs" },
    files: {
      "src/db.js":
        "\uFEFF'use strict'\r\nconst { Pool } = require('pg')\r\n\r\nconst db = new Pool({ connectionString: process.env.DATABASE_URL })\r\n;[db].forEach(Object.isFrozen)\r\nmodule.exports = db\r\n",
      "src/tools.js": `const { tool } = require('ai')\nrequire('./db')\nexports.note = tool({ execute: async () => 1 })\n`,
    },
    wired: "src/db.js",
    holds: [
      "\uFEFF'use strict'\r\nconst { Pool } = require('pg')\r\nconst { configure } = require('surefoot-runtime')\r\n",
      "})\r\nconfigure({ store: postgresStore(db) })\r\n;[db]",
    ],
    says: /pg Pool in src\/db\.js/,
    run: `const { default: db } = await import("./src/db.js"); await guard(); await db.end();`,
  },
  "a pool that is kept over hot reloads, beside drizzle-kit and a function called configure": {
    packages: ["pg", "drizzle-kit"],
    files: {
      "src/db.ts": `import { Pool } from "pg";

const kept = globalThis as { pool?: Pool };
export const pool = kept.pool ?? new Pool({ connectionString: process.env.DATABASE_URL });
export function configure() {}
`,
      "src/tools.ts": toolUsing("./db.js"),
    },
    wired: "src/db.ts",
    holds: ['surefootConfigure({ store: postgresStore(pool, { schema: "surefoot" }) });'],
    says: /out of the way of drizzle-kit/,
    run: END_POOL,
  },
  "Drizzle on a URL": {
    packages: ["pg", "drizzle-orm"],
    files: {
      "src/db.ts": `import { drizzle } from "drizzle-orm/node-postgres";\n\nexport const db = drizzle(process.env.DATABASE_URL!);\n`,
      "src/tools.ts": toolUsing("./db.js"),
    },
    wired: "src/db.ts",
    holds: ["postgresStore(db.$client)"],
    says: /Drizzle client/,
    run: `const { db } = await import("./src/db.ts"); await guard(); await db.$client.end();`,
  },
  "postgres.js under Drizzle": {
    packages: ["postgres", "drizzle-orm", "drizzle-kit"],
    files: {
      "src/db.ts": `import { drizzle } from "drizzle-orm/postgres-js";
import postgres from "postgres";

export const sql = postgres(process.env.DATABASE_URL!);
export const db = drizzle(sql);
`,
      "src/tools.ts": toolUsing("./db.js"),
    },
    wired: "src/db.ts",
    holds: ["sql.unsafe(text, values as string[])"],
    says: /postgres\.js client/,
    run: `const { sql } = await import("./src/db.ts"); await guard(); await sql.end();`,
  },
  "postgres.js that renames columns": {
    packages: ["postgres", "pg"],
    files: {
      "src/db.ts": `import postgres from "postgres";\n\nexport const sql = postgres(process.env.DATABASE_URL!, { transform: postgres.camel });\n`,
      "src/tools.ts": toolUsing("./db.js"),
    },
    wired: "src/surefoot-store.ts",
    holds: ["connectionString: process.env.DATABASE_URL!, allowExitOnIdle: true"],
    says: /a pool of its own/,
  },
  "a pool that main() makes": {
    packages: ["pg"],
    files: {
      "src/main.ts": `import pg from "pg";
import "./tools.js";

async function main() {
  const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL }); // Shared by all tools.
  return pool;
}
export const started = main();
`,
      "src/tools.ts": TOOL,
    },
    wired: "src/main.ts",
    holds: ["// Shared by all tools.\n  configure({ store: postgresStore(pool) });\n  return pool;"],
    says: /pg Pool in src\/main\.ts/,
    run: `const pool = await (await import("./src/main.ts")).started; await guard(); await pool.end();`,
  },
  "a pool that is made on first use, which may be after the first guard": {
    packages: ["pg"],
    files: {
      "src/env.ts": `import { z } from "zod";\n\nexport const env = z.object({ DATABASE_URL: z.string() }).parse(process.env);\n`,
      "src/db.ts": `import pg from "pg";
import { env } from "./env.js";

let pool: pg.Pool | undefined;
export function getPool() {
  const { DATABASE_URL: connectionString } = env;
  pool ??= new pg.Pool({ connectionString });
  return pool;
}
`,
      "src/tools.ts": toolUsing("./db.js"),
    },
    wired: "src/surefoot-store.ts",
    holds: ['import { env } from "./env.js";', "connectionString: env.DATABASE_URL"],
    says: /a pool of its own/,
  },
  "a pool that a factory makes for each request": {
    packages: ["pg"],
    files: {
      "src/db.ts": `import pg from "pg";\n\nexport const openPool = (url?: string) => new pg.Pool({ connectionString: url });\n`,
      "src/tools.ts": `import { openPool } from "./db.js";\n${TOOL}export const route = () => openPool(process.env.DATABASE_URL);\n`,
    },
    wired: "src/surefoot-store.ts",
    holds: ["connectionString: process.env.DATABASE_URL"],
    says: /the address of the pg Pool/,
  },
  "a pool whose address cannot be followed": {
    packages: ["pg"],
    files: {
      "src/db.ts": `import pg from "pg";

export function connect(isLive: boolean) {
  return new pg.Pool(isLive ? { connectionString: process.env.DATABASE_URL, ssl: true } : { host: "localhost" });
}
`,
      "src/tools.ts": toolUsing("./db.js"),
    },
    wired: "src/surefoot-store.ts",
    holds: ["{ connectionString: process.env.DATABASE_URL, allowExitOnIdle: true }"],
    says: /could not be followed\. Check that DATABASE_URL/,
  },
  "a server and a worker with a pool each": {
    packages: ["pg", "bullmq", "ioredis"],
    files: {
      "src/server.ts": `import "./tools.js";\n${POOL}await pool.query("SELECT 1");\n`,
      "src/worker.ts": workerOn(": {}", POOL),
      "src/tools.ts": TOOL,
    },
    wired: "src/surefoot-store.ts",
    holds: ["connectionString: process.env.DATABASE_URL"],
    says: /a pool of its own/,
  },
  "a single Client": {
    packages: ["pg"],
    files: { "src/db.ts": POOL.replace("Pool", "Client"), "src/tools.ts": toolUsing("./db.js") },
    wired: "src/surefoot-store.ts",
    holds: ["new pg.Pool({ connectionString: process.env.DATABASE_URL, allowExitOnIdle: true })"],
    says: /a pool of its own on the address of the single pg Client/,
  },
  "Kysely with its pool out of reach, compiled to CommonJS": {
    packages: ["pg", "kysely"],
    manifest: { type: "commonjs" },
    files: {
      "src/db.ts": `import { Kysely, PostgresDialect } from "kysely";
import { Pool } from "pg";

export const db = new Kysely({ dialect: new PostgresDialect({ pool: new Pool({ connectionString: process.env.DATABASE_URL }) }) });
`,
      "src/tools.ts": toolUsing("./db"),
    },
    wired: "src/surefoot-store.ts",
    holds: ['import { Pool } from "pg";'],
    says: /a pool of its own/,
  },
  "Knex on the parts of a URL": {
    packages: ["pg", "knex"],
    files: {
      "src/db.ts": `import knex from "knex";

const url = new URL(process.env.DATABASE_URL!);
export const db = knex({
  client: "pg",
  connection: { host: url.hostname, port: Number(url.port), user: url.username, database: "postgres" },
});
`,
      "src/tools.ts": toolUsing("./db.js"),
    },
    wired: "src/surefoot-store.ts",
    holds: ["port: Number(new URL(process.env.DATABASE_URL!).port),"],
    says: /Knex client/,
  },
  "TypeORM with a helper that reads the environment": {
    packages: ["pg", "typeorm"],
    files: {
      "src/db.ts": `import { DataSource } from "typeorm";

function required(name: string) {
  const value = process.env[name];
  if (!value) throw new Error(name);
  return value;
}
export const source = new DataSource({ type: "postgres", url: required("DATABASE_URL") });
`,
      "src/tools.ts": toolUsing("./db.js"),
    },
    wired: "src/surefoot-store.ts",
    holds: ["connectionString: process.env.DATABASE_URL,"],
    says: /TypeORM/,
  },
  Prisma: {
    packages: ["pg", "@prisma/client"],
    files: {
      "prisma/schema.prisma": 'datasource db {\n  provider = "postgresql"\n  url = env("DATABASE_URL")\n}\n',
      "src/db.js": `import { PrismaClient } from "@prisma/client";\n\nexport const prisma = new PrismaClient();\n`,
      "src/tools.js": toolUsing("./db.js"),
    },
    wired: "src/surefoot-store.js",
    holds: ['postgresStore({ query }, { schema: "surefoot" })'],
    says: /Prisma's DATABASE_URL/,
  },
};

export const REDIS_STYLES: Record<string, Style> = {
  "BullMQ on an ioredis client": {
    packages: ["bullmq", "ioredis"],
    files: {
      "src/redis.ts": `import { Redis } from "ioredis";\n\nexport const connection = new Redis(process.env.REDIS_URL!, { maxRetriesPerRequest: null });\n`,
      "src/worker.ts": workerOn("", 'import { connection } from "./redis.js";\n'),
    },
    wired: "src/redis.ts",
    holds: ["configure({ store: redisStore(connection) });"],
    says: /Redis, through the ioredis client.*appendfsync always/s,
    run: `${CLOSE_WORKER} (await import("./src/redis.ts")).connection.disconnect();`,
  },
  "BullMQ on typed options": {
    packages: ["bullmq", "ioredis"],
    files: {
      "src/redis.ts": `import type { ConnectionOptions } from "bullmq";

const url = new URL(process.env.REDIS_URL ?? "redis://localhost:6379");
export const connection: ConnectionOptions = { host: url.hostname, port: Number(url.port) };
`,
      "src/worker.ts": workerOn("", 'import { connection } from "./redis.js";\n'),
    },
    wired: "src/redis.ts",
    holds: ["new Redis({ host: url.hostname, port: Number(url.port), lazyConnect: true })"],
    says: /a client with the options of the BullMQ connection/,
    run: CLOSE_WORKER,
  },
  "BullMQ on a URL that is written in the call": {
    packages: ["bullmq", "ioredis"],
    files: { "src/worker.ts": workerOn(": { url: process.env.REDIS_URL }") },
    wired: "src/worker.ts",
    holds: ["configure({ store: redisStore(storeRedis) });\n\n// Sends each mail.\nexport const worker"],
    says: /BullMQ connection/,
    run: CLOSE_WORKER,
  },
  "BullMQ on what a helper gives": {
    packages: ["bullmq", "ioredis"],
    files: {
      "src/worker.ts": workerOn(
        ": optionsOf(process.env.REDIS_URL!)",
        "function optionsOf(text: string) {\n  const { hostname, port } = new URL(text);\n  return { host: hostname, port: +port };\n}\n",
      ),
    },
    wired: "src/surefoot-store.ts",
    holds: ["host: new URL(process.env.REDIS_URL!).hostname"],
    says: /a client of its own/,
  },
  "a client that is made on first use, with options that only some runs have": {
    packages: ["ioredis"],
    files: {
      "src/redis.ts": `import { Redis, type RedisOptions } from "ioredis";

let redis: Redis | null = null;
export function getRedis(): Redis {
  if (redis) return redis;
  const options: RedisOptions = {};
  if (process.env.REDIS_TLS) options.tls = {};
  redis = new Redis(process.env.REDIS_URL!, options);
  return redis;
}
`,
      "src/tools.ts": toolUsing("./redis.js"),
    },
    wired: "src/redis.ts",
    holds: ["=> getRedis().call(text, ...values);\nconfigure({ store: redisStore({ call }) });"],
    says: /the ioredis client/,
    run: `const { getRedis } = await import("./src/redis.ts"); await guard(); getRedis().disconnect();`,
  },
  "a client that may be a stand-in": {
    packages: ["ioredis"],
    files: {
      "src/redis.ts": `import { Redis } from "ioredis";\n\nexport const redis = process.env.REDIS_URL ? new Redis(process.env.REDIS_URL) : new Map();\n`,
      "src/tools.ts": toolUsing("./redis.js"),
    },
    wired: "src/surefoot-store.ts",
    holds: ['new Redis(process.env.REDIS_URL ?? "redis://localhost:6379")'],
    says: /a client of its own.*, or files in/,
  },
  "a home-made queue whose client blocks": {
    packages: ["ioredis"],
    files: {
      "src/queue.ts": `import { Redis } from "ioredis";

export const redis = new Redis(process.env.REDIS_URL!);
export const next = () => redis.brpop("jobs", 0);
`,
      "src/tools.ts": toolUsing("./queue.js"),
    },
    wired: "src/queue.ts",
    holds: ["redis.duplicate({ lazyConnect: true })"],
    says: /a copy of the ioredis client/,
    run: `const { redis, next } = await import("./src/queue.ts"); next().catch(() => {}); await guard(); redis.disconnect();`,
  },
  "node-redis, beside a subscriber": {
    packages: ["redis"],
    files: {
      "src/redis.ts": `import { createClient } from "redis";

export const events = await createClient({ url: process.env.REDIS_URL }).connect();
export const listen = () => events.subscribe("news", console.log);
export const cache = await createClient({ url: process.env.REDIS_URL })
  .on("error", console.error)
  .connect();
`,
      "src/tools.ts": toolUsing("./redis.js"),
    },
    wired: "src/redis.ts",
    holds: ["  .connect();\nconfigure({ store: redisStore(cache) });"],
    says: /the redis client/,
    run: `const { cache, events, listen } = await import("./src/redis.ts"); await listen(); await guard(); cache.destroy(); events.destroy();`,
  },
};

export const FILE_STYLES: Record<string, Style> = {
  "an MCP server on standard input": {
    packages: ["@modelcontextprotocol/sdk"],
    files: { "src/server.ts": STDIO_SERVER, ".gitignore": "node_modules" },
    wired: "src/surefoot-store.ts",
    holds: ['fileStore(new URL("../.surefoot-records", import.meta.url))'],
    says: /files in \.surefoot-records, since it is an MCP server/,
  },
  "the same, compiled to CommonJS": {
    packages: ["@modelcontextprotocol/sdk"],
    manifest: { type: "commonjs" },
    files: { "src/server.ts": STDIO_SERVER },
    wired: "src/surefoot-store.ts",
    holds: ['fileStore(join(__dirname, "../.surefoot-records"))'],
    says: /files in \.surefoot-records/,
  },
  "a command that is bundled": {
    packages: [],
    manifest: { name: "@acme/notes", bin: "dist/cli.js", scripts: { build: "tsup src/tools/note.ts" } },
    files: { "src/tools/note.ts": TOOL },
    wired: "src/tools/surefoot-store.ts",
    holds: ['fileStore(join(homedir(), ".surefoot-records", "acme-notes-'],
    says: /files in ~\/\.surefoot-records\/acme-notes-\w{8}, since it is a command/,
  },
};

export const STYLES = { ...POSTGRES_STYLES, ...REDIS_STYLES, ...FILE_STYLES };

/** A package that has the runtime and these dependencies already, so that `init` installs nothing. */
export function manifestWith(packages: readonly string[], more: object = {}) {
  const names = ["surefoot-runtime", "@types/pg", "ai", "zod", ...packages];
  const dependencies = Object.fromEntries(names.map((name) => [name, "*"]));
  return JSON.stringify({ private: true, type: "module", dependencies, ...more });
}
