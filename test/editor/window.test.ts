import assert from "node:assert/strict";
import { existsSync, mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { checkout, RANDOM_KEY, read } from "../cli/command.ts";
import { folderWith } from "../project/folder.ts";
import { LARGE_FIX } from "../server/sources.ts";
import { eventually } from "./eventually.ts";
import { codeServer, startHost } from "./host.ts";
import { applyQuickFix, code, hover, notification, openFile, problem, runCommand } from "./window.ts";
import { showProblems, showTools, statusItem } from "./window.ts";

const DERIVE = "Derive the key from the intent";
const RANDOM = "a new idempotency key";

(codeServer ? describe : describe.skip)("the window, with the packed extension (needs code-server)", function () {
  // VS Code may close a menu between the look at it and the key press. A fault of ours fails both tries.
  this.retries(1);
  let host, page;

  afterEach(async function () {
    if (this.currentTest.state === "failed") {
      mkdirSync(join(checkout, "dist"), { recursive: true });
      await page?.screenshot({
        path: join(checkout, "dist", `failed-${this.currentTest.title.replace(/\W+/g, "-")}.png`),
      });
    }
    await page?.context().close();
  });

  describe("in a trusted folder", () => {
    before(async () => (host = await startHost()));
    after(() => host?.stop());

    it("shows a random key in Problems, repairs it from the menu, and installs the runtime", async () => {
      const folder = folderWith({ "refund.ts": RANDOM_KEY });
      page = await host.open({ folder });
      await openFile(page, "refund.ts");
      await showProblems(page);
      await problem(page, RANDOM).waitFor();
      await statusItem(page).getByText("Surefoot: 1").waitFor();

      await applyQuickFix(page, "randomUUID", DERIVE);
      await problem(page, RANDOM).waitFor({ state: "detached" });
      await code(page, "intentKey").waitFor();
      assert.deepEqual([readdirSync(folder), read(folder, "refund.ts")], [["refund.ts"], RANDOM_KEY]);

      await notification(page, "not installed").getByRole("button", { name: "Install" }).click();
      await eventually(() => existsSync(join(folder, "package-lock.json")));
      assert.match(JSON.parse(read(folder, "package.json")).dependencies["surefoot-runtime"], /^file:\.surefoot\//);
      assert.ok(existsSync(join(folder, "node_modules/surefoot-runtime/package.json")));
    });

    it("shows a large fix before it makes it, and checks the workspace from the status bar", async () => {
      page = await host.open({ folder: folderWith({ "review.ts": LARGE_FIX, "refund.ts": RANDOM_KEY }) });
      await openFile(page, "review.ts");
      await statusItem(page).getByText("Surefoot: 1").click();
      await notification(page, "checked 2 files: 2 errors").waitFor();
      await problem(page, RANDOM).waitFor();

      const diff = page.locator(".monaco-diff-editor");
      const choose = async (choice) => {
        await applyQuickFix(page, "/refunds", "Check what was read");
        await diff.getByText("observe").first().waitFor();
        await page.locator(".quick-input-list .monaco-list-row", { hasText: choice }).click();
        await diff.waitFor({ state: "hidden" });
      };
      await choose("Leave the file");
      await choose("Apply the fix");
      await problem(page, "may have changed").waitFor({ state: "detached" });
      await statusItem(page).getByText("Surefoot: 1").waitFor();
    });

    it("lists the tools in a tree, and behind each lens", async () => {
      page = await host.open({ folder: folderWith({ "refund.ts": RANDOM_KEY }) });
      const rows = await showTools(page);
      await rows.filter({ hasText: "not keyed" }).click();
      await page.locator(".codelens-decoration a", { hasText: "refunds.create" }).click();
      await page.locator(".quick-input-list .monaco-list-row", { hasText: "a repeat acts again" }).waitFor();
    });
  });

  describe("in Restricted Mode", () => {
    before(async () => (host = await startHost({ asksForTrust: true })));
    after(() => host?.stop());

    it("finds, explains and repairs, and runs nothing from the workspace", async () => {
      const trap = 'require("node:fs").writeFileSync(__filename + ".ran", "");';
      const traps = [
        "eslint.config.js",
        "node_modules/eslint-plugin-surefoot/index.js",
        "node_modules/oxc-parser/index.js",
      ];
      const folder = folderWith({ "refund.ts": RANDOM_KEY, ...Object.fromEntries(traps.map((name) => [name, trap])) });
      page = await host.open({ folder });
      await page.locator(".statusbar").getByText("Restricted Mode").waitFor();
      await openFile(page, "refund.ts");
      await hover(page, "randomUUID", "What goes wrong here");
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
  });
});
