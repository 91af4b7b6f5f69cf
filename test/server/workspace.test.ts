import assert from "node:assert/strict";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { basename, join } from "node:path";
import { CancellationTokenSource, WorkDoneProgress } from "vscode-languageserver/node";
import { KEY_FROM_HELPER, PROSE_RESULT, RANDOM_KEY, SHARED_HELPER, surefoot } from "../cli/command.ts";
import { writeFiles } from "../project/folder.ts";
import { editorWith, none, some, stopServers } from "./client.ts";
import { COMPONENTS } from "./sources.ts";

const CHECK = { command: "surefoot.lsp.checkWorkspace" };
const CONFIG = "surefoot.config.json";
const lastMessage = (editor) => editor.sent("window/showMessage").at(-1).message;
const severity = (level) => (diagnostics) => diagnostics[0]?.severity === level;

describe("checking the workspace", () => {
  afterEach(stopServers);

  it("covers every root, leaves out what the command does, and reports its progress", async () => {
    const files = {
      "a/one.ts": RANDOM_KEY,
      "a/.gitignore": "out",
      "a/out/one.ts": RANDOM_KEY,
      "a/x.test.ts": RANDOM_KEY,
    };
    const editor = await editorWith(
      { ...files, "b/two.ts": PROSE_RESULT, "b/bad.ts": "(", "c/no.ts": RANDOM_KEY },
      { roots: ["a", "b"] },
    );
    const steps = [];
    editor.connection.onProgress(WorkDoneProgress.type, "check", ({ kind }) => steps.push(kind));
    const summary = await editor.execute({ ...CHECK, workDoneToken: "check" });
    assert.deepEqual([summary.files, summary.errors, summary.warnings, summary.isCancelled], [2, 1, 1, false]);
    assert.deepEqual([...new Set(steps)], ["begin", "report", "end"]);
    const uris = editor.sent("textDocument/publishDiagnostics").map(({ uri }) => uri);
    assert.deepEqual(uris, ["a/one.ts", "b/bad.ts", "b/two.ts"].map(editor.uri));
  });

  it("says what it did not check, and counts as the command does", async () => {
    const editor = await editorWith({
      ...COMPONENTS,
      "bad.ts": "const =",
      "binary.js": Buffer.from([0, 255, 0]),
      "old/tool.ts": RANDOM_KEY,
      [CONFIG]: '{ "ignores": ["old"] }',
    });
    const { files, errors, coverage, unread } = await editor.execute(CHECK);
    assert.deepEqual([files, errors, unread.map(({ uri }) => uri)], [3, 3, ["bad.ts", "binary.js"].map(editor.uri)]);
    const { runs } = JSON.parse(surefoot(editor.folder, "check", "--format", "sarif").stdout);
    assert.deepEqual(coverage, runs[0].properties.coverage);
    assert.match((await editor.diagnostics("bad.ts"))[0].message, /^This file was not checked/);
    assert.match(lastMessage(editor), /Not checked: `bad.ts`, `binary.js`\. Covered 3 tools.*1 path in `ignores`/);
  });

  it("gives no all-clear with a broken configuration, a half-typed file, a missing root or an unseen handler", async () => {
    const said = async (files, { roots, prepare } = {}) => {
      const editor = await editorWith({ "a.ts": "export {};", ...files }, { roots });
      await prepare?.(editor);
      await editor.execute(CHECK);
      return `${editor.sent("window/showMessage").at(-1).type} ${lastMessage(editor)}`;
    };
    const prepare = async (editor) => (await editor.open("a.ts")) && editor.type("a.ts", "export", "(");
    assert.match(await said({}), /^3 Surefoot checked 1 file: no findings\. /);
    assert.match(await said({ [CONFIG]: "{" }), /^2 .*Not valid.*`surefoot.config.json`/);
    assert.match(await said({}, { prepare }), /^2 .*Not checked: `a.ts`/);
    assert.match(await said({}, { roots: ["", "gone"] }), /^2 .*Not checked: `gone`/);
    assert.match(await said({ "b.ts": 'import "ai";' }), /^2 .*no tool handler was found/);
  });

  it("starts unasked for an editor that wants it, and tells how it stands", async () => {
    const editor = await editorWith({ "tool.ts": RANDOM_KEY }, { initializationOptions: { checksWorkspace: true } });
    await editor.diagnostics("tool.ts", some);
    const { summary } = await editor.until(() => editor.sent("surefoot/status").find(({ summary }) => summary));
    assert.ok(editor.sent("surefoot/status")[0].progress);
    assert.deepEqual([summary.errors, summary.coverage.tools], [1, 1]);
  });

  it("checks again only the files that a new file concerns", async () => {
    const editor = await editorWith({ "tool.js": KEY_FROM_HELPER["tool.js"], "other.ts": PROSE_RESULT });
    await editor.execute(CHECK);
    assert.deepEqual(editor.published("tool.js"), []);
    writeFiles(editor.folder, KEY_FROM_HELPER);
    editor.changedOnDisk("keys.js", 1);
    await editor.diagnostics("tool.js", some);
    await editor.connection.sendRequest("surefoot/tools", {});
    assert.equal(editor.published("other.ts").length, 1);
  });

  it("can be cancelled, and answers meanwhile", async () => {
    const total = 2000;
    const editor = await editorWith(
      Object.fromEntries(Array.from({ length: total }, (_, at) => [`${at}.ts`, RANDOM_KEY])),
    );
    const cancel = new CancellationTokenSource();
    const checking = editor.connection.sendRequest("workspace/executeCommand", CHECK, cancel.token);
    await editor.diagnostics("0.ts");
    assert.equal((await editor.open("new.ts", PROSE_RESULT)).length, 1);
    cancel.cancel();
    const { files, isCancelled } = await checking;
    assert.ok(isCancelled && files < total, `${files} files were checked`);

    writeFiles(editor.folder, { "0.ts": "" });
    editor.changedOnDisk("0.ts");
    await editor.diagnostics("0.ts", none);
    assert.deepEqual(editor.published("999.ts"), []);
  });

  it("keeps the findings of closed files up to date afterwards", async () => {
    const editor = await editorWith({ ...KEY_FROM_HELPER, "old/gone.ts": RANDOM_KEY });
    await editor.execute(CHECK);
    await editor.open("tool.js");
    editor.close("tool.js");
    await editor.diagnostics("tool.js", some);
    await editor.open("keys.js", "export const newKey = () => globalThis.intent;");
    await editor.diagnostics("tool.js", none);

    rmSync(join(editor.folder, "old"), { recursive: true });
    editor.changedOnDisk("old", 3);
    await editor.diagnostics("old/gone.ts", none);
    writeFiles(editor.folder, { "new.ts": RANDOM_KEY });
    editor.changedOnDisk("new.ts", 1);
    await editor.diagnostics("new.ts", some);
  });

  it("follows roots that are added and removed", async () => {
    const editor = await editorWith({ "a/one.ts": RANDOM_KEY, "b/two.ts": RANDOM_KEY }, { roots: ["a"] });
    await editor.execute(CHECK);
    const [added, removed] = ["b", "a"].map((name) => [{ uri: editor.uri(name), name }]);
    editor.notify("workspace/didChangeWorkspaceFolders", { event: { added, removed } });
    await editor.diagnostics("a/one.ts", none);
    await editor.diagnostics("b/two.ts", some);
  });
});

