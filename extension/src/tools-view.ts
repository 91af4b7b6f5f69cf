import { posix } from "node:path";
import {
  Disposable,
  EventEmitter,
  ThemeIcon,
  TreeItemCollapsibleState,
  Uri,
  window,
  workspace,
  type TreeItem,
} from "vscode";
import { State, type Location } from "vscode-languageclient/node";
import { describeTool, shortened, UNNAMED_TOOL } from "../../eslint-plugin/src/check/tool-words.ts";
import { TOOLS_REQUEST, type ToolEntry } from "../../eslint-plugin/src/server/protocol.ts";
import type { Client } from "./client.ts";
import { detailsOf, iconOf, opening } from "./tool-details.ts";
import { plain } from "./words.ts";

type Item = TreeItem & { children?: () => Item[] };

/** Files, their tools, and what each does. VS Code asks only while the view is in sight. */
export class ToolsView implements Disposable {
  readonly #changed = new EventEmitter<void>();
  readonly #parts: Disposable;

  constructor(client: Client) {
    const treeDataProvider = {
      onDidChangeTreeData: this.#changed.event,
      getTreeItem: (item: Item) => item,
      getChildren: async (item?: Item) =>
        item ? item.children?.() : fileItems(await client.sendRequest<ToolEntry[]>(TOOLS_REQUEST, {})),
    };
    this.#parts = Disposable.from(
      this.#changed,
      window.createTreeView("surefoot.tools", { treeDataProvider, showCollapseAll: true }),
      client.onDidChangeState(({ newState }) => newState === State.Running && this.refresh()),
    );
  }

  refresh(): void {
    this.#changed.fire();
  }

  dispose(): void {
    this.#parts.dispose();
  }
}

function fileItems(tools: readonly ToolEntry[]): Item[] {
  const byFile = new Map<string, ToolEntry[]>();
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

function toolItem(tool: ToolEntry): Item {
  const summary = plain(describeTool(tool, false));
  return {
    label: plain(shortened(tool.name ?? UNNAMED_TOOL)),
    description: summary,
    tooltip: summary,
    iconPath: iconOf(tool),
    command: goTo(tool.at),
    collapsibleState: TreeItemCollapsibleState.Collapsed,
    children: () =>
      detailsOf(tool).map(({ icon, at, ...words }) => ({ ...words, iconPath: icon, command: at && goTo(at) })),
  };
}

const goTo = (at: Location): Item["command"] => ({ title: "Open", command: "vscode.open", arguments: opening(at) });
