// What the server and the VS Code extension say to each other beyond the Language Server Protocol.
import type { Location } from "vscode-languageserver";
import type { ListedTool } from "../check/list-tools.ts";

export const SOURCE = "surefoot";

export const COMMANDS = {
  /** Takes a `DocumentVersion`. */
  fixAll: "surefoot.lsp.fixAll",
  /** Gives a `WorkspaceSummary`. */
  checkWorkspace: "surefoot.lsp.checkWorkspace",
  /** Takes a `FixNotice`. */
  afterFix: "surefoot.lsp.afterFix",
} as const;

/** Gives a `ToolEntry[]` for the whole workspace. */
export const TOOLS_REQUEST = "surefoot/tools";
export const TOOLS_CHANGED = "surefoot/toolsChanged";
/** Carries the `uri` of a file that now imports a runtime which is not installed. */
export const RUNTIME_MISSING = "surefoot/runtimeMissing";
/** The extension's command behind a CodeLens. Takes a `ToolEntry`. */
export const SHOW_TOOL = "surefoot.showTool";

export interface InitializationOptions {
  /** The client handles `RUNTIME_MISSING` and `SHOW_TOOL`. */
  readonly isSurefootExtension?: boolean;
}

export type ToolEntry = ListedTool<Location>;

export interface DocumentVersion {
  readonly uri: string;
  /** Left out to mean the present one. */
  readonly version?: number;
}

export interface FixNotice {
  readonly uri: string;
  readonly unsafe?: string;
  readonly importsRuntime: boolean;
}

export interface WorkspaceSummary {
  readonly files: number;
  readonly errors: number;
  readonly warnings: number;
  readonly isCancelled: boolean;
}