describe("settings and configuration in the editor", () => {
  afterEach(stopServers);

  it("are each root's own", async () => {
    const config = JSON.stringify({ rules: { "require-structured-result": "off" } });
    const settings = { a: { preset: "strict" }, b: { preset: "nonsense", codeLens: false } };
    const editor = await editorWith({ [`c/${CONFIG}`]: config }, { roots: ["a", "b", "c"], settings });
    const levels = [];
    for (const root of "abc") levels.push((await editor.open(`${root}/tool.ts`, PROSE_RESULT))[0]?.severity);
    assert.deepEqual(levels, [1, 2, undefined]);
    assert.deepEqual([(await editor.lenses("a/tool.ts")).length, (await editor.lenses("b/tool.ts")).length], [1, 0]);

    editor.settings = {};
    editor.notify("workspace/didChangeConfiguration", { settings: null });
    await editor.diagnostics("a/tool.ts", severity(2));
  });

  it("can be pushed by an editor that cannot be asked", async () => {
    const editor = await editorWith({}, { capabilities: {} });
    await editor.open("tool.ts", PROSE_RESULT);
    editor.notify("workspace/didChangeConfiguration", { settings: { surefoot: { preset: "strict" } } });
    await editor.diagnostics("tool.ts", severity(1));
  });

  it("include the baseline, which hides old findings as their lines move", async () => {
    const editor = await editorWith({ "tool.ts": RANDOM_KEY });
    assert.equal((await editor.open("tool.ts")).length, 1);
    surefoot(editor.folder, "baseline");
    editor.changedOnDisk("surefoot.baseline.jsonl");
    await editor.diagnostics("tool.ts", none);
    editor.close("tool.ts");
    const copy = RANDOM_KEY.slice(RANDOM_KEY.indexOf("export")).replace("const refund", "const copy");
    await editor.open("tool.ts", `\n${RANDOM_KEY}${copy}`);
    const found = await editor.diagnostics("tool.ts", some);
    assert.deepEqual(
      found.map(({ range }) => range.start.line),
      [19],
    );
  });

  it("take effect when the file changes, and a bad file is reported on itself until it is mended", async () => {
    const editor = await editorWith({});
    await editor.open("tool.ts", RANDOM_KEY);
    const configure = (config) => {
      writeFiles(editor.folder, { [CONFIG]: JSON.stringify(config) });
      editor.changedOnDisk(CONFIG);
    };
    configure({ rules: { "no-random-idempotency-key": "warn" } });
    await editor.diagnostics("tool.ts", severity(2));
    configure({ rules: { "no-such-rule": "warn" } });
    assert.match((await editor.diagnostics(CONFIG, some))[0].message, /^Unknown rule "no-such-rule"/);
    await editor.diagnostics("tool.ts", severity(1));
    configure({ ignores: ["tool.ts"] });
    await editor.diagnostics(CONFIG, none);
    await editor.diagnostics("tool.ts", none);
  });
});

