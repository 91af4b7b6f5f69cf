import assert from "node:assert/strict";
import { RANDOM_KEY } from "../cli/command.ts";
import { folderWith, writeFiles } from "../project/folder.ts";
import { COMPONENTS } from "../server/sources.ts";
import { eventually } from "./eventually.ts";
import { describeInWindow } from "./in-window.ts";
import { applyQuickFix, code, notification, openFile, problem, runCommand } from "./window.ts";
import { showProblems, showTools, status } from "./window.ts";

const RANDOM = "a new idempotency key";
const SOUND = RANDOM_KEY.replace("crypto.randomUUID()", "charge + amount");
const iconOf = async (row) =>
  /codicon-(\S+)/.exec(await row.locator(".codicon:not(.monaco-tl-twistie)").first().getAttribute("class"))[1];

describeInWindow("the workspace in the window", (open) => {
  it("is checked as it opens, and the status bar says what was covered", async () => {
    const folder = folderWith({ "refund.ts": SOUND });
    const page = await open(folder);
    const item = status(page, "Surefoot: 1 tool");
    assert.equal(await iconOf(item), "check");
    await item.hover();
    await page.locator(".monaco-hover", { hasText: "Covered 1 tool and 0 jobs" }).waitFor();

    writeFiles(folder, { "bad.ts": "const =" });
    assert.equal(await iconOf(status(page, "1 file not checked")), "question");
  });

  it("has a check that says what it could not look at", async () => {
    const files = { "refund.ts": SOUND, "bad.ts": "const =", "huge.js": `//${"x".repeat(9 * 2 ** 20)}` };
    const page = await open(folderWith({ ...files, "surefoot.config.json": "{" }));
    await status(page, "settings not valid").click();
    const said = await notification(page, "Surefoot checked 1 file").textContent();
    assert.match(said, /Not checked: ‘bad.ts’, ‘huge.js’\. Not valid.*‘surefoot.config.json’/);
    for (const text of ["This file was not checked", "too large", "not valid JSON"])
      await problem(page, text).waitFor();
  });

  it("keeps to open files if it is told to, and after a check has its findings back from a restart", async () => {
    const settings = JSON.stringify({ "surefoot.checkOnOpen": false });
    const folder = folderWith({ "refund.ts": RANDOM_KEY, ".vscode/settings.json": settings });
    const page = await open(folder);
    await status(page, "Surefoot: open files only").click();
    await problem(page, RANDOM).waitFor();
    await runCommand(page, "Surefoot: Restart the Server");
    await problem(page, RANDOM).waitFor({ state: "detached" });
    await problem(page, RANDOM).waitFor();
    await status(page, "1 finding · 1 tool").waitFor();
  });

  it("shows progress in the Tools view until its first check is done", async () => {
    const others = Array.from({ length: 1000 }, (_, at) => [`lib/${at}.ts`, RANDOM_KEY.replace("tool({", "({")]);
    const page = await open(folderWith({ ...Object.fromEntries(others), "tool.ts": SOUND }));
    const rows = await showTools(page);
    const said = new Set();
    await eventually(async () => {
      said.add((await page.locator(".sidebar .pane-body").allInnerTexts()).join());
      return rows.filter({ hasText: "refund" }).count();
    }, 240_000);
    assert.match([...said].join(), /Checking the workspace: \d+ of 1001 files/);
    assert.doesNotMatch([...said].join(), /No tools|not been checked/);
  });

  it("says in the Tools view that there are none, once it has looked", async () => {
    const page = await open(folderWith({ "a.ts": "export {};" }));
    await showTools(page);
    await page.locator(".sidebar").getByText("No tools were found in 1 file.").waitFor();
  });

  it("gives each tool its state in full, in the tree and behind its lens", async () => {
    // Keyed and structured, but it answers "ok" whatever happens.
    const swallowing = SOUND.replace("const refund", "const quiet")
      .replace("const made", "try { const made")
      .replace("amount };\n", "amount }; } catch {}\n    return { ok: true, amount };\n");
    const page = await open(folderWith({ "quiet.ts": swallowing, "sound.ts": SOUND }));
    const rows = await showTools(page);
    const [faulty, sound] = ["quiet1 finding", "refundno findings"].map((hasText) => rows.filter({ hasText }));
    assert.deepEqual([await iconOf(faulty), await iconOf(sound)], ["error", "pass"]);
    await rows.filter({ hasText: "Keyed" }).waitFor();
    const cutOff = await rows
      .locator(".monaco-icon-label-container")
      .evaluateAll((all) => all.filter((one) => one.scrollWidth > one.clientWidth).map((one) => one.textContent));
    assert.deepEqual(cutOff, []);

    await rows.filter({ hasText: "no-swallowed-failure" }).click();
    await page.locator(".codelens-decoration a", { hasText: "refunds.create" }).click();
    for (const hasText of ["no-swallowed-failure", "a repeat is recognised"])
      await page.locator(".quick-input-list .monaco-list-row", { hasText }).waitFor();
  });

  it("covers the scripts of components, open or not", async () => {
    const page = await open(folderWith(COMPONENTS));
    await status(page, "3 findings · 3 tools").waitFor();
    await showProblems(page);
    let left = 3;
    for (const name of Object.keys(COMPONENTS)) {
      await openFile(page, name);
      await page.locator(".codelens-decoration", { hasText: "not keyed" }).waitFor();
      // Without their languages' extensions a line is one token, so the keyboard finds the place.
      await page.keyboard.press("F8");
      await applyQuickFix(page, undefined, "Derive the key");
      await code(page, "intentKey").waitFor();
      left--;
      await eventually(async () => (await problem(page, RANDOM).count()) === left);
    }
  });
});
