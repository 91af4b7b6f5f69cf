// Takes the pictures of the walkthrough in a real VS Code: `npx tsx extension/screenshots.mjs`.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { format } from "prettier";
import { root } from "../scripts/npm.mjs";
import { startHost } from "../test/editor/host.ts";
import * as ui from "../test/editor/window.ts";
import { folderWith } from "../test/project/folder.ts";

// The walkthrough has about this much room, and takes a picture to be of this density. So its text keeps its size.
const [WIDTH, DENSITY] = [500, 1.5];
const THEMES = { light: "Light Modern", dark: "Dark Modern" };
const SETTINGS = {
  "editor.hover.above": false,
  "editor.fontSize": 12,
  "editor.folding": false,
  "editor.glyphMargin": false,
  "editor.occurrencesHighlight": "off",
  "breadcrumbs.enabled": false,
  "workbench.activityBar.location": "hidden",
};

const sample = join(root, "samples/refund-agent");
const files = {};
for (const name of readdirSync(sample))
  files[name] = await format(readFileSync(join(sample, name), "utf8"), { parser: "typescript", printWidth: 56 });

for (const [theme, name] of Object.entries(THEMES)) {
  const host = await startHost({ settings: { ...SETTINGS, "workbench.colorTheme": name } });
  try {
    const page = await host.open({ folder: folderWith(files) }, {}, { deviceScaleFactor: DENSITY });
    /** A part of the window, down to the lower edge of `last`. */
    async function shoot(subject, part, last, margin = 4) {
      await setTimeout(1500);
      const [top, bottom] = await Promise.all([page.locator(`.part.${part}`), last].map((one) => one.boundingBox()));
      const clip = { ...top, height: bottom.y + bottom.height + margin - top.y };
      await page.screenshot({ path: join(root, `extension/media/${subject}-${theme}.png`), clip });
    }

    await ui.status(page, "findings").waitFor();
    await ui.openFile(page, "refund.ts");
    await ui.code(page, "randomUUID").click();
    await page.mouse.move(0, 0);
    await page.keyboard.press("ControlOrMeta+b");
    await page.locator(".codelens-decoration", { hasText: "not keyed" }).waitFor();

    await page.setViewportSize({ width: WIDTH, height: 700 });
    const hover = await ui.hover(page, undefined, /a new idempotency key[^]*Quick fix/);
    await shoot("hover", "editor", hover.locator("p", { hasText: "Quick fix:" }));
    await shoot("fix", "editor", await ui.quickFix(page, undefined, "Fix all Surefoot"));
    await page.keyboard.press("Escape");
    await page.setViewportSize({ width: WIDTH, height: 470 });
    await page.locator(".part.statusbar").getByText("Analyzing").waitFor({ state: "hidden" });
    await shoot("problems", "editor", page.locator(".part.statusbar"), -1);

    await page.setViewportSize({ width: 2 * WIDTH, height: 700 });
    await ui.runCommand(page, "Surefoot: Focus on Tools View");
    await page.locator(".sidebar .monaco-list-row", { hasText: "Not keyed" }).first().waitFor();
    await shoot("tools", "sidebar", page.locator(".sidebar .monaco-list-row").last());
  } finally {
    await host.stop();
  }
}
