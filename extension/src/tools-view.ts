import { posix } from "node:path";
import { Disposable, EventEmitter, MarkdownString, ThemeIcon, TreeItemCollapsibleState, Uri } from "vscode";
import { window, workspace, type TreeItem } from "vscode";
import { State, type Location } from "vscode-languageclient/node";
import { count } from "../../eslint-plugin/src/check/count.ts";
import { describeMissingTools } from "../../eslint-plugin/src/check/coverage-words.ts";
import { describeTool, shortened, UNNAMED_TOOL } from "../../eslint-plugin/src/check/tool-words.ts";
import { escaped, prose, withQuotes } from "../../eslint-plugin/src/server/markdown.ts";
import { TOOLS_CHANGED, TOOLS_REQUEST } from "../../eslint-plugin/src/server/protocol.ts";
import type { CheckedTool, WorkspaceStatus } from "../../eslint-plugin/src/server/protocol.ts";
import type { Client } from "./client.ts";
import { detailsOf, opening, placeName, stateOf } from "./tool-details.ts";
import { describeProgress, plain } from "./words.ts";
import type { WorkspaceState } from "./workspace-state.ts";

type Item = TreeItem & { children?: () => Item[] };

/** Files, their tools, and how each stands. VS Code asks only while the view is in sight. */
export function showTools(client: Client, state: WorkspaceState): Disposable {
  const changed = new EventEmitter<void>();
  // If the server stops meanwhile, the view's message says so.
  const tools = (): Promise<CheckedTool[]> => client.sendRequest<CheckedTool[]>(TOOLS_REQUEST, {}).catch(() => []);
  const treeDataProvider = {
    onDidChangeTreeData: changed.event,
    getTreeItem: (item: Item) => item,
    getChildren: async (item?: Item) => (item ? item.children?.() : fileItems(await tools())),
  };
  const view = window.createTreeView("surefoot.tools", { treeDataProvider, showCollapseAll: true });
  function explain(): void {
    const isUp = client.state === State.Running || client.state === State.Starting;
    view.message = isUp ? withQuotes(remarksOn(state.status).join(" ")) : "Surefoot's server has stopped.";
  }
  return Disposable.from(
    changed,
    view,
    state.onDidChange(explain),
    client.onNotification(TOOLS_CHANGED, () => changed.fire()),
    client.onDidChangeState(({ newState }) => {
      explain();
      if (newState === State.Running && !state.isGivenUp) changed.fire();
    }),
  );
}

/** Why the list is empty, or may be too short. */
function remarksOn(status: WorkspaceStatus | undefined): string[] {
  if (!status) return ["The workspace has not been checked yet."];
  if (status.progress) return [describeProgress(status.progress)];
  const { files, isCancelled, unread, coverage } = status.summary;
  return [
    ...(coverage.tools + coverage.toolSets === 0 ? [`No tools were found in ${count(files, "file")}.`] : []),
    ...(isCancelled ? ["The check was cancelled, so some may be missing."] : []),
    ...(unread.length > 0 ? [`${count(unread.length, "file")} could not be checked.`] : []),
    ...describeMissingTools(coverage.sdksWithoutTools),
  ];
}

function fileItems(tools: readonly CheckedTool[]): Item[] {
  const byFile = new Map<string, CheckedTool[]>();
  for (const tool of tools) byFile.set(tool.at.uri, [...(byFile.get(tool.at.uri) ?? []), tool]);
  return [...byFile].map(([id, own]) => {
    const resourceUri = Uri.parse(id);
    const folder = posix.dirname(workspace.asRelativePath(resourceUri));
    return {
      id,
      resourceUri,
      description: folder === "." ? undefined : plain(folder),
      iconPath: ThemeIcon.File,
      collapsibleState: TreeItemCollapsibleState.Expanded,
      children: () => own.map(toolItem),
    };
  });
}

function toolItem(tool: CheckedTool): Item {
  const { icon, words } = stateOf(tool);
  return {
    label: plain(shortened(tool.name ?? UNNAMED_TOOL)),
    description: words,
    tooltip: plain(describeTool(tool, true)),
    iconPath: icon,
    command: goTo(tool.at),
    collapsibleState: TreeItemCollapsibleState[tool.findings.length > 0 ? "Expanded" : "Collapsed"],
    children: () =>
      detailsOf(tool).map(({ label, meaning, icon, at }) => ({
        label,
        tooltip: new MarkdownString(`${escaped(at ? placeName(at) : label)}: ${prose(meaning)}`),
        iconPath: icon,
        command: at && goTo(at),
      })),
  };
}

const goTo = (at: Location): Item["command"] => ({ title: "Open", command: "vscode.open", arguments: opening(at) });
