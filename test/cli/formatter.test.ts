import assert from "node:assert/strict";
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { check, format } from "prettier";
import { folderWith } from "../project/folder.ts";
import { checkJson, checkout, NO_STORE, RANDOM_KEY, read, surefoot, WITH_RUNTIME } from "./command.ts";
import { manifestWith, POOL, STDIO_SERVER, TOOL } from "./init-styles.ts";

// `init` would make its table on the server that this names.
delete process.env.DATABASE_URL;

const OPTIONS = { parser: "typescript", printWidth: 50, singleQuote: true, useTabs: true };

function withPrettier(files) {
  const folder = folderWith({ ...WITH_RUNTIME, ".prettierrc": JSON.stringify(OPTIONS), ...files });
  mkdirSync(join(folder, "node_modules"), { recursive: true });
  symlinkSync(join(checkout, "node_modules/prettier"), join(folder, "node_modules/prettier"));
  return folder;
}

describe("the project's formatter", () => {
  let clean;
  before(async () => (clean = await format(RANDOM_KEY, OPTIONS)));

  it("is run after a fix on the files that it was content with, and on no others", async () => {
    const files = { "clean.ts": `\uFEFF${clean}`, "untidy.ts": RANDOM_KEY, "ignored.ts": clean };
    const folder = withPrettier({ ...files, ".prettierignore": "ignored.ts" });
    const bare = folderWith({ ...WITH_RUNTIME, ...files });
    const patch = surefoot(folder, "fix", "--unsafe", "--incomplete", "--dry-run", "clean.ts").stdout;
    for (const one of [folder, bare]) surefoot(one, "fix", "--unsafe", "--incomplete");

    assert.equal(await check(read(bare, "clean.ts"), OPTIONS), false);
    assert.equal(read(folder, "clean.ts"), await format(read(bare, "clean.ts"), OPTIONS));
    for (const name of ["untidy.ts", "ignored.ts"]) assert.equal(read(folder, name), read(bare, name));
    for (const [, line] of patch.matchAll(/^\+(?!\+\+)(.*)/gm))
      assert.ok(read(folder, "clean.ts").includes(`${line}\n`), line);
    assert.match(patch, /^\+.*intentKey/m);
  });

  it("moves the findings that are left to their new lines", async () => {
    const folder = withPrettier({ "a.ts": await format(RANDOM_KEY + NO_STORE, OPTIONS) });
    const { stdout } = surefoot(folder, "fix", "--unsafe", "--incomplete");
    const [{ line, column }] = checkJson(folder)[0].messages;
    assert.ok(stdout.includes(`a.ts:${line}:${column}`), stdout);
  });

  const broken = { fails: 'throw new Error("No such plugin");', hangs: "for (;;);" };
  for (const [fault, config] of Object.entries(broken)) {
    it(`loses no fix if it ${fault}`, () => {
      const folder = withPrettier({ "src/a.ts": clean, "src/prettier.config.js": config });
      assert.match(surefoot(folder, "fix", "--unsafe", "--incomplete").stderr, /Prettier failed or did not answer/);
      assert.match(read(folder, "src/a.ts"), /intentKey\(/);
    });
  }

  it("is run on what init edits and writes", async () => {
    const installed = { "package.json": manifestWith([]), "node_modules/surefoot-runtime/package.json": "{}" };
    const edited = withPrettier({ ...installed, "db.ts": await format(POOL, OPTIONS), "tools.ts": TOOL });
    const written = withPrettier({ ...installed, "server.ts": STDIO_SERVER });
    for (const [folder, name] of [
      [edited, "db.ts"],
      [written, "surefoot-store.ts"],
    ]) {
      surefoot(folder, "init", "--yes");
      assert.match(read(folder, name), /configure\(/);
      assert.ok(await check(read(folder, name), OPTIONS), read(folder, name));
    }
  });
});
