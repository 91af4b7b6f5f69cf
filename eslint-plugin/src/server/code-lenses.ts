import type { CodeLens } from "vscode-languageserver";
import type { Place } from "../analysis/source.ts";
import { listTools } from "../check/list-tools.ts";
import { describeTool } from "../check/tool-words.ts";
import type { OpenDocument } from "./document.ts";
import { oneLine } from "./markdown.ts";
import { SHOW_TOOL, type ToolEntry } from "./protocol.ts";
import type { Workspace } from "./workspace.ts";

/** One lens for each tool. While the text is half-typed, they are those of the last text that parsed. */
export function codeLenses(document: OpenDocument, workspace: Workspace, isClickable: boolean): CodeLens[] {
  const checked = document.inspection?.checked;
  if (!checked || !workspace.folders.settingsFor(document.path).codeLens) return [];
  const view = workspace.project.viewFrom(checked.file, checked.options.config.vocabulary);
  const deleted = new Set<ToolEntry["at"]>();
  const locate = (place: Place): ToolEntry["at"] => {
    const location = workspace.locate(place);
    if (!workspace.locateNow(place)) deleted.add(location);
    return location;
  };
  const tools = listTools(checked.file, view, checked.options.looseRoot, locate).filter(({ at }) => !deleted.has(at));
  document.toolImports = new Set(view.imports.keys());

  return tools.map((tool) => {
    const sharesLine = tools.some((other) => other !== tool && other.at.range.start.line === tool.at.range.start.line);
    // VS Code draws `$(name)` as an icon.
    const title = oneLine(describeTool(tool, sharesLine)).replaceAll("$(", "$ (");
    return {
      range: tool.at.range,
      command: isClickable ? { title, command: SHOW_TOOL, arguments: [tool] } : { title, command: "" },
    };
  });
}
