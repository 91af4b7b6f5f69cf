import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { Redis } from "ioredis";
import pg from "pg";
import { fileStore } from "../../runtime/src/file.ts";
import { guardEffect } from "../../runtime/src/index.ts";
import { postgresStore } from "../../runtime/src/postgres.ts";
import { redisStore } from "../../runtime/src/redis.ts";
import { checkout } from "../cli/command.ts";
import { folderWith } from "../project/folder.ts";
import { startPostgres, startRedis } from "./support/servers.ts";

const PASSWORD = "s3cr%2Ft";
const ESCAPE = "\u001b";

const configuring = (kind, imports, given) => `${imports}
import { configure } from "surefoot-runtime";
import { ${kind}Store } from "surefoot-runtime/${kind}";
configure({ store: ${kind}Store(${given}) });
throw new Error("Checked code is never run");
`;

function projectWith(source, ...packages) {
  const folder = folderWith({ "package.json": "{}", "src/store.ts": source });
  mkdirSync(join(folder, "node_modules"));
  for (const name of packages) symlinkSync(join(checkout, "node_modules", name), join(folder, "node_modules", name));
  return folder;
}

function unknown(cwd, env, ...args) {
  const options = { cwd, env, encoding: "utf8", timeout: 30_000 } as const;
  const result = spawnSync(process.execPath, [join(checkout, "dist/cli.js"), "unknown", ...args], options);
  assert.doesNotMatch(result.stdout + result.stderr, /s3cr/);
  assert.ok(!(result.stdout + result.stderr).includes(ESCAPE));
  return result;
}

function assertRefused({ status, stderr }, message) {
  assert.equal(status, 2, stderr);
  assert.match(stderr, message);
}

