// Takes the listing's pictures in a real VS Code: `npx tsx extension/screenshots.mjs [folder for pictures of the rest]`.
import { cpSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { root } from "../scripts/npm.mjs";
import { startHost } from "../test/editor/host.ts";
import * as ui from "../test/editor/window.ts";
import { folderWith } from "../test/project/folder.ts";

const media = join(root, "extension/media");
const [others] = process.argv.slice(2);
const VIEWPORT = { width: 1200, height: 755 };
const TITLE_BAR = 35;
const THEMES = { light: "Light Modern", dark: "Dark Modern" };

for (const [theme, name] of Object.entries(THEMES)) {
  const folder = join(folderWith(), "refund-agent");
  cpSync(join(root, "samples/refund-agent"), folder, { recursive: true });
  const settings = { "workbench.colorTheme": name, "editor.hover.above": false };
  const host = await startHost({ settings: { ...settings, "breadcrumbs.enabled": false, "editor.fontSize": 13 } });
  const page = await host.open({ folder }, {}, VIEWPORT);
  async function shoot(subject, into = media) {
    await setTimeout(1200);
    const clip = { x: 0, y: TITLE_BAR, width: VIEWPORT.width, height: VIEWPORT.height - TITLE_BAR };
    if (into) await page.screenshot({ path: join(into, `${subject}-${theme}.png`), clip });
  }
  const quiet = () => ui.runCommand(page, "Notifications: Clear All Notifications");

  try {
    await ui.openFile(page, "review.ts");
    await ui.openFile(page, "refund.ts");
    await ui.runCommand(page, "Surefoot: Check the Workspace");
    await ui.notification(page, "Surefoot checked").waitFor();
    await quiet();
    await page.mouse.move(0, 0);
    await shoot("problems");
    await ui.runCommand(page, "View: Toggle Panel Visibility");
    await ui.hover(page, "randomUUID", "What goes wrong");
    await shoot("hover");
    await ui.quickFix(page, "randomUUID", "Derive the key");
    await shoot("fix");
    await page.keyboard.press("Enter");
    await ui.notification(page, "not installed").waitFor();
    await shoot("offer", others ?? null);
    await quiet();
    await page.locator(".view-line", { hasText: "= intentKey" }).getByText("intentKey").hover();
    await page.getByText("This key covers").waitFor();
    await shoot("key", others ?? null);

    const rows = await ui.showTools(page);
    for (const tool of ["refunds.create", "reviewComplaint"])
      await rows.filter({ hasText: tool }).first().locator(".monaco-tl-twistie").click();
    await rows.filter({ hasText: "a change made meanwhile" }).waitFor();
    await page.mouse.move(0, 0);
    await shoot("tools");
    if (!others) continue;

    await rows.filter({ hasText: "reviewComplaint" }).click();
    await ui.applyQuickFix(page, "/refunds", "Check what was read");
    await shoot("preview", others);
    await page.keyboard.press("Escape");
    await (
      await ui.hover(page, "/refunds", "What goes wrong")
    )
      .locator("p a", { hasText: "no-unversioned-decision" })
      .click();
    await ui.runCommand(page, "View: Toggle Primary Side Bar Visibility");
    await setTimeout(10_000);
    await shoot("page", others);
    await ui.runCommand(page, "Welcome: Open Walkthrough");
    await page.locator(".quick-input-list .monaco-list-row", { hasText: "Surefoot" }).click();
    await shoot("walkthrough", others);
    await ui.runCommand(page, "Extensions: Show Installed Extensions");
    await page.locator(".extension-list-item", { hasText: "Surefoot" }).first().click();
    await setTimeout(6000);
    await shoot("listing", others);
  } catch (error) {
    await shoot("failed", others ?? null);
    throw error;
  } finally {
    await host.stop();
  }
}
