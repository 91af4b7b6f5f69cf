import { isDeepStrictEqual } from "node:util";
import { window } from "vscode";
import { shortened, UNNAMED_TOOL } from "../../eslint-plugin/src/check/tool-words.ts";
import { withQuotes } from "../../eslint-plugin/src/server/markdown.ts";
import { TOOLS_REQUEST, type CheckedTool, type ToolEntry } from "../../eslint-plugin/src/server/protocol.ts";
import type { Client } from "./client.ts";
import { detailsOf, opening, placeName } from "./tool-details.ts";
import { plain } from "./words.ts";
import type { WorkspaceState } from "./workspace-state.ts";

/** Lists what a lens sums up, and goes to the place that the user picks. */
export async function showTool(client: Client, state: WorkspaceState, tool: ToolEntry): Promise<void> {
  // Only the check of the workspace knows a tool's findings, and a click must not wait for a first one.
  const checked = state.status?.summary ? await client.sendRequest<CheckedTool[]>(TOOLS_REQUEST, {}) : [];
  const same = checked.find(({ name, at }) => name === tool.name && isDeepStrictEqual(at, tool.at));
  const choices = detailsOf(same ?? { ...tool, findings: [] }).map(({ label, meaning, icon, at }) => ({
    label,
    description: at && placeName(at),
    detail: plain(withQuotes(meaning)),
    iconPath: icon,
    at,
  }));
  const picked = await window.showQuickPick(choices, { placeHolder: plain(shortened(tool.name ?? UNNAMED_TOOL)) });
  if (picked?.at) await window.showTextDocument(...opening(picked.at));
}
