// What `surefoot init` wires compiles, guards across processes on real servers, and lets the process end.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import pg from "pg";
import { checkout } from "../cli/command.ts";
import { manifestWith, POSTGRES_STYLES, STYLES } from "../cli/init-styles.ts";
import { folderWith } from "../project/folder.ts";
import { startPostgres, startRedis } from "../services/support/servers.ts";

const TSCONFIG = JSON.stringify({
  compilerOptions: {
    strict: true,
    noEmit: true,
    skipLibCheck: true,
    allowJs: true,
    module: "nodenext",
    target: "es2023",
    types: ["node"],
  },
  include: ["src"],
});

const program = (run: string) => `import { guardEffect } from "surefoot-runtime";
const [scope] = process.argv.slice(2);
async function guard() {
  console.log(await guardEffect({ action: "pay", params: {}, scope }, async () => process.pid));
  await guardEffect({ action: "mail", params: {}, scope }, () => Promise.reject(new Error("lost"))).catch(() => {});
}
${run}
`;

function projectOf({ files, packages, manifest, wired, run = `await import("./${wired}"); await guard();` }) {
  const folder = folderWith({
    ...files,
    "package.json": manifestWith(packages, manifest),
    "tsconfig.json": TSCONFIG,
    "run.test.mjs": program(run),
  });
  for (const name of ["surefoot-runtime", "@types/node", "@types/pg", "ai", "zod", ...packages]) {
    const places =
      name === "surefoot-runtime" ? ["runtime"] : [`node_modules/${name}`, `test/sdks/node_modules/${name}`];
    const target = places.map((place) => join(checkout, place)).find(existsSync);
    mkdirSync(dirname(join(folder, "node_modules", name)), { recursive: true });
    if (target) symlinkSync(target, join(folder, "node_modules", name));
  }
  return folder;
}

describe("the store that surefoot init wires", () => {
  let postgres, redis, admin, env;
  before(async () => {
    [postgres, redis] = await Promise.all([startPostgres(), startRedis()]);
    admin = new pg.Pool(postgres.address);
    env = {
      PATH: process.env.PATH,
      HOME: folderWith(),
      DATABASE_URL: `postgres://test@127.0.0.1:${postgres.address.port}/postgres`,
      REDIS_URL: `redis://127.0.0.1:${redis.address.port}`,
    };
  });
  after(async () => {
    await admin.end();
    await Promise.all([postgres.stop(), redis.stop()]);
  });

  function node(cwd, ...args) {
    const { status, stdout, stderr } = spawnSync(process.execPath, args, {
      cwd,
      env,
      encoding: "utf8",
      timeout: 90_000,
    });
    assert.equal(status, 0, stdout + stderr);
    return stdout;
  }

  for (const [name, style] of Object.entries(STYLES)) {
    it(`works for ${name}`, async () => {
      await admin.query("DROP SCHEMA IF EXISTS surefoot CASCADE; DROP TABLE IF EXISTS surefoot_records");
      const folder = projectOf(style);
      const said = node(folder, join(checkout, "dist/cli.js"), "init", "--yes");
      if (name in POSTGRES_STYLES) {
        assert.match(said, /surefoot_records, is ready/);
        const { rows } = await admin.query("SELECT schemaname FROM pg_tables WHERE tablename = 'surefoot_records'");
        assert.deepEqual(rows, [{ schemaname: said.includes("a schema of its own") ? "surefoot" : "public" }]);
        // A server that `init` never saw.
        await admin.query("DROP SCHEMA IF EXISTS surefoot CASCADE; DROP TABLE IF EXISTS surefoot_records");
      }
      node(folder, join(checkout, "node_modules/typescript/bin/tsc"));

      const runIn = (cwd) =>
        node(cwd, "--import", join(checkout, "node_modules/tsx/dist/loader.mjs"), join(folder, "run.test.mjs"), name);
      const first = runIn(folder);
      assert.match(first, /^\d+\n$/);
      assert.equal(runIn(folderWith()), first);

      const unknown = JSON.parse(node(folder, join(checkout, "dist/cli.js"), "unknown", "list", "--format", "json"));
      assert.deepEqual(
        unknown.filter(({ scope }) => scope.includes(name)).map(({ action }) => action),
        ["mail"],
      );
    });

    if (!style.says.source.includes("or files")) continue;
    it(`works with no server for ${name}`, () => {
      const folder = projectOf(style);
      node(folder, join(checkout, "dist/cli.js"), "init", "--yes");
      const loader = join(checkout, "node_modules/tsx/dist/loader.mjs");
      const run = () =>
        spawnSync(process.execPath, ["--import", loader, "run.test.mjs", name], {
          cwd: folder,
          env: { PATH: env.PATH, HOME: env.HOME },
          encoding: "utf8",
        });
      const first = run();
      assert.match(first.stdout, /^\d+\n$/, first.stderr);
      assert.equal(run().stdout, first.stdout);
    });
  }
});
