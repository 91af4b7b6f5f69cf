// Times an edit to its diagnostics in the extension's server, beside a warm ESLint with no rules on the same text.
import { execFileSync, spawn } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import parser from "@typescript-eslint/parser";
import { Linter } from "eslint";
import { createProtocolConnection } from "vscode-languageserver/node";
import { buildExtension } from "../extension/build.mjs";
import { SERVER_FLAGS } from "../extension/src/server-flags.ts";
import { dist } from "../scripts/bundle.mjs";
import { toolFile } from "./editor-file.mjs";

const [LINES, EDITS, EDITS_PER_ROUND, ESLINT_RUNS_PER_ROUND] = [1000, 1000, 100, 10];

await import("../scripts/build.mjs");
const scratch = mkdtempSync(join(tmpdir(), "surefoot-bench-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));
await buildExtension(join(scratch, "extension"));

const { text, faults } = toolFile(LINES);
const uri = pathToFileURL(join(scratch, "tools.ts")).href;
const lines = text.split("\n");
const editable = lines.flatMap((line, at) => (line.includes("description: ") ? at : []));
const sorted = (times) => times.toSorted((a, b) => a - b);
const median = (times) => sorted(times)[times.length >> 1];

const linter = new Linter();
function timeEslint() {
  const started = performance.now();
  const messages = linter.verify(text, [{ files: ["**/*.ts"], languageOptions: { parser } }], "tools.ts");
  if (messages.length > 0) throw new Error(messages[0].message);
  return performance.now() - started;
}

async function startServer(...args) {
  const child = spawn(process.execPath, [...args, "--stdio"], { stdio: ["pipe", "pipe", "inherit"] });
  const connection = createProtocolConnection(child.stdout, child.stdin);
  let onDiagnostics;
  connection.onNotification("textDocument/publishDiagnostics", (params) => onDiagnostics(params));
  connection.listen();
  await connection.sendRequest("initialize", { processId: process.pid, rootUri: null, capabilities: {} });
  await connection.sendNotification("initialized", {});

  let version = 0;
  async function timed(method, textDocument, rest) {
    const started = performance.now();
    const published = new Promise(
      (resolve) => (onDiagnostics = (params) => params.version === version && resolve(params)),
    );
    await connection.sendNotification(method, { textDocument: { uri, version: ++version, ...textDocument }, ...rest });
    const { diagnostics } = await published;
    if (diagnostics.length !== faults) throw new Error(`${diagnostics.length} findings, and the file has ${faults}`);
    return performance.now() - started;
  }
  await timed("textDocument/didOpen", { languageId: "typescript", text });
  return {
    /** Types one letter into a description. No two texts are the same. */
    edit() {
      const line = editable[version % editable.length];
      const at = { line, character: lines[line].indexOf('description: "') + 'description: "'.length };
      return timed("textDocument/didChange", {}, { contentChanges: [{ range: { start: at, end: at }, text: "a" }] });
    },
    megabytes: () => Math.round(execFileSync("ps", ["-o", "rss=", "-p", String(child.pid)]).toString() / 1024),
    stop: () => child.kill(),
  };
}

for (let run = 0; run < 50; run++) timeEslint();
console.log(
  `${lines.length} lines, ${editable.length} tools, ${faults} findings; ${EDITS} edits; Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model}`,
);
const builds = {
  extension: [...SERVER_FLAGS, join(scratch, "extension/dist/server.cjs")],
  command: [join(dist, "cli.js"), "lsp"],
};
for (const [name, args] of Object.entries(builds)) {
  const server = await startServer(...args);
  const [ours, theirs, memory] = [[], [], []];
  // In turns, so that both meet the same load.
  while (ours.length < EDITS) {
    for (let edit = 0; edit < EDITS_PER_ROUND; edit++) ours.push(await server.edit());
    memory.push(server.megabytes());
    for (let run = 0; run < ESLINT_RUNS_PER_ROUND; run++) theirs.push(timeEslint());
  }
  server.stop();
  console.log(`
The ${name}'s server
  edit to diagnostics  ${median(ours).toFixed(1)} ms (95% within ${sorted(ours)[EDITS * 0.95].toFixed(1)} ms)
  ESLint, no rules     ${median(theirs).toFixed(1)} ms
  ratio                ${(median(ours) / median(theirs)).toFixed(2)}
  resident MB, every ${EDITS_PER_ROUND} edits: ${memory.join(" ")}`);
}
