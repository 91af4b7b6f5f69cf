// Runs suite/ inside VS Code's extension host, and reports each of its tests here.
import assert from "node:assert/strict";
import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { runTests, runVSCodeCommand } from "@vscode/test-electron";
import { build } from "esbuild";
import { checkout } from "../cli/command.ts";
import { folderWith } from "../project/folder.ts";
import { eventually } from "./eventually.ts";
import { codeServer, QUIET, startHost, vsix } from "./host.ts";

const SUITE_LIMIT_MS = 10 * 60_000;

const project = folderWith({
  "first/.keep": "",
  "second/.vscode/settings.json": JSON.stringify({ "surefoot.preset": "strict" }),
  "both.code-workspace": JSON.stringify({ folders: [{ path: "first" }, { path: "second" }] }),
});
const workspace = join(project, "both.code-workspace");

// VS Code runs a suite only for an extension under development. This one is empty, so the packed one is tested.
const carrier = folderWith({
  "package.json": JSON.stringify({ name: "suite", publisher: "test", version: "0.0.0", engines: { vscode: "*" } }),
});
const paths = { extensionDevelopmentPath: carrier, extensionTestsPath: join(carrier, "suite.cjs") };
const resultsFile = join(carrier, "results.json");

async function runInCodeServer() {
  const host = await startHost();
  try {
    await host.open({ workspace }, paths);
    await eventually(() => existsSync(resultsFile), SUITE_LIMIT_MS);
  } finally {
    await host.stop();
  }
}

async function runOnDesktop() {
  const home = folderWith({ "data/User/settings.json": JSON.stringify(QUIET) });
  const own = [`--user-data-dir=${join(home, "data")}`, `--extensions-dir=${join(home, "extensions")}`];
  const cachePath = join(checkout, "node_modules/.cache/vscode");
  await runVSCodeCommand([...own, "--install-extension", await vsix()], { cachePath });
  await runTests({ ...paths, cachePath, launchArgs: [workspace, ...own] });
}

symlinkSync(join(checkout, "node_modules"), join(carrier, "node_modules"), "junction");
await build({
  entryPoints: [join(checkout, "test/editor/suite/index.ts")],
  outfile: paths.extensionTestsPath,
  bundle: true,
  platform: "node",
  packages: "external",
  define: { "import.meta.url": JSON.stringify(new URL("../cli/command.ts", import.meta.url).href) },
});
await (codeServer ? runInCodeServer() : runOnDesktop());

describe("the packed extension, through VS Code's API", () => {
  for (const { title, failure } of JSON.parse(readFileSync(resultsFile, "utf8"))) {
    it(title, () => assert.ok(!failure, failure));
  }
});
