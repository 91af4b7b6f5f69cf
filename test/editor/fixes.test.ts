import assert from "node:assert/strict";
import { cpSync, existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { checkout, PROSE_RESULT, RANDOM_KEY, read, SAFE_KEY, WITH_RUNTIME } from "../cli/command.ts";
import { folderWith, writeFiles } from "../project/folder.ts";
import { LARGE_FIX } from "../server/sources.ts";
import { eventually } from "./eventually.ts";
import { describeInWindow } from "./in-window.ts";
import { applyQuickFix, code, hover, notification, openFile, problem, runCommand } from "./window.ts";
import { showProblems, status, typeAfter, unsaved } from "./window.ts";

const DERIVE = "Derive the key from the intent";
const RANDOM = "a new idempotency key";
const IMPORTER = 'import { intentKey } from "surefoot-runtime";\n// Its key.\nexport { intentKey };\n';

const runtimeOf = (folder) => JSON.parse(read(folder, "package.json")).dependencies["surefoot-runtime"];

describeInWindow("fixes in the window", (open) => {
  it("repair a random key from the menu, and install the runtime without saving a file", async () => {
    const folder = folderWith({ "refund.ts": RANDOM_KEY });
    const page = await open(folder);
    await openFile(page, "refund.ts");
    await showProblems(page);
    await problem(page, RANDOM).waitFor();

    await applyQuickFix(page, "randomUUID", DERIVE);
    await problem(page, RANDOM).waitFor({ state: "detached" });
    await code(page, "intentKey").waitFor();
    assert.deepEqual(readdirSync(folder), ["refund.ts"]);
    assert.doesNotMatch(await notification(page, "withIntentScope").textContent(), /`/);

    await notification(page, "imports surefoot-runtime").getByRole("button", { name: "Install" }).click();
    await notification(page, "Installed surefoot-runtime").waitFor();
    assert.match(runtimeOf(folder), /^file:\.surefoot\//);
    assert.ok(existsSync(join(folder, "node_modules/surefoot-runtime/package.json")));
    assert.deepEqual([await unsaved(page), read(folder, "refund.ts")], [["refund.ts"], RANDOM_KEY]);
  });

  it("install the runtime from its import, and leave a package above the folder alone", async () => {
    const outer = '{ "name": "outer", "type": "module" }';
    const above = folderWith({ "package.json": outer, "app/keys.ts": IMPORTER });
    const folder = join(above, "app");
    const page = await open(folder);
    await openFile(page, "keys.ts");
    await typeAfter(page, "Its key", " Unsaved.");
    await applyQuickFix(page, "surefoot-runtime", "Install surefoot-runtime");
    await notification(page, "lies outside this workspace").getByRole("button", { name: "Install" }).click();
    await notification(page, "Installed surefoot-runtime").waitFor();
    assert.match(runtimeOf(folder), /^file:\.surefoot\//);
    assert.equal(JSON.parse(read(folder, "package.json")).type, "module");
    assert.deepEqual([readdirSync(above), read(above, "package.json")], [["app", "package.json"], outer]);
    assert.equal(read(folder, "keys.ts"), IMPORTER);
  });

  it("say why the runtime could not be installed", async () => {
    const page = await open(folderWith({ "package.json": "{", "keys.ts": IMPORTER }));
    await status(page, "0 tools").waitFor();
    await runCommand(page, "Surefoot: Install the Runtime");
    assert.match(await notification(page, "was not installed").textContent(), /package\.json is not valid/);
  });

  it("are shown first when they are large", async () => {
    const page = await open(folderWith({ "review.ts": LARGE_FIX }));
    await openFile(page, "review.ts");
    await status(page, "1 finding").waitFor();
    const diff = page.locator(".monaco-diff-editor");
    const choose = async (choice) => {
      await applyQuickFix(page, "/refunds", "Check what was read");
      await diff.getByText("observe").first().waitFor();
      await page.locator(".quick-input-list .monaco-list-row", { hasText: choice }).click();
      await diff.waitFor({ state: "hidden" });
    };
    await choose("Leave the file");
    assert.deepEqual(await unsaved(page), []);
    await choose("Apply the fix");
    await status(page, "Surefoot: 1 tool").waitFor();
  });

  it("are named in the question of Fix All", async () => {
    const page = await open(folderWith({ ...WITH_RUNTIME, "both.ts": SAFE_KEY + PROSE_RESULT }));
    await openFile(page, "both.ts");
    await status(page, "2 findings").waitFor();
    await runCommand(page, "Surefoot: Fix All in This File");
    const dialog = page.locator(".monaco-dialog-box");
    assert.match(await dialog.innerText(), /Apply 2 fixes\?[^]*Safe:\n• .*key.*\n+Unsafe:\n• Say in data/);
    await dialog.getByRole("button", { name: "Apply Only the Safe Fixes" }).click();
    await status(page, "1 finding").waitFor();
  });

  it("edit several files as one quick fix, which one undo takes back", async () => {
    const folder = folderWith();
    cpSync(join(checkout, "test/agents/apps/support"), folder, { recursive: true });
    // What `surefoot init` leaves, less the installation.
    const manifest = JSON.parse(read(folder, "package.json"));
    manifest.dependencies["surefoot-runtime"] = "file:runtime.tgz";
    writeFiles(folder, {
      "package.json": JSON.stringify(manifest),
      "lib/db/index.ts": `import { configure, postgresStore } from "surefoot-runtime";\n${read(folder, "lib/db/index.ts")}configure({ store: postgresStore(pool) });\n`,
    });
    const page = await open(folder);
    const before = await status(page, "7 tools").textContent();
    await page.locator(".explorer-folders-view").getByText("lib", { exact: true }).click();
    await openFile(page, "tools.ts");
    await applyQuickFix(
      page,
      page.locator(".view-line", { hasText: "await grantCredit" }).getByText("grantCredit"),
      "(edits billing.ts, route.ts)",
    );
    await code(page, "guardStep").waitFor();
    await status(page, `${parseInt(/\d+/.exec(before)) - 1} findings`).waitFor();
    assert.deepEqual(await unsaved(page), ["billing.ts", "route.ts"]);

    await page.keyboard.press("ControlOrMeta+z");
    await status(page, before.trim()).waitFor();
    await eventually(async () => (await unsaved(page)).length === 0);
  });
});

describeInWindow(
  "Restricted Mode",
  (open) => {
    it("finds, explains and repairs, and runs nothing from the workspace", async () => {
      const trap = 'require("node:fs").writeFileSync(__filename + ".ran", "");';
      const traps = [
        "eslint.config.js",
        "node_modules/eslint-plugin-surefoot/index.js",
        "node_modules/oxc-parser/index.js",
      ];
      const folder = folderWith({ "refund.ts": RANDOM_KEY, ...Object.fromEntries(traps.map((name) => [name, trap])) });
      const page = await open(folder);
      await page.locator(".statusbar").getByText("Restricted Mode").waitFor();
      await openFile(page, "refund.ts");
      await hover(page, "randomUUID", "Quick fix:");
      await applyQuickFix(page, "randomUUID", DERIVE);
      await code(page, "intentKey").waitFor();
      await notification(page, "trust this workspace first").waitFor();
      await runCommand(page, "Surefoot: Install the Runtime");
      await notification(page, "The runtime was not installed").waitFor();
      const written = [...traps.map((name) => `${name}.ran`), "package.json"];
      assert.deepEqual(
        written.filter((name) => existsSync(join(folder, name))),
        [],
      );
    });
  },
  { asksForTrust: true },
);
