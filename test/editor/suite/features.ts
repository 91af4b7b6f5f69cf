import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import {
  commands,
  Diagnostic,
  extensions,
  languages,
  Position,
  Range,
  Uri,
  window,
  workspace,
  WorkspaceEdit,
} from "vscode";
import { KEY_FROM_HELPER, PROSE_RESULT, RANDOM_KEY, SHARED_HELPER, SPLIT_TEXT } from "../../cli/command.ts";
import { writeFiles } from "../../project/folder.ts";
import { eventually } from "../eventually.ts";

const [first, second] = workspace.workspaceFolders.map(({ uri }) => uri.fsPath);
const ours = (uri) => languages.getDiagnostics(uri).filter(({ source }) => source === "surefoot");
const findings = (uri, count) => eventually(() => ours(uri).length === count && ours(uri));

async function open(name, text, folder = first) {
  writeFiles(folder, { [name]: text });
  return (await window.showTextDocument(Uri.file(join(folder, name)), { preview: false })).document;
}

function rangeOf(document, text) {
  const at = document.getText().indexOf(text);
  return new Range(document.positionAt(at), document.positionAt(at + text.length));
}

async function type(document, old, text) {
  const edit = new WorkspaceEdit();
  edit.replace(document.uri, rangeOf(document, old), text);
  assert.ok(await workspace.applyEdit(edit));
}

async function preferredFix(document) {
  const [{ range }] = await findings(document.uri, 1);
  return eventually(async () => {
    const actions = await commands.executeCommand("vscode.executeCodeActionProvider", document.uri, range, "quickfix");
    return actions.find(({ isPreferred }) => isPreferred);
  });
}

const take = ({ command }) => commands.executeCommand(command.command, ...command.arguments);

