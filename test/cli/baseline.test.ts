import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { ESLint } from "eslint";
import { format } from "prettier";
import { fingerprintsOf } from "../../eslint-plugin/src/check/fingerprint.ts";
import plugin from "../../eslint-plugin/src/index.ts";
import { parseSource } from "../../eslint-plugin/src/project/parse.ts";
import { folderWith, writeFiles } from "../project/folder.ts";
import { checkJson, PROSE_RESULT, RANDOM_KEY, read, surefoot } from "./command.ts";

const BASELINE = "surefoot.baseline.jsonl";
const another = (name) => RANDOM_KEY.slice(RANDOM_KEY.indexOf("export")).replace("const refund", `const ${name}`);
const lines = (folder, ...args) =>
  checkJson(folder, ...args).flatMap(({ messages }) => messages.map(({ line }) => line));
const entries = (folder) =>
  read(folder, BASELINE)
    .trim()
    .split("\n")
    .slice(1)
    .map((line) => JSON.parse(line));

function accepted(files) {
  const folder = folderWith(files);
  const { status, stderr } = surefoot(folder, "baseline");
  assert.equal(status, 0, stderr);
  return folder;
}

describe("the baseline", () => {
  it("lets only new findings fail, from any folder", () => {
    const folder = accepted({ "src/a.js": RANDOM_KEY });
    const { stdout, status } = surefoot(join(folder, "src"), "check");
    assert.deepEqual(
      [stdout.split("\n").at(-2), status],
      ["Checked 1 file: no new problems. The baseline hides 1.", 0],
    );
    assert.deepEqual(checkJson(folder)[0].suppressedMessages[0].suppressions, [{ kind: "file", justification: "" }]);
    assert.deepEqual(lines(folder, "--no-baseline"), [11]);

    writeFiles(folder, { "src/a.js": RANDOM_KEY.replace("export", `${another("copy")}\nexport`) });
    assert.deepEqual(lines(folder), [11], "the copy above is the new one");
    writeFiles(folder, { "src/a.js": RANDOM_KEY, "src/b.js": RANDOM_KEY });
    assert.equal(surefoot(folder, "check").status, 1);
  });

  it("counts twins in one function", () => {
    const folder = accepted({ "a.js": RANDOM_KEY });
    writeFiles(folder, { "a.js": RANDOM_KEY.replace(/ *const made(.*\n)/, "$&    const again$1") });
    assert.deepEqual(lines(folder), [12]);
  });

  it("survives moved lines, comments and another layout", async () => {
    const text = `${RANDOM_KEY}\n${another("second")}`;
    const folder = accepted({ "a.js": text, "b.js": PROSE_RESULT });
    const style = { parser: "babel", printWidth: 30, singleQuote: true, semi: false, useTabs: true, endOfLine: "crlf" };
    const moved = RANDOM_KEY.replace("export", `${another("second")}\n\n\nexport`).replace("UUID()", "UUID(/* why */)");
    writeFiles(folder, { "a.js": `\uFEFF${await format(moved, style)}`, "b.js": await format(PROSE_RESULT, style) });
    writeFiles(folder, { [BASELINE]: `\uFEFF${read(folder, BASELINE).replaceAll("\n", "\r\n")}` });
    assert.deepEqual(lines(folder), []);
    assert.equal(lines(folder, "--no-baseline").length, 3);
  });

  it("holds under ESLint and for `fix`", async () => {
    const cwd = accepted({ "a.js": RANDOM_KEY });
    writeFiles(cwd, { "b.js": RANDOM_KEY });
    const eslint = new ESLint({ cwd, overrideConfigFile: true, overrideConfig: plugin.configs.recommended });
    assert.deepEqual(
      (await eslint.lintFiles(["a.js", "b.js"])).map(({ errorCount }) => errorCount),
      [0, 1],
    );
    assert.match(surefoot(cwd, "fix", "--unsafe").stdout, /The baseline hides 1/);
    assert.equal(read(cwd, "a.js"), RANDOM_KEY);
    surefoot(cwd, "fix", "--unsafe", "--no-baseline");
    assert.equal(read(cwd, "a.js"), read(cwd, "b.js"));
  });

  it("prunes what is mended or deleted, adds nothing, and keeps what it could not or did not check", () => {
    const names = ["broken.js", "deleted.js", "kept.js", "mended.js", "unnamed.js"];
    const folder = accepted(Object.fromEntries(names.map((name) => [name, RANDOM_KEY])));
    writeFiles(folder, { "broken.js": "(", "mended.js": "", "new.js": RANDOM_KEY, "unnamed.js": "" });
    rmSync(join(folder, "deleted.js"));
    const { stdout, status } = surefoot(folder, "baseline", "--prune", "broken.js", "kept.js", "mended.js", "new.js");
    assert.deepEqual(
      entries(folder).map(({ file }) => file),
      ["broken.js", "kept.js", "unnamed.js"],
    );
    assert.match(stdout, /^broken\.js:1:2 {2}error[^]*holds 3 entries: 0 added, 2 removed\.\n$/);
    assert.equal(status, 1);
  });

  it("merges in git, and resolves a conflict by pruning", () => {
    const folder = accepted(Object.fromEntries([..."abcde"].map((name) => [`${name}.js`, RANDOM_KEY])));
    const identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
    const git = (...args) => execFileSync("git", [...identity, ...args], { cwd: folder, stdio: "pipe" });
    git("init", "-b", "main");
    git("add", ".");
    git("commit", "-m", "start");
    for (const name of "adb") {
      git("checkout", "-b", name, "main");
      writeFiles(folder, { [`${name}.js`]: "" });
      surefoot(folder, "baseline", "--prune");
      git("commit", "-am", "mend");
    }
    git("merge", "d");
    assert.equal(spawnSync("git", [...identity, "merge", "a"], { cwd: folder }).status, 1, "neighbouring lines");
    const { stderr, status } = surefoot(folder, "check");
    assert.match(stderr, /Line 2 is part of a merge conflict\. `surefoot baseline --prune` resolves it/);
    assert.equal(status, 2);
    surefoot(folder, "baseline", "--prune");
    assert.deepEqual(
      entries(folder).map(({ file }) => file),
      ["c.js", "e.js"],
    );
  });

  for (const [text, message] of [
    ['{"surefootBaseline":3}\n', /Line 1 gives the version 3\. Upgrade Surefoot/],
    ['{"surefootBaseline":1}\n{"file":"a.js"\n', /Line 2 is not a finding/],
  ]) {
    it(`refuses, and does not overwrite, ${JSON.stringify(text)}`, () => {
      const folder = folderWith({ "a.js": RANDOM_KEY, [BASELINE]: text });
      for (const command of ["check", "baseline"]) {
        const { stderr, status } = surefoot(folder, command);
        assert.match(stderr, message);
        assert.equal(status, 2);
      }
      assert.equal(read(folder, BASELINE), text);
    });
  }

  it("gives one id to the ways in which formatters spell the same code", () => {
    const idOf = (code) => {
      const { file } = parseSource("a.js", code);
      return fingerprintsOf("rule", [{ file, start: code.indexOf("pay"), end: code.length }])[0];
    };
    assert.equal(
      idOf(`pay({ "a": 1.50, b: .5, c: 0XAB }, (x) => 'it\\'s',)`),
      idOf(`pay({a:1.5,b:0.5,c:0xab},x=>"it's")`),
    );
    assert.notEqual(idOf("pay(1.5)"), idOf("pay(15)"));
  });
});
