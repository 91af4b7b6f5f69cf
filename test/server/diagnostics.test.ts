import assert from "node:assert/strict";
import { readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { checkJson, checkout, KEY_FROM_HELPER, PROSE_RESULT, RANDOM_KEY } from "../cli/command.ts";
import { folderWith, writeFiles } from "../project/folder.ts";
import { codes, editorWith, none, SERVERS, some, stopServers } from "./client.ts";
import { COMPONENTS } from "./sources.ts";

const KEY = "no-random-idempotency-key";
const STABLE_KEYS = "export const newKey = () => globalThis.intent;\n";

for (const [build, server] of Object.entries(SERVERS)) {
  describe(`the ${build}'s language server`, () => {
    afterEach(stopServers);

    it("reports unsaved text, with the rule, its page and the chain", async () => {
      const editor = await editorWith({ "tool.ts": "" }, { server });
      const [found, ...others] = await editor.open("tool.ts", RANDOM_KEY);
      assert.deepEqual([found.code, found.source, found.severity, others], [KEY, "surefoot", 1, []]);
      assert.match(readFileSync(fileURLToPath(found.codeDescription.href), "utf8"), new RegExp(KEY));
      assert.equal(editor.textAt("tool.ts", found.relatedInformation[0].location.range), "tool");
      assert.deepEqual(await editor.type("tool.ts", "crypto.randomUUID()", "charge + amount"), []);
    });

    it("gives the same findings as the command", async () => {
      const sample = join(checkout, "samples/refund-agent");
      const files = Object.fromEntries(readdirSync(sample).map((name) => [name, readFileSync(join(sample, name))]));
      const silenced = RANDOM_KEY.replace("// The customer's money.", `// eslint-disable-next-line surefoot/${KEY}`);
      const editor = await editorWith({ ...files, ...KEY_FROM_HELPER, "silenced.ts": silenced }, { server });
      const results = checkJson(editor.folder);
      assert.ok(results.flatMap(({ messages }) => messages).length >= 4);
      for (const { filePath, messages } of results) {
        const at = ({ line, character }) => [line + 1, character + 1];
        assert.deepEqual(
          (await editor.open(basename(filePath))).map((one) => [
            [`surefoot/${one.code}`, one.message, 3 - one.severity, ...at(one.range.start), ...at(one.range.end)],
            one.relatedInformation.map(({ location, message }) => [
              fileURLToPath(location.uri),
              ...at(location.range.start),
              message,
            ]),
          ]),
          messages.map((one) => [
            [one.ruleId, one.message, one.severity, one.line, one.column, one.endLine, one.endColumn],
            one.related.map(({ filePath, line, column, message }) => [filePath, line, column, message]),
          ]),
        );
      }
    });

    const dressings = {
      "emoji and other scripts": (text) => text.replace("const made", "/* 😀👩‍👩‍👧 退款 مرحبا */ const made"),
      CRLF: (text) => text.replaceAll("\n", "\r\n"),
      "a byte-order mark": (text) => `\uFEFF${text.replace(/\/\/.*/, "").replaceAll("\n", " ")}`,
      "U+2028, which ends no line in an editor": (text) => `/* a\u2028b */\n${text}`,
      tabs: (text) => text.replaceAll("  ", "\t"),
    };
    for (const [kind, dress] of Object.entries(dressings)) {
      it(`places a finding and its fix rightly with ${kind}`, async () => {
        const editor = await editorWith({}, { server });
        const [plain] = await editor.open("plain.ts", RANDOM_KEY);
        const [{ range }] = await editor.open("dressed.ts", dress(RANDOM_KEY));
        assert.equal(editor.textAt("dressed.ts", range), editor.textAt("plain.ts", plain.range));
        editor.apply((await editor.actions("dressed.ts", range))[0].edit);
        assert.deepEqual(await editor.diagnostics("dressed.ts"), []);
        assert.match(editor.text("dressed.ts"), /\{ idempotencyKey: intentKey\(/);
        assert.equal(editor.text("dressed.ts").lastIndexOf("\uFEFF"), dress("").indexOf("\uFEFF"));
        assert.equal(/(?<!\r)\n/.test(editor.text("dressed.ts")) && kind === "CRLF", false);
      });
    }

    const refusals = {
      "too large": [`//${"x".repeat(9 * 2 ** 20)}`, /too large/],
      "nested 50,000 deep": [`x = ${"[".repeat(50_000)}${"]".repeat(50_000)}`, /nested too deeply/],
      "nested 1,200 deep": [`x = ${"[".repeat(1200)}${"]".repeat(1200)}`, /nested too deeply/],
      "one long sum": [`x = 1${" + 1".repeat(50_000)}`, /nested too deeply/],
    };
    for (const [kind, [text, message]] of Object.entries(refusals)) {
      it(`says once that a file is ${kind}, and lives on`, async () => {
        const editor = await editorWith({}, { server });
        const diagnostics = await editor.open("big.ts", text);
        assert.equal(diagnostics.length, 1);
        assert.match(diagnostics[0].message, message);
        assert.deepEqual(await editor.lenses("big.ts"), []);
        assert.deepEqual(codes(await editor.type("big.ts", undefined, RANDOM_KEY)), [KEY]);
      });
    }

    for (const [name, text] of Object.entries(COMPONENTS)) {
      it(`finds and repairs a fault in the script of ${name}`, async () => {
        const editor = await editorWith({}, { server });
        const [{ range }] = await editor.open(name, text, "plaintext");
        assert.equal(editor.textAt(name, range), "crypto.randomUUID()");
        assert.equal((await editor.lenses(name)).length, 1);
        editor.apply((await editor.actions(name, range))[0].edit);
        assert.deepEqual(await editor.diagnostics(name), []);
        assert.match(editor.text(name), /intentKey\([^]*<p>/);
      });
    }

    it("refreshes an open importer as its helper is edited, and again when the edit is thrown away", async () => {
      const editor = await editorWith(KEY_FROM_HELPER, { server });
      const [found] = await editor.open("tool.js");
      assert.ok(found.relatedInformation.some(({ location }) => location.uri === editor.uri("keys.js")));
      await editor.open("keys.js");
      await editor.type("keys.js", undefined, STABLE_KEYS);
      await editor.diagnostics("tool.js", none);
      editor.close("keys.js");
      await editor.diagnostics("tool.js", some);
    });

    it("follows a helper that is changed, deleted and created on disk", async () => {
      const editor = await editorWith({ ...KEY_FROM_HELPER, "keys.js": STABLE_KEYS }, { server });
      assert.deepEqual(await editor.open("tool.js"), []);
      writeFiles(editor.folder, KEY_FROM_HELPER);
      editor.changedOnDisk("keys.js");
      await editor.diagnostics("tool.js", some);
      rmSync(join(editor.folder, "keys.js"));
      editor.changedOnDisk("keys.js", 3);
      await editor.diagnostics("tool.js", none);
      writeFiles(editor.folder, KEY_FROM_HELPER);
      editor.changedOnDisk("keys.js", 1);
      await editor.diagnostics("tool.js", some);
    });
  });
}

describe("half-typed code", () => {
  afterEach(stopServers);

  it("keeps each finding and lens on its text at every keystroke, with no parse error", async () => {
    const editor = await editorWith({});
    const [{ range }] = await editor.open("tool.ts", RANDOM_KEY);
    const marked = editor.textAt("tool.ts", range);
    for (const key of 'const 😀 = f({\n  a: "b",\n') {
      const diagnostics = await editor.type("tool.ts", "export", `${key}export`);
      assert.deepEqual(codes(diagnostics), [KEY]);
      assert.equal(editor.textAt("tool.ts", diagnostics[0].range), marked);
      assert.equal(editor.textAt("tool.ts", (await editor.lenses("tool.ts"))[0].range), "tool");
    }
    assert.deepEqual(await editor.actions("tool.ts", editor.rangeOf("tool.ts", marked)), []);
  });

  it("does so when the editor sends the whole text each time", async () => {
    const editor = await editorWith({});
    const [before] = await editor.open("tool.ts", RANDOM_KEY);
    const [after] = await editor.type("tool.ts", undefined, `if (\n\n${RANDOM_KEY}`);
    assert.equal(after.range.start.line, before.range.start.line + 2);
  });

  it("drops a finding whose text is deleted", async () => {
    const editor = await editorWith({});
    await editor.open("tool.ts", RANDOM_KEY);
    assert.deepEqual(await editor.type("tool.ts", "{ idempotencyKey: crypto.randomUUID() });", ""), []);
  });

  it("in a helper leaves its importers' findings alone", async () => {
    const editor = await editorWith({ ...KEY_FROM_HELPER, "keys.js": STABLE_KEYS });
    await editor.open("keys.js", KEY_FROM_HELPER["keys.js"]);
    await editor.open("tool.js");
    await editor.type("keys.js", "export", "function (\nexport");
    const [found] = await editor.type("tool.js", "import", " import");
    assert.ok(editor.published("tool.js").every(({ diagnostics }) => diagnostics.length === 1));
    const { location } = found.relatedInformation.find(({ location }) => location.uri === editor.uri("keys.js"));
    assert.equal(editor.textAt("keys.js", location.range), "crypto.randomUUID()");
  });

  it("says that a file which has never parsed was not checked, until it does", async () => {
    const editor = await editorWith({});
    const [{ message, range }] = await editor.open("tool.ts", `${RANDOM_KEY}const =`);
    assert.match(message, /^This file was not checked\. Parsing error/);
    assert.deepEqual(range.start, { line: 14, character: 6 });
    assert.deepEqual(codes(await editor.type("tool.ts", "const =", "")), [KEY]);
  });
});

describe("which documents are checked", () => {
  afterEach(stopServers);

  it("one that was never saved, in an editor with no folder and no capabilities", async () => {
    const editor = await editorWith({}, { roots: [], capabilities: {} });
    assert.deepEqual(codes(await editor.open("untitled:Untitled-1", PROSE_RESULT)), ["require-structured-result"]);
  });

  it("no test, and nothing in node_modules", async () => {
    const editor = await editorWith({});
    for (const name of ["tool.test.ts", "node_modules/a/tool.ts"]) {
      assert.deepEqual([await editor.open(name, RANDOM_KEY), await editor.lenses(name)], [[], []]);
    }
  });

  it("those of a folder that is opened through a link, under that link", async () => {
    const folder = join(folderWith(), "link");
    symlinkSync(folderWith(KEY_FROM_HELPER), folder, "junction");
    const editor = await editorWith({}, { folder });
    const [found] = await editor.open("tool.js");
    assert.ok(found.relatedInformation.some(({ location }) => location.uri === editor.uri("keys.js")));
    await editor.open("keys.js", STABLE_KEYS);
    await editor.diagnostics("tool.js", none);
  });

  it("none that is closed", async () => {
    const editor = await editorWith({ "tool.ts": RANDOM_KEY });
    await editor.open("tool.ts");
    editor.close("tool.ts");
    await editor.diagnostics("tool.ts", none);
  });
});
