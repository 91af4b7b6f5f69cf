import { window } from "vscode";
import { shortened, UNNAMED_TOOL } from "../../eslint-plugin/src/check/tool-words.ts";
import type { ToolEntry } from "../../eslint-plugin/src/server/protocol.ts";
import { detailsOf, opening } from "./tool-details.ts";
import { plain } from "./words.ts";

/** Lists what a lens sums up, and goes to the call that the user picks. */
export async function showTool(tool: ToolEntry): Promise<void> {
  const choices = detailsOf(tool).map(({ icon, ...detail }) => ({ ...detail, iconPath: icon }));
  const picked = await window.showQuickPick(choices, { placeHolder: plain(shortened(tool.name ?? UNNAMED_TOOL)) });
  if (picked?.at) await window.showTextDocument(...opening(picked.at));
}
