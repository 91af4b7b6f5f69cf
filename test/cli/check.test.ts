import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { rules } from "../../eslint-plugin/src/rules/index.ts";
import { folderWith } from "../project/folder.ts";
import { checkJson, checkout, KEY_FROM_HELPER, PROSE_RESULT, RANDOM_KEY, read, surefoot } from "./command.ts";

const places = ({ messages }) => messages.map(({ ruleId, line, column }) => `${line}:${column} ${ruleId}`);

describe("surefoot check", () => {
  it("shows the place, the code, the chain into another file and the fix", () => {
    const { stdout, status } = surefoot(folderWith(KEY_FROM_HELPER), "check");
    assert.equal(status, 1);
    assert.match(stdout, /^tool\.js:12:\d+ {2}error {2}surefoot\/no-random-idempotency-key {2}\[money\]$/m);
    assert.match(stdout, /^ {2}> 12 \| .*newKey\(\).*\n +\| +\^+$/m);
    assert.match(stdout, /^ {2}\d\. keys\.js:1:29 /m);
    assert.match(stdout, /^ {2}Fix: .*\n {2}Unsafe: /m);
    assert.match(stdout, /Checked 2 files: 1 error\.\nA store, a scope or the runtime is missing for 1: .*\n$/);
  });

  it("prints ESLint's results as JSON, with related locations", () => {
    const folder = folderWith(KEY_FROM_HELPER);
    const [keys, tool] = checkJson(folder);
    assert.deepEqual([keys.filePath, keys.messages, keys.errorCount], [join(folder, "keys.js"), [], 0]);
    assert.deepEqual([tool.errorCount, tool.warningCount, tool.fatalErrorCount], [1, 0, 0]);
    const { message, ...place } = tool.messages[0].related.find(({ filePath }) => filePath === keys.filePath);
    assert.deepEqual(place, { filePath: keys.filePath, line: 1, column: 29 });
    assert.match(message, /\w/);
  });

  it("passes on warnings, unless the preset, the limit or the configuration says otherwise", () => {
    const statusOf = (config, ...args) =>
      surefoot(folderWith({ "a.ts": PROSE_RESULT, "surefoot.config.json": JSON.stringify(config) }), "check", ...args)
        .status;
    assert.equal(statusOf({}), 0);
    assert.equal(statusOf({}, "--max-warnings", "1"), 0);
    assert.equal(statusOf({}, "--max-warnings", "0"), 1);
    assert.equal(statusOf({}, "--preset", "strict"), 1);
    assert.equal(statusOf({ rules: { "require-structured-result": "error" } }), 1);
    assert.equal(statusOf({ rules: { "surefoot/require-structured-result": "off" } }, "--preset", "strict"), 0);
  });

  it("reads an ignored file that is named, but finds nothing in a test", () => {
    const folder = folderWith({ ".gitignore": "out.js", "out.js": RANDOM_KEY, "a.test.js": RANDOM_KEY });
    assert.deepEqual(checkJson(folder), []);
    assert.deepEqual(
      checkJson(folder, "out.js", "a.test.js").map(({ errorCount }) => errorCount),
      [0, 1],
    );
  });

  it("checks a file once, however often it is named or linked", () => {
    const folder = folderWith({ "b.js": RANDOM_KEY });
    symlinkSync("b.js", join(folder, "a.js"));
    assert.deepEqual(
      checkJson(folder, ".", "b.js", "a.js").map(({ filePath }) => filePath),
      [join(folder, "b.js")],
    );
  });

  it("finds the same in files as people save them", () => {
    const text = RANDOM_KEY.replace("customer's", "client's café");
    const results = checkJson(
      folderWith({
        "plain.ts": text,
        "bom-crlf.ts": `\uFEFF${text.replaceAll("\n", "\r\n")}`,
        "scripts.ts": text.replace("money", "お金 💶"),
        "latin-1.ts": Buffer.from(text, "latin1"),
        "utf-16le.ts": Buffer.from(`\uFEFF${text}`, "utf16le"),
        "utf-16be.ts": Buffer.from(`\uFEFF${text}`, "utf16le").swap16(),
      }),
    );
    assert.deepEqual(results.map(places), Array(6).fill(["11:84 surefoot/no-random-idempotency-key"]));
  });

  it("gives each file that it cannot check a message, and still checks the others", () => {
    const folder = folderWith({
      "a-binary.js": Buffer.from([0x89, 0x50, 0, 0xff, 0]),
      "b-broken.ts": "ok();\nconst = 1;",
      "c-deep.js": "[".repeat(50_000) + "]".repeat(50_000),
      "d-huge.js": " ".repeat(9 * 2 ** 20),
      "e-tool.js": RANDOM_KEY,
    });
    const [binary, broken, deep, huge, tool] = checkJson(folder).map(({ messages }) => messages[0]);
    assert.match(binary.message, /binary/);
    assert.deepEqual([broken.fatal, broken.ruleId, broken.line, broken.column], [true, null, 2, 7]);
    assert.match(deep.message, /nested too deeply/);
    assert.match(huge.message, /larger than 8 MB/);
    assert.equal(tool.ruleId, "surefoot/no-random-idempotency-key");
    const { stdout, status } = surefoot(folder, "check", "b-broken.ts");
    assert.equal(status, 1);
    assert.match(stdout, /b-broken\.ts:2:7 {2}error\n {2}Parsing error.*> 2 \| const = 1;/s);
  });

  it("says when it could not follow an import", () => {
    const folder = folderWith({ ...KEY_FROM_HELPER, "keys.js": `export const newKey = () => ${"1+".repeat(50_000)}1` });
    const { stderr, status } = surefoot(folder, "check", "tool.js");
    assert.equal(status, 0);
    assert.match(stderr, /^keys\.js:1:1: .*not followed.*nested too deeply/);
  });

  it("lets no control character from a path or the code reach the terminal", () => {
    const folder = folderWith({ "a\u001b[2J\n.js": RANDOM_KEY.replace("money", "\u001b]0;title\u0007\u009b\u202e") });
    for (const args of [
      ["check"],
      ["check", "--format", "json"],
      ["fix", "--unsafe", "--incomplete", "--dry-run"],
      ["fix"],
    ]) {
      const { stdout, stderr } = surefoot(folder, ...args);
      assert.match(stdout, /\[2J/);
      assert.doesNotMatch(stdout + stderr, /(?!\n)[\p{Cc}\u202e]/u);
    }
  });

  it("cuts a long line down to the part with the finding", () => {
    const padded = RANDOM_KEY.replace("const made", `${"void 0; ".repeat(500)}const made`);
    const [, code, marks] = surefoot(folderWith({ "a.js": padded }), "check").stdout.match(/^( +> 11 .*)\n(.*)/m);
    assert.ok(code.length < 140);
    assert.equal(code.slice(marks.indexOf("^"), marks.length), "crypto.randomUUID()");
  });
});

describe("the built command", () => {
  it("starts with the line that lets a shell run it", () =>
    assert.match(read(checkout, "dist/cli.js"), /^#!\/usr\/bin\/env node\n/));
});

describe("wrong use", () => {
  const wrongArguments = [
    [["check", "missing.ts"], /No such file or folder: missing\.ts/],
    [["fix", "missing"], /No such file or folder: missing/],
    [["check", "--preset", "lax"], /recommended, strict/],
    [["check", "--format", "xml"], /pretty, json/],
    [["check", "--max-warnings", "few"], /whole number/],
    [["fix", "--rule", "nope"], /Unknown rule "nope".*no-random-idempotency-key/],
    [["chek"], /Did you mean check/],
    [[], /Usage: surefoot/],
  ];
  for (const [args, cause] of wrongArguments) {
    it(`exits with 2 on: surefoot ${args.join(" ")}`, () => {
      const { status, stderr } = surefoot(folderWith(), ...args);
      assert.equal(status, 2);
      assert.match(stderr, cause);
    });
  }

  const wrongConfigs = {
    '{ "rules": ': /not valid JSON/,
    "[]": /Expected an object/,
    '{ "ignore": [] }': /Unknown setting "ignore"/,
    '{ "rules": [] }': /"rules" must be an object/,
    '{ "rules": { "nope": "off" } }': /Unknown rule "nope"/,
    '{ "rules": { "no-unversioned-decision": "loud" } }': /"no-unversioned-decision" is "loud"/,
    '{ "ignores": "dist" }': /"ignores" must be a list/,
  };
  for (const [config, cause] of Object.entries(wrongConfigs)) {
    it(`exits with 2 on the configuration ${config}`, () => {
      const { status, stderr, stdout } = surefoot(folderWith({ "surefoot.config.json": config, "a.js": "" }), "check");
      assert.deepEqual([status, stdout], [2, ""]);
      assert.match(stderr, /^error: .*surefoot\.config\.json: [^\n]*\n$/);
      assert.match(stderr, cause);
    });
  }
});

describe("the configuration's schema", () => {
  it("names every rule", () => {
    const schema = JSON.parse(read(checkout, "surefoot.schema.json"));
    assert.deepEqual(Object.keys(schema.properties.rules.properties).sort(), rules.map(({ name }) => name).sort());
  });
});
