import assert from "node:assert/strict";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { folderWith } from "../project/folder.ts";
import { read, surefoot } from "./command.ts";
import { manifestWith, POOL, STDIO_SERVER, STYLES, TOOL } from "./init-styles.ts";

// `init` would make its table on the server that these name.
for (const name of ["DATABASE_URL", "REDIS_URL", "POSTGRES_URL"]) Reflect.deleteProperty(process.env, name);

const INSTALLED = { "node_modules/surefoot-runtime/package.json": "{}" };
const projectWith = (files, packages = [], manifest = {}) =>
  folderWith({ "package.json": manifestWith(packages, manifest), ...INSTALLED, ...files });

const contentsOf = (folder) =>
  Object.fromEntries(
    readdirSync(folder, { recursive: true, encoding: "utf8" })
      .filter((name) => statSync(join(folder, name)).isFile())
      .map((name) => [name, read(folder, name)]),
  );

function init(folder, ...flags) {
  const before = contentsOf(folder);
  const { status, stdout, stderr } = surefoot(folder, "init", "--yes", ...flags);
  assert.equal(status, 0, stderr);
  const changed = Object.entries(contentsOf(folder)).flatMap(([name, text]) => (before[name] === text ? [] : name));
  return { stdout, changed: changed.sort() };
}