describe("Surefoot", () => {
  it("reports unsaved text, in the right place after emoji and with CRLF", async () => {
    const text = RANDOM_KEY.replace("const made", "/* 😀 退款 */ const made").replaceAll("\n", "\r\n");
    const document = await open("typed.ts", text.replace("crypto.randomUUID()", "charge + amount /**/"));
    await type(document, "charge + amount /**/", "crypto.randomUUID()");
    const [{ range, code, relatedInformation }] = await findings(document.uri, 1);
    assert.match(document.getText(range), /^(idempotencyKey: )?crypto\.randomUUID\(\)$/);
    assert.equal(code.value, "no-random-idempotency-key");
    assert.match(readFileSync(code.target.fsPath, "utf8"), /no-random-idempotency-key/);
    assert.equal(document.getText(relatedInformation[0].location.range), "tool");
  });

  it("refreshes an importer when its helper is edited", async () => {
    const helper = await open("keys.js", KEY_FROM_HELPER["keys.js"]);
    const { uri } = await open("tool.js", KEY_FROM_HELPER["tool.js"]);
    await findings(uri, 1);
    await type(helper, "crypto.randomUUID()", "globalThis.intent");
    await findings(uri, 0);
  });

  it("applies a fix as one undo step, and explains the key that it wrote", async () => {
    const document = await open("undone.ts", RANDOM_KEY);
    await take(await preferredFix(document));
    await findings(document.uri, 0);
    const hovers = await commands.executeCommand(
      "vscode.executeHoverProvider",
      document.uri,
      rangeOf(document, "intentKey(").start,
    );
    assert.match(hovers.flatMap(({ contents }) => contents.map(({ value }) => value)).join(), /key covers[^]*`amount`/);
    const fixed = document.getText();
    await commands.executeCommand("undo");
    await eventually(() => document.getText() !== fixed);
    assert.equal(document.getText(), RANDOM_KEY);
  });

  it("never applies a fix to a text that has changed since", async () => {
    const document = await open("outdated.ts", RANDOM_KEY);
    const fix = await preferredFix(document);
    await type(document, "import", "\n\nimport");
    await take(fix);
    assert.equal(document.getText(), `\n\n${RANDOM_KEY}`);
  });

  it("never applies a part of a fix, when a file that is not open has changed since", async () => {
    writeFiles(join(first, "shared"), SHARED_HELPER);
    const document = await open("shared/a.ts", SHARED_HELPER["a.ts"]);
    const fix = await preferredFix(document);
    writeFiles(first, { "shared/pay.ts": `\n${SHARED_HELPER["pay.ts"]}` });
    await take(fix);
    const helper = await workspace.openTextDocument(join(first, "shared/pay.ts"));
    assert.deepEqual([document.isDirty, helper.isDirty], [false, false]);
    await take(await preferredFix(document));
    assert.deepEqual([document.isDirty, helper.isDirty], [true, true]);
  });

  it("fixes nothing on save, and all when asked", async () => {
    const onSave = { "source.fixAll": "always", quickfix: "always" };
    await workspace.getConfiguration("editor").update("codeActionsOnSave", onSave, false);
    const document = await open("saved.ts", SPLIT_TEXT);
    await preferredFix(document);
    await type(document, "import", "\nimport");
    assert.ok(await document.save());
    assert.equal(readFileSync(document.fileName, "utf8"), `\n${SPLIT_TEXT}`);
    await commands.executeCommand("surefoot.fixAll");
    await findings(document.uri, 0);
    assert.match(document.getText(), /setEncoding/);
  });

  it("shows a finding once while ESLint reports it too", async () => {
    const { uri } = await open("twice.ts", RANDOM_KEY);
    const [{ range, message, code }] = await findings(uri, 1);
    const eslint = languages.createDiagnosticCollection("eslint");
    const report = (range, message, rule) =>
      Object.assign(new Diagnostic(range, message), { source: "eslint", code: { value: rule, target: code.target } });
    const elsewhere = new Range(0, 0, 0, 1);
    for (const twin of [
      report(range, "Other words", `surefoot/${code.value}`),
      report(elsewhere, message, `surefoot/${code.value}`),
    ]) {
      eslint.set(uri, [twin]);
      await findings(uri, 0);
      const hovers = await commands.executeCommand("vscode.executeHoverProvider", uri, range.start);
      assert.match(hovers.flatMap(({ contents }) => contents.map(({ value }) => value)).join(), /can be run again/);
      eslint.set(uri, [report(range, message, "no-undef")]);
      await findings(uri, 1);
    }
    eslint.dispose();
  });

  it("checks closed files in every root, each by its own settings", async () => {
    for (const folder of [first, second]) writeFiles(folder, { "closed.ts": PROSE_RESULT });
    await commands.executeCommand("surefoot.checkWorkspace");
    const severityIn = async (folder) => (await findings(Uri.file(join(folder, "closed.ts")), 1))[0].severity;
    assert.deepEqual([await severityIn(first), await severityIn(second)], [1, 0]);
  });

  it("obeys surefoot.config.json as it changes, and completes it from the schema", async () => {
    const { uri } = await open("configured.ts", RANDOM_KEY, second);
    await findings(uri, 1);
    writeFiles(second, { "surefoot.config.json": '{ "rules": { "no-random-idempotency-key": "off" } }' });
    await findings(uri, 0);
    rmSync(join(second, "surefoot.config.json"));
    await findings(uri, 1);

    const config = await open("surefoot.config.json", '{ "rules": {  } }');
    await eventually(async () => {
      const { items } = await commands.executeCommand(
        "vscode.executeCompletionItemProvider",
        config.uri,
        new Position(0, 13),
      );
      return items.some(({ label }) => String(label.label ?? label).includes("no-unversioned-decision"));
    });
  });

  it("starts the server again when it dies, has the findings back, and says why in its output", async () => {
    const output = () =>
      workspace.textDocuments.find(({ uri }) => uri.scheme === "output" && /Surefoot/.test(uri.path))?.getText() ?? "";
    await eventually(async () => {
      const all = await commands.getCommands();
      const show = all.find((id) => /^workbench\.action\.output\.show\..*surefoot\.Surefoot/.test(id));
      return show && commands.executeCommand(show).then(() => true);
    });
    writeFiles(first, { "never-opened.ts": RANDOM_KEY });
    const closed = Uri.file(join(first, "never-opened.ts"));
    await findings(closed, 1);
    const [, pid] = await eventually(() => /runs in process (\d+)/.exec(output()));
    process.kill(Number(pid), "SIGKILL");
    await eventually(() => /exited with/.test(output()) && output().match(/runs in process/g).length === 2);
    await findings(closed, 1);
    await findings((await open("afterwards.ts", RANDOM_KEY)).uri, 1);
  });

  it("carries all that its listing names, and nothing built for one platform", async () => {
    const { packageJSON, extensionPath } = extensions.getExtension("surefoot.surefoot");
    const named = JSON.stringify(packageJSON.contributes).match(/media\/[\w.-]+/g);
    assert.deepEqual(
      [packageJSON.icon, ...named].filter((name) => !existsSync(join(extensionPath, name))),
      [],
    );
    assert.deepEqual(
      readdirSync(extensionPath, { recursive: true }).filter((name) => /\.node$|node_modules/.test(name)),
      [],
    );
  });
});
