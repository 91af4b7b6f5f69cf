import assert from "node:assert/strict";
import { NO_STORE, PROSE_RESULT, RANDOM_KEY, SAFE_KEY, SHARED_HELPER, WITH_RUNTIME } from "../cli/command.ts";
import { codes, editorWith, stopServers } from "./client.ts";
import { LARGE_FIX } from "./sources.ts";

const KEY = "no-random-idempotency-key";

async function actionsOn(text, { name = "tool.ts", files = {}, ...options } = {}) {
  const editor = await editorWith(files, options);
  const [found] = await editor.open(name, text);
  const actions = await editor.actions(name, found.range);
  return { editor, found, actions, named: (title) => actions.find((action) => title.test(action.title)) };
}

const messages = (editor) =>
  editor.received.flatMap(({ method, params }) => (method.startsWith("window/showMessage") ? params.message : []));

describe("quick fixes", () => {
  afterEach(stopServers);

  it("say what they do, with the preferred one first and marked", async () => {
    const { actions, found } = await actionsOn(RANDOM_KEY);
    assert.deepEqual(
      actions.map(({ title, kind, isPreferred }) => [title, kind, isPreferred]),
      [
        ["Derive the key from the intent", "quickfix", true],
        ["Fix all Surefoot findings in this file", "quickfix", undefined],
        [`Disable ${KEY} for this line`, "quickfix", undefined],
      ],
    );
    assert.deepEqual(actions[0].diagnostics, [found]);
  });

  it("are one edit, for one version of the document", async () => {
    const { editor, actions } = await actionsOn(RANDOM_KEY);
    assert.deepEqual(
      actions[0].edit.documentChanges.map(({ textDocument }) => textDocument),
      [{ uri: editor.uri("tool.ts"), version: 1 }],
    );
    const typed = editor.type("tool.ts", "import", "\n\nimport");
    const [fresh] = await editor.actions("tool.ts", editor.rangeOf("tool.ts", "crypto.randomUUID()"));
    await typed;
    assert.equal(editor.apply(fresh.edit), true);
    assert.deepEqual(await editor.diagnostics("tool.ts"), []);
  });

  it("edit a helper's file in the same step, at its version if it is open", async () => {
    const { editor, found, actions } = await actionsOn(undefined, { name: "a.ts", files: SHARED_HELPER });
    const versions = ({ edit }) => edit.documentChanges.map(({ textDocument: { uri, version } }) => [uri, version]);
    assert.deepEqual(versions(actions[0]), [
      [editor.uri("pay.ts"), null],
      [editor.uri("a.ts"), 1],
    ]);
    await editor.open("pay.ts");
    await editor.type("pay.ts", "import", "// Unsaved.\nimport");
    await editor.diagnostics("a.ts");
    const [action] = await editor.actions("a.ts", found.range);
    assert.deepEqual(versions(action), [
      [editor.uri("pay.ts"), 2],
      [editor.uri("a.ts"), 1],
    ]);
    assert.equal(editor.apply(action.edit), true);
    assert.match(editor.textAt("pay.ts"), /^\/\/ Unsaved[^]*\{ charge \}, \{ idempotencyKey \}\);/);
    assert.deepEqual(await editor.diagnostics("a.ts"), []);
  });

  it("say why there is none, in a disabled action and in the hover", async () => {
    const capabilities = { textDocument: { codeAction: { disabledSupport: true } } };
    const { editor, actions } = await actionsOn(NO_STORE, { capabilities });
    assert.match(actions[0].disabled.reason, /`configure/);
    assert.match(await editor.hover("tool.ts", "guardEffect({"), /No fix:.*configure/);
    assert.equal((await actionsOn(NO_STORE)).actions.length, 1);
  });

  it("ask for a preview when they are large, and only then", async () => {
    const { edit } = (await actionsOn(LARGE_FIX)).actions[0];
    assert.ok(edit.documentChanges[0].edits.every((one) => edit.changeAnnotations[one.annotationId].needsConfirmation));
    assert.equal((await actionsOn(RANDOM_KEY)).actions[0].edit.changeAnnotations, undefined);
    assert.equal((await actionsOn(LARGE_FIX, { capabilities: {} })).actions[0].edit.changeAnnotations, undefined);
  });

  it("are not given to an editor that is saving", async () => {
    const { editor, found } = await actionsOn(PROSE_RESULT);
    for (const kind of ["source", "source.fixAll", "source.fixAll.surefoot", "quickfix"])
      assert.deepEqual(await editor.actions("tool.ts", found.range, { only: [kind], triggerKind: 2 }), []);
    assert.equal((await editor.actions("tool.ts", found.range, { only: ["quickfix"], triggerKind: 1 })).length, 3);
  });

  it("tell of an unsafe fix, and of a runtime that is missing", async () => {
    const { editor, actions } = await actionsOn(RANDOM_KEY);
    await editor.execute(actions[0].command);
    assert.match(messages(editor)[0], /withIntentScope/);
    assert.match(messages(editor)[1], /not installed. Run `surefoot init`/);
  });

  it("leave the offer of the runtime to the extension, unless it is there", async () => {
    const initializationOptions = { isSurefootExtension: true };
    for (const [files, offers] of [
      [{}, 1],
      [{ "node_modules/surefoot-runtime/package.json": "{}" }, 0],
    ]) {
      const { editor, actions } = await actionsOn(RANDOM_KEY, { files, initializationOptions });
      await editor.execute(actions[0].command);
      assert.equal(editor.sent("surefoot/runtimeMissing").length, offers);
    }
  });
});

describe("an import of the runtime", () => {
  afterEach(stopServers);

  const initializationOptions = { isSurefootExtension: true };
  async function offered(text, files = {}) {
    const editor = await editorWith(files, { initializationOptions });
    await editor.open("a.ts", text);
    const actions = await editor.actions("a.ts", editor.rangeOf("a.ts", "runtime"));
    return actions.map(({ command }) => [command.command, command.arguments[0] === editor.uri("a.ts")]);
  }
  const IMPORT = 'import {\n  intentKey,\n} from "surefoot-runtime";';

  it("has a quick fix that installs it, however it is written, and in a file that does not parse", async () => {
    for (const text of [IMPORT, `${IMPORT} (`, "require('surefoot-runtime/ai');", 'await import("surefoot-runtime");'])
      assert.deepEqual(await offered(text), [["surefoot.installRuntime", true]], text);
  });

  it("has none where it resolves, and nor has another package", async () => {
    assert.deepEqual(await offered(IMPORT, { "node_modules/surefoot-runtime/package.json": "{}" }), []);
    assert.deepEqual(await offered(IMPORT, { ...WITH_RUNTIME, ".pnp.cjs": "" }), []);
    assert.deepEqual(await offered('import "surefoot-runtime-extras";'), []);
  });
});

describe("fix all in this file", () => {
  afterEach(stopServers);

  const BOTH_GRADES = SAFE_KEY + PROSE_RESULT;

  async function fixAll(text, answer) {
    const { editor, named } = await actionsOn(text, { files: WITH_RUNTIME });
    editor.answer = (question) => answer(question, editor) ?? null;
    await editor.execute(named(/Fix all/).command);
    return editor;
  }
  const choose = (title) => (question) => question.actions.find((action) => action.title === title);

  it("applies safe fixes without asking", async () => {
    const editor = await fixAll(SAFE_KEY, () => assert.fail("It asked"));
    assert.deepEqual(await editor.diagnostics("tool.ts"), []);
  });

  it("applies unsafe fixes too after a yes, in one edit", async () => {
    const editor = await fixAll(BOTH_GRADES, choose("Apply All"));
    assert.deepEqual(await editor.diagnostics("tool.ts"), []);
    assert.equal(editor.sent("workspace/applyEdit").length, 1);
    assert.equal(editor.text("tool.ts").match(/surefoot-runtime/g).length, 1);
  });

  it("applies only the safe ones if that is the answer", async () => {
    const editor = await fixAll(BOTH_GRADES, choose("Apply Only the Safe Fixes"));
    assert.deepEqual(codes(await editor.diagnostics("tool.ts")), ["require-structured-result"]);
  });

  it("names each fix in its question, and what the unsafe one could change", async () => {
    const editor = await fixAll(BOTH_GRADES, () => null);
    const found = await editor.diagnostics("tool.ts");
    const [[safe], [unsafe]] = await Promise.all(found.map(({ range }) => editor.actions("tool.ts", range)));
    assert.deepEqual(messages(editor)[0].split("\n"), [
      "Apply 2 fixes? 1 of them could change what works now.",
      "Safe:",
      `• ${safe.title}.`,
      "",
      "Unsafe:",
      `• ${unsafe.title}. ${unsafe.command.arguments[0].unsafe}`,
    ]);
  });

  it("holds back a fix that would leave the program without a scope, and names it", async () => {
    const editor = await fixAll(RANDOM_KEY + SAFE_KEY, () => assert.fail("It asked"));
    assert.deepEqual(codes(await editor.diagnostics("tool.ts")), [KEY]);
    assert.match(messages(editor)[0], /^Held back.*: Derive the key from the intent\. Run `surefoot init`/);
    const alone = await fixAll(RANDOM_KEY, () => assert.fail("It asked"));
    assert.deepEqual([alone.text("tool.ts"), messages(alone)], [RANDOM_KEY, messages(editor).slice(0, 1)]);
  });

  it("applies none when the question is dismissed", async () => {
    assert.equal((await fixAll(BOTH_GRADES, () => null)).text("tool.ts"), BOTH_GRADES);
  });

  it("sends no edit when the text changes while it asks", async () => {
    const editor = await fixAll(BOTH_GRADES, async (question, editor) => {
      await editor.type("tool.ts", "import", "\nimport");
      return choose("Apply All")(question);
    });
    assert.deepEqual(editor.sent("workspace/applyEdit"), []);
    assert.match(messages(editor).at(-1), /has changed/);
  });

  it("sends no edit for an action that was offered for an earlier text", async () => {
    const { editor, named } = await actionsOn(PROSE_RESULT);
    await editor.type("tool.ts", "import", "\nimport");
    await editor.execute(named(/Fix all/).command);
    assert.deepEqual(editor.sent("workspace/applyEdit"), []);
  });

  it("says why it cannot, in half-typed code or with no document", async () => {
    const { editor } = await actionsOn(PROSE_RESULT);
    await editor.type("tool.ts", "import", "( import");
    await editor.execute({ command: "surefoot.lsp.fixAll", arguments: [{ uri: editor.uri("tool.ts") }] });
    assert.match(messages(editor).at(-1), /syntax error/);
    await assert.rejects(editor.execute({ command: "surefoot.lsp.fixAll" }), /open document/);
  });
});

describe("disable for this line", () => {
  afterEach(stopServers);

  const above = (comment) => RANDOM_KEY.replace("// The customer's money.", comment);
  const before = (code) => RANDOM_KEY.replace("const made", `${code} const made`);
  const inline = `/* eslint-disable-line surefoot/${KEY} */ `;
  const cases = {
    "adds a line with the file's indentation and line end": [
      RANDOM_KEY.replaceAll("  ", "\t").replaceAll("\n", "\r\n"),
      `\r\n\t\t// eslint-disable-next-line surefoot/${KEY}\r\n\t\tconst made`,
    ],
    "joins a directive that is there": [
      above("// eslint-disable-next-line no-console -- on purpose"),
      `// eslint-disable-next-line no-console, surefoot/${KEY} -- on purpose\n`,
    ],
    "does not part another tool's directive from its line": [above("// oxlint-disable-next-line eqeqeq"), inline],
    "does not write into a template": [before("const note = `a\nb`;"), inline],
    "does not write into JSX text": [before("const note = <p>a\n</p>;"), inline],
    "does not write into a comment": [before("/* a\nb */"), inline],
  };
  for (const [behaviour, [text, expected]] of Object.entries(cases)) {
    it(behaviour, async () => {
      const { editor, named } = await actionsOn(text, { name: "tool.tsx" });
      editor.apply(named(/^Disable/).edit);
      assert.deepEqual(await editor.diagnostics("tool.tsx"), []);
      assert.ok(editor.text("tool.tsx").includes(expected), editor.text("tool.tsx"));
    });
  }
});