describe("the store that surefoot init chooses", () => {
  for (const [name, { files, packages, manifest, wired, holds, says }] of Object.entries(STYLES)) {
    it(`for ${name}`, () => {
      const folder = projectWith(files, packages, manifest);
      const { stdout, changed } = init(folder);
      assert.match(stdout, says);
      assert.deepEqual(
        changed.filter((one) => one !== ".gitignore"),
        [wired],
      );
      for (const text of holds) assert.ok(read(folder, wired).includes(text), read(folder, wired));
      const again = init(folder);
      assert.deepEqual(again.changed, []);
      assert.ok(again.stdout.includes(`already chosen in ${wired}`), again.stdout);
    });
  }

  it("is the database alone where the environment only picks one of two ways to it", () => {
    const db = `import pg from "pg";
export const pool = process.env.DATABASE_URL
  ? new pg.Pool({ connectionString: process.env.DATABASE_URL })
  : new pg.Pool({ host: process.env.DB_HOST });
`;
    const { stdout } = init(projectWith({ "db.ts": db, "tools.ts": `import "./db.js";\n${TOOL}` }, ["pg"]));
    assert.match(stdout, /The store is PostgreSQL/);
    assert.doesNotMatch(stdout, /or files/);
  });

  const withNone = {
    "a Next.js app with no database": [
      { "app/api/chat/route.ts": `import "next/server";\n${TOOL}` },
      /no lasting disk \(next\/server\).*--store postgres/,
    ],
    "a serverless app that has only Supabase's client": [
      { "vercel.json": "{}", "tools.ts": `import "@supabase/supabase-js";\n${TOOL}` },
      /Its Supabase project is a PostgreSQL database/,
    ],
    "a Worker": [{ "wrangler.toml": "", "tools.ts": TOOL, "db.ts": POOL }, /Cloudflare Workers.*Hyperdrive/],
    "a server on MySQL": [
      {
        "tools.ts": `import "mysql2";\nimport knex from "knex";\nknex({ client: "mysql2", connection: process.env.DB_URL });\n${TOOL}`,
      },
      /several machines/,
    ],
    "Redis Cluster": [
      { "tools.ts": `import { Cluster } from "ioredis";\nexport const redis = new Cluster([]);\n${TOOL}` },
      /no PostgreSQL or Redis client that a store can use/,
    ],
    "Redis behind Sentinel": [
      { "tools.ts": `import Redis from "ioredis";\nexport const redis = new Redis({ sentinels: [] });\n${TOOL}` },
      /that a store can use/,
    ],
    "Upstash over REST": [
      { "tools.ts": `import { Redis } from "@upstash/redis";\nexport const redis = new Redis({});\n${TOOL}` },
      /that a store can use/,
    ],
    "a database of vectors": [
      { "tools.ts": TOOL, "search.ts": POOL.replace("DATABASE_URL", "PGVECTOR_URL") },
      /that a store can use/,
    ],
    "code with no tool or job": [{ "sum.ts": "export const sum = 1 + 1;\n" }, /no tool or job was found/],
  } as const;
  for (const [name, [files, advice]] of Object.entries(withNone)) {
    it(`is none for ${name}, and it says what to do`, () => {
      const { stdout, changed } = init(projectWith(files));
      assert.match(stdout, advice);
      assert.deepEqual(changed, []);
    });
  }

  it("is PostgreSQL before Redis, unless --store says otherwise", () => {
    const files = {
      "db.ts": POOL,
      "tools.ts": TOOL,
      "cache.ts": 'import Redis from "ioredis";\nexport const cache = new Redis();\n',
    };
    const changedBy = (...flags) => init(projectWith(files), ...flags).changed;
    assert.deepEqual(changedBy(), ["db.ts"]);
    assert.deepEqual(changedBy("--store", "redis"), ["cache.ts"]);
    assert.deepEqual(changedBy("--store", "file"), [".gitignore", "surefoot-store.ts"]);
    assert.deepEqual(changedBy("--store", "none"), []);
    assert.equal(surefoot(projectWith(files), "init", "--store", "mysql").status, 2);
  });

  it("is no Redis on a serverless platform, unless that is seen to be durable or is asked for", () => {
    const cache = 'import Redis from "ioredis";\nexport const cache = new Redis(process.env.REDIS_URL);\n';
    const files = { "tools.ts": TOOL, "cache.ts": cache, "vercel.json": "{}" };
    const { stdout, changed } = init(projectWith(files));
    assert.deepEqual(changed, []);
    assert.match(stdout, /its Redis is not seen to be durable/);
    assert.deepEqual(init(projectWith(files), "--store", "redis").changed, ["cache.ts"]);
  });

  it("does not hang on a pool that the environment may turn off", () => {
    const opening = (without) => `import pg from "pg";
function open(env = process.env) {
  if (!env.DATABASE_URL) ${without};
  const pool = new pg.Pool({ connectionString: env.DATABASE_URL });
  return pool;
}
export const pool = open();
`;
    const changedBy = (without, main) =>
      init(projectWith({ "db.ts": opening(without), "main.ts": `import "./db.ts";\n${main}` }, ["pg", "@types/pg"]))
        .changed;
    assert.deepEqual(changedBy('throw new Error("No database")', STDIO_SERVER), ["db.ts"]);
    assert.deepEqual(changedBy("return undefined", STDIO_SERVER), [".gitignore", "surefoot-store.ts"]);
    assert.deepEqual(changedBy("return undefined", TOOL), [".gitignore", "surefoot-store.ts"]);
  });

  it("is no server whose address is a guess, where the program keeps its own data on one machine", () => {
    const recorder = `import pg from "pg";
export const open = (options) => new pg.Pool({ connectionString: options.url });
export const usual = () => process.env.DATABASE_URL;`;
    const choiceWith = (head) => init(projectWith({ "recorder.ts": recorder, "tools.ts": head + TOOL }, ["pg"])).stdout;
    assert.match(choiceWith(""), /The store is PostgreSQL/);
    assert.match(choiceWith('import "better-sqlite3";\n'), /The store is files/);
  });

  it("is said to be a guess where it is one", () => {
    const two = { "a.ts": POOL.replace("DATABASE_URL", "SHOP_URL"), "b.ts": POOL, "tools.ts": TOOL };
    assert.match(init(projectWith(two)).stdout, /Pool in b\.ts\.\n.*could also be .*a\.ts \(SHOP_URL\)/);
    assert.match(init(projectWith({ "tools.ts": TOOL })).stdout, /files in .*so one is assumed/s);
  });

  it("lies in the home folder where an image runs as a user who may not own its code", () => {
    const folder = projectWith({ "server.ts": STDIO_SERVER, Dockerfile: "FROM node:22\nCOPY . /app\nUSER node\n" });
    assert.match(init(folder).stdout, /files in ~\/\.surefoot-records/);
  });

  it("is not chosen for a program that is also deployed with no lasting disk", () => {
    const folder = projectWith({ "server.ts": STDIO_SERVER, "vercel.json": "{}" });
    assert.match(init(folder).stdout, /No store was chosen: its instances share no lasting disk/);
  });

  it("has its folder ignored by git", () => {
    const folder = projectWith({ "server.ts": STDIO_SERVER, ".gitignore": "a\r\nb" });
    init(folder);
    assert.equal(read(folder, ".gitignore"), "a\r\nb\r\n.surefoot-records/\r\n");
  });

  it("is in the plan, with the packages that it needs", () => {
    const folder = folderWith({ "package.json": "{}", "tools.ts": TOOL });
    const { stdout, status } = surefoot(folder, "init", "--store", "postgres");
    assert.equal(status, 2);
    assert.match(stdout, /`npm i pg@8`\n.*`npm i -D @types\/pg@8`\n.*on DATABASE_URL: write surefoot-store\.ts/);
    assert.deepEqual(readdirSync(folder), ["package.json", "tools.ts"]);
  });

  describe("in a workspace", () => {
    const workspace = (manifestOf) => ({
      ...INSTALLED,
      "package.json": '{ "private": true, "workspaces": ["apps/*", "packages/**", "!apps/old"] }',
      "packages/db/package.json": manifestOf({ name: "@acme/db", main: "index.ts" }),
      "packages/db/index.ts": POOL,
      "packages/tools/package.json": manifestOf({ name: "@acme/tools", main: "index.ts" }),
      "packages/tools/index.ts": TOOL,
      "apps/chat/package.json": manifestOf({ name: "chat" }),
      "apps/chat/main.ts": 'import "@acme/db";\nimport "@acme/tools";\n',
      "apps/mail/package.json": manifestOf({ name: "mail" }),
      "apps/mail/main.ts": `import "@acme/db";\n${TOOL}`,
      "apps/notes/package.json": manifestOf({ name: "notes", scripts: { start: "tsx main.ts" } }),
      "apps/notes/main.ts": STDIO_SERVER,
      "apps/site/package.json": manifestOf({ name: "site" }),
      "apps/site/main.ts": POOL,
      "apps/site/links.ts": 'import "../notes/names.ts";\n',
      "apps/notes/names.ts": "export const names = [];\n",
      "apps/old/package.json": manifestOf({ name: "old" }),
      "apps/old/main.ts": TOOL,
    });

    it("is one for each program, and is shared where they share a database", () => {
      const folder = folderWith(workspace((more) => manifestWith([], more)));
      const { stdout, changed } = init(folder);
      assert.deepEqual(changed, ["apps/notes/.gitignore", "apps/notes/surefoot-store.ts", "packages/db/index.ts"]);
      assert.match(stdout, /Run `surefoot init` in each: apps\/old\./);
      assert.deepEqual(init(folder).changed, []);
    });

    it("has the runtime in each package whose code will import it", () => {
      const { stdout } = surefoot(folderWith(workspace(JSON.stringify)), "init");
      const served = [...stdout.matchAll(/surefoot-runtime@file:.* in (\S+)/g)].map(([, folder]) => folder);
      assert.deepEqual(served.sort(), ["apps/chat", "apps/mail", "apps/notes", "packages/db", "packages/tools"]);
    });
  });
});