describe("surefoot unknown", () => {
  let postgres, redis, pool, client, env;
  before(async () => {
    [postgres, redis] = await Promise.all([startPostgres(), startRedis()]);
    pool = new pg.Pool(postgres.address);
    client = new Redis({ ...redis.address, db: 2, keyPrefix: "app:" });
    await client.call("acl", "setuser", "operator", "on", `>${decodeURIComponent(PASSWORD)}`, "~*", "+@all");
    env = {
      SHOP_DB: `postgres://test:${PASSWORD}@127.0.0.1:${postgres.address.port}/postgres`,
      REDIS_URL: `redis://operator:${PASSWORD}@127.0.0.1:${redis.address.port}/2`,
      REDIS_PORT: String(redis.address.port),
    };
  });
  after(async () => {
    client.disconnect();
    await pool.end();
    await Promise.all([postgres.stop(), redis.stop()]);
  });

  const POOL = 'import pg from "pg";\nconst pool = new pg.Pool({ connectionString: process.env.SHOP_DB });';
  const places = {
    "PostgreSQL, as the code configures it": () => ({
      folder: projectWith(configuring("postgres", POOL, 'pool, { schema: "own", table: "a" }'), "pg"),
      store: postgresStore(pool, { schema: "own", table: "a" }),
    }),
    "PostgreSQL, by flags": () => ({
      folder: projectWith("", "pg"),
      store: postgresStore(pool, { table: "b" }),
      flags: ["--postgres", env.SHOP_DB, "--table", "b"],
    }),
    "another PostgreSQL server, with the code's options": () => ({
      folder: projectWith(configuring("postgres", POOL.replace("SHOP_DB", "UNSET"), 'pool, { table: "c" }'), "pg"),
      store: postgresStore(pool, { table: "c" }),
      flags: ["--postgres", env.SHOP_DB],
    }),
    "ioredis with options and a key prefix": () => {
      const options = '{ host: "127.0.0.1", port: Number(process.env.REDIS_PORT ?? 1), db: 2, keyPrefix: "app:" }';
      return {
        folder: projectWith(
          configuring("redis", 'import Redis from "ioredis";', `new Redis(${options}), { prefix: "a:" }`),
          "ioredis",
        ),
        store: redisStore(client, { prefix: "a:" }),
      };
    },
    "node-redis, by flags": () => ({
      folder: projectWith("", "redis"),
      store: redisStore(client, { prefix: "b:" }),
      flags: ["--redis", env.REDIS_URL, "--prefix", "app:b:"],
    }),
    "files, as the code configures them": () => {
      const imports = 'import path from "node:path";\nimport { fileURLToPath } from "node:url";';
      const folder = projectWith(
        configuring(
          "file",
          imports,
          'process.env.UNSET ?? path.join(path.dirname(fileURLToPath(import.meta.url)), "../records")',
        ),
      );
      return { folder, store: fileStore(join(folder, "records")) };
    },
    "files, by a flag and outside any project": () => {
      const folder = folderWith();
      return { folder, store: fileStore(join(folder, "records")), flags: ["--folder", "records"] };
    },
  };

  for (const [name, open] of Object.entries(places)) {
    it(`lists and settles in ${name}`, async () => {
      const { folder, store, flags = [] } = { flags: undefined, ...open() };
      const run = (...args) => unknown(folder, env, ...args, ...flags);
      const guard = (action, act) =>
        guardEffect(
          { action, params: { note: `${ESCAPE}[2J` }, scope: `ann${ESCAPE}[31m`, keepParams: true, store },
          act,
        );
      for (const action of ["refund", "mail"])
        await assert.rejects(guard(action, () => Promise.reject(new TypeError("lost"))));

      const listed = JSON.parse(run("list", "--format", "json").stdout);
      const [refund, mail] = ["refund", "mail"].map((action) => listed.find((one) => one.action === action));
      assert.deepEqual([listed.length, refund.params], [2, { note: `${ESCAPE}[2J` }]);
      const { stdout } = run("list");
      for (const text of [
        refund.key,
        "refund",
        "ann",
        "TypeError",
        refund.startedAt,
        '"note"',
        "2 outcomes are unknown",
      ])
        assert.ok(stdout.includes(text), stdout);

      assert.equal(run("settle", refund.key, "--applied", "--value", '{"id":"re_1"}').status, 0);
      assert.equal(run("settle", mail.key, "--not-applied").status, 0);
      assertRefused(
        run("settle", refund.key, "--not-applied"),
        /it is done, not unknown\. Run `surefoot unknown list`/,
      );
      assert.deepEqual(await guard("refund", () => assert.fail("It ran again")), { id: "re_1" });
      assert.equal(await guard("mail", () => "sent"), "sent");
      assert.match(run("list").stdout, /^No outcome is unknown in /);
    });
  }

  it("makes no store where there is none, and does not call that good news", async () => {
    const folder = projectWith(configuring("postgres", POOL, "pool"), "pg");
    const { status, stdout, stderr } = unknown(folder, env, "list");
    assert.deepEqual([status, stdout], [0, ""]);
    assert.match(stderr, /no store in the table surefoot_records at 127\.0\.0\.1/);
    assertRefused(unknown(folder, env, "list", "--postgres", env.SHOP_DB), /wrong place/);
    assertRefused(unknown(folder, env, "settle", "key", "--applied", "--folder", "typo"), /wrong place/);
    assert.deepEqual((await pool.query("SELECT to_regclass('surefoot_records') AS made")).rows, [{ made: null }]);
    assert.equal(existsSync(join(folder, "typo")), false);
  });

  it("says what is wrong with its input", () => {
    const folder = projectWith(configuring("postgres", POOL, "pool"), "pg", "ioredis");
    const opaque = projectWith(configuring("postgres", POOL.replace(/\(\{.*\}\)/, "(await secrets())"), "pool"), "pg");
    const run = (...args) => unknown(folder, env, ...args);
    assertRefused(unknown(folder, {}, "list"), /comes from SHOP_DB\. Set that, or give --postgres URL/);
    assertRefused(unknown(opaque, env, "list"), /cannot be told without running the code/);
    assertRefused(unknown(projectWith(""), env, "list"), /No code here configures a store/);
    assertRefused(unknown(projectWith(""), env, "list", "--postgres", env.SHOP_DB), /Add pg/);
    assertRefused(run("list", "--postgres", env.REDIS_URL), /starts with postgres:/);
    assertRefused(run("list", `--postgress=${env.SHOP_DB}`), /unknown option/);
    assertRefused(run("list", "--postgres", env.SHOP_DB.replace(/postgres$/, "other")), /"other" does not exist/);
    assertRefused(run("list", "--redis", env.REDIS_URL.replace("s3cr", "s3cry")), /WRONGPASS/);
    assertRefused(run("list", "--prefix", "a:"), /not for a postgres store/);
    assertRefused(run("list", "--folder", ".", "--redis", env.REDIS_URL), /cannot be used with/);
    assertRefused(run("settle", "key"), /--applied or --not-applied/);
    assertRefused(run("settle", "key", "--applied", "--not-applied"), /cannot be used with/);
    assertRefused(run("settle", "key", "--applied", "--value", "sent"), /takes JSON/);
    assertRefused(run("settle", "key", "--applied", "--redis", env.REDIS_URL), /no such record/);
  });
});
