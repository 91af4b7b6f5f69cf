import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createProtocolConnection } from "vscode-languageserver/node";
import { TextDocument } from "vscode-languageserver-textdocument";
import { URI } from "vscode-uri";
import { buildExtension } from "../../extension/build.mjs";
import { checkout } from "../cli/command.ts";
import { folderWith, type Files } from "../project/folder.ts";

let extension;

/** The arguments that start each build of the server: the command's is native, the extension's is portable. */
export const SERVERS = {
  command: async () => [join(checkout, "dist/cli.js"), "lsp", "--stdio"],
  async extension() {
    const folder = folderWith();
    return (extension ??= buildExtension(folder).then(() => [join(folder, "dist/server.cjs"), "--stdio"]));
  },
};

const CAPABILITIES = {
  workspace: {
    configuration: true,
    workspaceFolders: true,
    codeLens: { refreshSupport: true },
    workspaceEdit: { documentChanges: true, changeAnnotationSupport: {} },
  },
};

const running = [];

export function stopServers() {
  for (const child of running.splice(0)) child.kill();
}

/** A small editor, with these files in its folder. */
export async function editorWith(files: Files, options = {}) {
  const { server = SERVERS.command, capabilities = CAPABILITIES, folder = folderWith(files), roots = [""] } = options;
  const child = spawn(process.execPath, await server(), { stdio: ["pipe", "pipe", "inherit"] });
  running.push(child);
  const connection = createProtocolConnection(child.stdout, child.stdin);
  const events = new EventEmitter();
  const documents = new Map();
  const uri = (name) => (name.startsWith("untitled:") ? name : URI.file(join(folder, name)).toString());
  const textDocument = (name) => ({ uri: uri(name) });

  const editor = {
    folder,
    uri,
    child,
    connection,
    /** Everything that the server has sent, as `{ method, params }`. */
    received: [],
    /** By the name of a root folder. */
    settings: options.settings ?? {},
    /** Picks the answer to a question. */
    answer: () => null,
    sent: (method) => editor.received.filter((message) => message.method === method).map(({ params }) => params),
    published: (name) => editor.sent("textDocument/publishDiagnostics").filter((params) => params.uri === uri(name)),
    text: (name) => documents.get(uri(name)).getText(),

    /** Waits until a test of what has been received holds, and gives its value. */
    async until(test) {
      const signal = AbortSignal.timeout(30_000);
      while (!test()) await once(events, "message", { signal }).catch(() => assert.fail(`Never came true: ${test}`));
      return test();
    },
    /** Of the present version, once they pass a test. */
    diagnostics: (name, test = () => true) =>
      editor.until(() => {
        const last = editor.published(name).at(-1);
        return last && last.version === documents.get(uri(name))?.version && test(last.diagnostics) && last.diagnostics;
      }),
    open(name, text = readFileSync(join(folder, name), "utf8"), languageId = "typescript") {
      documents.set(uri(name), TextDocument.create(uri(name), languageId, 1, text));
      editor.notify("textDocument/didOpen", { textDocument: { uri: uri(name), languageId, version: 1, text } });
      return editor.diagnostics(name);
    },
    close(name) {
      documents.delete(uri(name));
      editor.notify("textDocument/didClose", { textDocument: textDocument(name) });
    },
    /** Types `text` over the first `old`, or over everything. */
    type(name, old, text) {
      change(uri(name), [old === undefined ? { text } : { range: editor.rangeOf(name, old), text }]);
      return editor.diagnostics(name);
    },
    rangeOf(name, text) {
      const document = documents.get(uri(name));
      const at = document.getText().indexOf(text);
      assert.ok(at >= 0, `${text} is not in ${name}`);
      return { start: document.positionAt(at), end: document.positionAt(at + text.length) };
    },
    textAt: (name, range) => documents.get(uri(name)).getText(range),
    /** As an editor does: not to another version. */
    apply({ documentChanges }) {
      if (documentChanges.some(({ textDocument }) => documents.get(textDocument.uri).version !== textDocument.version))
        return false;
      for (const { textDocument, edits } of documentChanges)
        change(textDocument.uri, edits.map(({ range, newText }) => ({ range, text: newText })).reverse());
      return true;
    },
    notify: (method, params) => void connection.sendNotification(method, params),
    changedOnDisk: (name, type = 2) =>
      editor.notify("workspace/didChangeWatchedFiles", { changes: [{ uri: uri(name), type }] }),
    actions: (name, range, context = {}) =>
      connection.sendRequest("textDocument/codeAction", {
        textDocument: textDocument(name),
        range,
        context: { diagnostics: [], ...context },
      }),
    async hover(name, text, more = {}) {
      const params = { textDocument: textDocument(name), position: editor.rangeOf(name, text).start, ...more };
      return (await connection.sendRequest("textDocument/hover", params))?.contents.value;
    },
    lenses: (name) => connection.sendRequest("textDocument/codeLens", { textDocument: textDocument(name) }),
    execute: (command) => connection.sendRequest("workspace/executeCommand", command),
  };

  function change(uri, contentChanges) {
    const version = documents.get(uri).version + 1;
    TextDocument.update(documents.get(uri), contentChanges, version);
    editor.notify("textDocument/didChange", { textDocument: { uri, version }, contentChanges });
  }

  function receive(method, params) {
    editor.received.push({ method, params });
    events.emit("message");
    if (method === "workspace/applyEdit") return { applied: editor.apply(params.edit) };
    if (method === "window/showMessageRequest") return params.actions?.length ? editor.answer(params) : null;
    if (method !== "workspace/configuration") return null;
    return params.items.map(
      ({ scopeUri }) => Object.entries(editor.settings).find(([root]) => uri(root) === scopeUri)?.[1] ?? null,
    );
  }

  connection.onRequest(receive);
  connection.onNotification((method, params) => void receive(method, params));
  connection.listen();
  await connection.sendRequest("initialize", {
    processId: process.pid,
    rootUri: null,
    workspaceFolders: roots.map((root) => ({ uri: uri(root), name: root })),
    capabilities,
    initializationOptions: options.initializationOptions,
  });
  editor.notify("initialized", {});
  return editor;
}

export const codes = (diagnostics) => diagnostics.map(({ code }) => code);
export const none = (diagnostics) => diagnostics.length === 0;
export const some = (diagnostics) => diagnostics.length > 0;