describe("the module that surefoot init writes", () => {
  it("lies with the program, and not with its scripts or its build", () => {
    const folder = projectWith({
      "src/agent/tools/note.ts": TOOL,
      "scripts/try.ts": `import "../dist/index.js";\n${TOOL}`,
      "dist/index.js": TOOL,
    });
    assert.deepEqual(init(folder, "--store", "file").changed, [".gitignore", "src/agent/tools/surefoot-store.ts"]);
  });

  it("does not take the answer for a missing setting as the address", () => {
    const listener = `import pg from "pg";
function address() {
  const url = process.env.EVENTS_URL;
  if (!url) return null;
  return url;
}
export async function listen() {
  await new pg.Client({ connectionString: address() }).connect();
}`;
    const folder = projectWith({ "tools.ts": TOOL, "listen.ts": listener }, ["pg", "@types/pg"]);
    init(folder, "--store", "postgres");
    assert.match(read(folder, "surefoot-store.ts"), /connectionString: process\.env\.EVENTS_URL,/);
  });
});

describe("the module that surefoot init writes", () => {
  const PRISMA = 'import { PrismaClient } from "@prisma/client";\nexport const prisma = new PrismaClient();\n';
  const SCHEMA = 'datasource db {\n  provider = "postgresql"\n  url = env("DATABASE_URL")\n}\n';

  it("lies neither among scripts nor in a route's folder", () => {
    const files = {
      "app/[token]/db.ts": PRISMA,
      "a/seed/db.ts": PRISMA,
      "src/lib/deep/db.ts": PRISMA,
      "src/tools.ts": TOOL,
    };
    const folder = projectWith({ ...files, "prisma/schema.prisma": SCHEMA }, ["pg", "@types/pg"]);
    assert.deepEqual(init(folder).changed, ["src/lib/deep/surefoot-store.ts"]);
  });

  it("lies beside Prisma's client, and not beside a file that imports its types", () => {
    const files = {
      "ui/list.ts": 'import { Role } from "@prisma/client";\n',
      "src/lib/db.ts": PRISMA,
      "tools.ts": TOOL,
    };
    const folder = projectWith({ ...files, "prisma/schema.prisma": SCHEMA }, ["pg", "@types/pg"]);
    assert.deepEqual(init(folder).changed, ["src/lib/surefoot-store.ts"]);
  });

  it("does not copy an object of settings without what is put into it later", () => {
    const trial = `import pg from "pg";
const env: Record<string, string> = {};
for (const [name, value] of readSettings()) env[name] = value;
await new pg.Pool({ connectionString: env.SHOP_URL }).query("SELECT 1");`;
    const folder = projectWith({ "tools.ts": TOOL, "trial.ts": trial }, ["pg", "@types/pg"]);
    init(folder, "--store", "postgres");
    assert.match(read(folder, "surefoot-store.ts"), /connectionString: process\.env\.\w+_URL\b/);
  });

  it("takes the server of the program, and not that of a file which it never loads", () => {
    const opening = (name) =>
      `import pg from "pg";\nexport const open = (max) => new pg.Pool({ connectionString: process.env.${name}, max });\n`;
    const files = {
      "a/trial.ts": opening("DATABASE_URL"),
      "db.ts": opening("SHOP_URL"),
      "tools.ts": `import "./db.ts";\n${TOOL}`,
    };
    assert.match(init(projectWith(files, ["pg", "@types/pg"])).stdout, /Pool in db\.ts\.\n(?!.*could also be)/);
  });

  it("does not take its server from a script that loads the tools", () => {
    const folder = projectWith({ "scripts/try.ts": `import "../tools.ts";\n${POOL}`, "tools.ts": TOOL }, ["pg"]);
    assert.ok(!init(folder).changed.some((name) => name.startsWith("scripts/")));
  });
});

