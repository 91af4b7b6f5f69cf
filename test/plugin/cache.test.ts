import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { checkout, KEY_FROM_HELPER, surefoot } from "../cli/command.ts";
import { folderWith, writeFiles } from "../project/folder.ts";

const SOUND = { "keys.js": "export const newKey = () => process.env.KEY;\n" };

/** Its one other rule names each file that is really linted. */
const configWith = (ours) => `import surefoot from "${pathToFileURL(join(checkout, "dist/index.js"))}";
const create = ({ filename }) => (console.error("linted", filename.split(/[\\\\/]/).at(-1)), {});
export default [${ours}, { ignores: ["eslint.config.js"] }, { plugins: { spy: { rules: { all: { create } } } }, rules: { "spy/all": 2 } }];`;

function project(ours = "surefoot.configs.recommended") {
  const own = { "package.json": '{ "type": "module" }', "eslint.config.js": configWith(ours) };
  return folderWith({ ...own, ...KEY_FROM_HELPER, ...SOUND });
}

function lint(cwd, env = {}) {
  const args = [join(checkout, "node_modules/eslint/bin/eslint.js"), "--cache", "--format", "json"];
  const { stdout, stderr } = spawnSync(process.execPath, args, {
    cwd,
    encoding: "utf8",
    env: { ...process.env, ...env },
  });
  return {
    errors: JSON.parse(stdout).reduce((sum, { errorCount }) => sum + errorCount, 0),
    linted: (stderr.match(/(?<=^linted ).*/gm) ?? []).sort(),
  };
}

describe("eslint --cache", () => {
  for (const ours of [
    "surefoot.configs.recommended",
    '{ plugins: { surefoot }, rules: { "surefoot/no-random-idempotency-key": "error" } }',
  ]) {
    it(`sees an imported helper break and be mended, with ${ours}`, () => {
      const folder = project(ours);
      assert.equal(lint(folder).errors, 0);
      writeFiles(folder, { "keys.js": KEY_FROM_HELPER["keys.js"] });
      assert.equal(lint(folder).errors, 1);
      writeFiles(folder, SOUND);
      assert.equal(lint(folder).errors, 0);
    });
  }

  it("keeps the other files' results after an edit that changes no finding", () => {
    const folder = project();
    lint(folder);
    writeFiles(folder, { "keys.js": `${SOUND["keys.js"]}export const other = 1;\n` });
    assert.deepEqual(lint(folder).linted, ["keys.js"]);
  });

  it("sees the baseline and the configuration change", () => {
    const folder = project();
    writeFiles(folder, { "keys.js": KEY_FROM_HELPER["keys.js"] });
    surefoot(folder, "baseline");
    assert.equal(lint(folder).errors, 0);
    writeFiles(folder, { "surefoot.baseline.jsonl": "" });
    assert.equal(lint(folder).errors, 1);
    writeFiles(folder, { "surefoot.config.json": '{ "rules": { "no-random-idempotency-key": "off" } }' });
    assert.equal(lint(folder).errors, 0);
  });

  it("looks at no other file when that is turned off", () => {
    const [folder, env] = [project(), { SUREFOOT_CACHE_KEY: "off" }];
    lint(folder, env);
    writeFiles(folder, { "keys.js": KEY_FROM_HELPER["keys.js"] });
    assert.deepEqual(lint(folder, env).linted, ["keys.js"]);
  });
});
