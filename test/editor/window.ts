// What a person does in the window.

const TRIES = 15;

/** Repeats a step until `locator` shows. What arrives late, such as diagnostics, can close a menu or a hover. */
async function repeatUntil(locator, step) {
  for (let tries = 1; ; tries++) {
    await step();
    try {
      return await locator.first().waitFor({ timeout: 4000 });
    } catch (error) {
      if (tries === TRIES) throw error;
    }
  }
}

export async function runCommand(page, title) {
  const row = page.locator(".quick-input-list .monaco-list-row", { hasText: title });
  await repeatUntil(row, async () => {
    await page.keyboard.press("F1");
    await page.keyboard.insertText(title);
  });
  await row.first().click();
}

export async function openFile(page, name) {
  await page.locator(".explorer-folders-view .monaco-list-row", { hasText: name }).dblclick();
  await page.locator(`.monaco-editor[data-uri$="/${name}"] .view-line`).first().waitFor();
}

export const code = (page, text) => page.locator(".editor-instance .view-line span span", { hasText: text }).first();
export const problem = (page, text) => page.locator(".markers-panel .monaco-list-row", { hasText: text });
export const notification = (page, text) => page.locator(".notification-list-item", { hasText: text });
export const status = (page, text) => page.locator('[id="surefoot.surefoot.surefoot.status"]', { hasText: text });
export const unsaved = async (page) => (await page.locator(".tab.dirty .label-name").allTextContents()).sort();

/** Types at the end of the line that holds some code. */
export async function typeAfter(page, text, typed) {
  await clickInto(page, text);
  await page.keyboard.press("End");
  await page.keyboard.type(typed, { delay: 60 });
}

/** `where` is a text, a locator, or nothing to leave the cursor where it is. */
async function clickInto(page, where) {
  await (typeof where === "string" ? code(page, where) : where)?.click();
  await page.mouse.move(0, 0); // Left there, the pointer would open a hover of its own.
}

export const showProblems = (page) => runCommand(page, "Problems: Focus on Problems View");

/** Opens the Quick Fix menu on some code, and gives the row of one fix. */
export async function quickFix(page, text, title) {
  const row = page.locator(".action-widget .monaco-list-row", { hasText: title });
  await repeatUntil(row, async () => {
    await page.keyboard.press("Escape");
    await clickInto(page, text);
    await page.keyboard.press("ControlOrMeta+.");
  });
  return row;
}

/** Takes the menu's first fix, which is the preferred one. */
export async function applyQuickFix(page, text, title) {
  const row = await quickFix(page, text, title);
  await row.and(page.locator(".focused")).waitFor();
  await page.keyboard.press("Enter");
}

export async function hover(page, text, expected) {
  const shown = page.locator(".monaco-hover:visible", { hasText: expected });
  await repeatUntil(shown, async () => {
    await page.keyboard.press("Escape");
    await clickInto(page, text);
    await page.keyboard.press("ControlOrMeta+k");
    await page.keyboard.press("ControlOrMeta+i");
  });
  return shown;
}

export async function showTools(page) {
  await page.locator('.activitybar [aria-label^="Surefoot"]').first().click();
  return page.locator(".sidebar .monaco-list-row");
}