describe("the module that surefoot init writes", () => {
  it("is added to a package's list of files, and to an image that copies its neighbour by name", () => {
    const Dockerfile = "FROM node\nCOPY --chown=node index.js LICENSE ./\nCOPY docs docs\n";
    const folder = projectWith({ "index.js": STDIO_SERVER, Dockerfile }, [], { files: ["./index.js"] });
    init(folder);
    assert.deepEqual(JSON.parse(read(folder, "package.json")).files, ["./index.js", "surefoot-store.js"]);
    assert.match(
      read(folder, "Dockerfile"),
      /^FROM node\nCOPY --chown=node surefoot-store\.js \.\/\nCOPY --chown=node index/,
    );
    assert.deepEqual(init(folder).changed, []);
  });

  const withAddress = (address) => {
    const client = `import pg from "pg";\nexport const connect = () => new pg.Client({ connectionString: "${address}" });`;
    const folder = projectWith({ "vercel.json": "{}", "db.js": client, "tools.js": `import "./db.js";\n${TOOL}` }, [
      "pg",
    ]);
    return init(folder)
      .changed.map((name) => read(folder, name))
      .join();
  };
  it("gets no password of another machine", () =>
    assert.doesNotMatch(withAddress("postgres://app:hunter2@db.example.invalid/app"), /hunter2/));
  it("gets that of a server on this one", () =>
    assert.match(withAddress("postgres://app:app@localhost:1/app"), /app:app@/));
});
