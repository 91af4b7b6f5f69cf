// `surefoot init` in a terminal, which `script` gives it.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { checkout, read } from "../cli/command.ts";
import { manifestWith, POOL, TOOL } from "../cli/init-styles.ts";
import { folderWith } from "../project/folder.ts";
import { startRedis } from "./support/servers.ts";

function projectWith(files) {
  const installed = { "package.json": manifestWith(["ioredis"]), "node_modules/surefoot-runtime/package.json": "{}" };
  const folder = folderWith({ ...installed, "tools.ts": TOOL, ...files });
  symlinkSync(join(checkout, "node_modules/ioredis"), join(folder, "node_modules/ioredis"));
  return folder;
}

async function init(cwd, answers: string[], env = {}, flags = "") {
  const command = `"${process.execPath}" "${join(checkout, "dist/cli.js")}" init ${flags}`;
  const child = spawn("script", ["-qec", command, "/dev/null"], { cwd, env: { PATH: process.env.PATH, ...env }, timeout: 60_000 });
  let screen = "";
  child.stdout.on("data", (text) => {
    screen += text;
    if (/\[(1|Y\/n)\] /.test(String(text))) child.stdin.write(`${answers.shift()}\n`);
  });
  const [status] = await once(child, "close");
  assert.deepEqual([status, answers], [0, []], screen);
  return screen;
}

describe("the questions of surefoot init", () => {
  let forgetful, durable;
  before(async () => ([forgetful, durable] = await Promise.all([startRedis({ durable: false }), startRedis()])));
  after(() => Promise.all([forgetful.stop(), durable.stop()]));

  it("write acceptDataLoss only after a yes to that", async () => {
    const files = { "redis.ts": 'import Redis from "ioredis";\nexport const redis = new Redis(process.env.REDIS_URL);\n' };
    async function wired({ address }, answers, flags?) {
      const folder = projectWith(files);
      const screen = await init(folder, answers, { REDIS_URL: `redis://127.0.0.1:${address.port}` }, flags);
      return screen + read(folder, "redis.ts");
    }
    assert.match(await wired(forgetful, ["2", "y"]), /redisStore\(redis, \{ acceptDataLoss: true \}\)/);
    assert.match(await wired(forgetful, ["", "y"]), /This server does not.*redisStore\(redis\)/s);
    assert.match(await wired(forgetful, [], "--yes"), /This server does not.*redisStore\(redis\)/s);
    assert.match(await wired(durable, ["y"]), /This server has them.*redisStore\(redis\)/s);
  });

  it("let the user choose between two databases, and ask again after a slip", async () => {
    const folder = projectWith({ "a.ts": POOL, "b.ts": POOL.replace("DATABASE_URL", "SHOP_URL") });
    await init(folder, ["7", "2", "y"]);
    assert.deepEqual(["a.ts", "b.ts"].map((name) => read(folder, name).includes("configure")), [false, true]);
  });

  it("give no files to a program that runs on several machines", async () => {
    const folder = projectWith({});
    assert.match(await init(folder, ["2"]), /No store was chosen: files do not suit it/);
    assert.equal(existsSync(join(folder, "surefoot-store.ts")), false);
  });
});