describe("the inventory in the editor", () => {
  afterEach(stopServers);

  const TOOL =
    'import { tool } from "ai";\nimport { run } from "./run.js";\nconst go = tool({ execute: () => run() });';
  const titles = async (editor) => (await editor.lenses("tool.ts")).map(({ command }) => command.title);

  it("has a lens on each tool", async () => {
    const editor = await editorWith({});
    await editor.open("tool.ts", RANDOM_KEY);
    assert.deepEqual(await titles(editor), ["refunds.create · not keyed · structured"]);
  });

  const findingsByTool = async (files) =>
    (await (await editorWith(files)).connection.sendRequest("surefoot/tools", {})).map(({ name, findings }) => [
      name,
      ...findings.map(({ rule, at }) => `${rule} ${basename(at.uri)}`),
    ]);

  it("gives each tool the findings in the code that it runs, in any file", async () => {
    const pay = SHARED_HELPER["pay.ts"].replace("{ charge }", "{ charge }, { idempotencyKey: crypto.randomUUID() }");
    const files = { ...SHARED_HELPER, "pay.ts": pay, "tool.ts": TOOL, "run.js": "export const run = () => 1;" };
    const faulty = ["undo", "no-random-idempotency-key pay.ts"];
    assert.deepEqual(await findingsByTool(files), [faulty, faulty, ["go"]]);
  });

  it("gives a finding in one branch of a dispatcher to that branch's tool", async () => {
    const text = `import { CallToolRequestSchema } from "@modelcontextprotocol/sdk/types.js";
      import Stripe from "stripe";
      const stripe = new Stripe("k");
      server.setRequestHandler(CallToolRequestSchema, async ({ params: { name, arguments: input } }) => {
        switch (name) {
          case "look": return stripe.charges.retrieve(input.id);
          case "refund": return stripe.refunds.create({ charge: input.id });
        }
      });`;
    assert.deepEqual(await findingsByTool({ "mcp.ts": text }), [
      ["look"],
      ["refund", "require-idempotency-key mcp.ts"],
    ]);
  });

  it("follows an edit to a helper, in the lenses and in the list", async () => {
    const editor = await editorWith({ "tool.ts": TOOL, "run.js": "export const run = () => 1;" });
    const untraced = async () =>
      (await editor.connection.sendRequest("surefoot/tools", {})).map((one) => one.untraced.length);
    await editor.open("tool.ts");
    assert.deepEqual([await titles(editor), await untraced()], [["read-only"], [0]]);
    const refreshes = editor.sent("workspace/codeLens/refresh").length;
    await editor.open("run.js", "export const run = async () => await bank.wire();");
    await editor.until(() => editor.sent("workspace/codeLens/refresh").length > refreshes);
    await editor.until(() => editor.sent("surefoot/toolsChanged").length > 0);
    assert.deepEqual(await titles(editor), ["not traced: bank.wire · unknown if keyed, versioned or structured"]);
    assert.deepEqual(await untraced(), [1]);
  });
});

describe("surefoot lsp", () => {
  afterEach(stopServers);

  it("needs --stdio", () => {
    const { status, stderr } = surefoot(".", "lsp");
    assert.deepEqual([status, /--stdio/.test(stderr)], [2, true]);
  });

  it("ends cleanly when told to, and also when its editor is gone", async () => {
    const [polite, orphan] = [await editorWith({}), await editorWith({})];
    const exits = [polite, orphan].map(({ child }) => once(child, "exit"));
    await polite.connection.sendRequest("shutdown");
    polite.notify("exit");
    await orphan.open("tool.ts", "");
    await orphan.lenses("tool.ts");
    orphan.child.stdin.end();
    assert.deepEqual(
      (await Promise.all(exits)).map(([code]) => code),
      [0, 1],
    );
  });
});
