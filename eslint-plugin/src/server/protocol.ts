// What the server and the VS Code extension say to each other beyond the Language Server Protocol.
import type { HoverParams, Location } from "vscode-languageserver";
import type { Coverage } from "../check/coverage.ts";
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

/** Gives a `CheckedTool[]` for the whole workspace, which it checks first if need be. */
export const TOOLS_REQUEST = "surefoot/tools";
export const TOOLS_CHANGED = "surefoot/toolsChanged";
/** Carries a `WorkspaceStatus`. */
export const STATUS = "surefoot/status";
/** Takes a `Question`, and gives the choice or null. */
export const ASK = "surefoot/ask";
/** Carries the `uri` of a file that now imports a runtime which is not installed. */
export const RUNTIME_MISSING = "surefoot/runtimeMissing";
/** The extension's command behind a CodeLens. Takes a `ToolEntry`. */
export const SHOW_TOOL = "surefoot.showTool";
/** The extension's command behind a quick fix. Takes the uri of the importing file. */
export const INSTALL_RUNTIME = "surefoot.installRuntime";

export interface InitializationOptions {
  /** The client handles the messages and commands above. */
  readonly isSurefootExtension?: boolean;
  /** Checks the files that are not open too, without being asked. */
  readonly checksWorkspace?: boolean;
}

export interface ExplainParams extends HoverParams {
  /** The editor shows the diagnostic's own chain in the same hover. */
  readonly showsChain?: boolean;
}

/** The `data` of a code action that edits files. The protocol has no version for one that is not open. */
export interface FixData {
  /** By uri, the `digestOf` each text that the edits are for. */
  readonly digests: Readonly<Record<string, string>>;
}

export type ToolEntry = ListedTool<Location>;

export interface ToolFinding {
  readonly rule: string;
  readonly level: "error" | "warn";
  readonly message: string;
  readonly at: Location;
}

export interface CheckedTool extends ToolEntry {
  /** Those in all the code that it runs, in any file. */
  readonly findings: readonly ToolFinding[];
}

export interface Question {
  readonly message: string;
  /** Several lines. */
  readonly detail: string;
  readonly choices: readonly string[];
}

export interface DocumentVersion {
  readonly uri: string;
  /** Left out to mean the present one. */
  readonly version?: number;
}

export interface FixNotice {
  readonly uri: string;
  readonly unsafe?: string;
  readonly importsRuntime: boolean;
  /** A place that it edited, if it left the file at `uri` as it was. */
  readonly elsewhere?: Location;
}

/** A file or folder that could not be used. */
export interface Trouble {
  readonly uri: string;
  readonly reason: string;
}

export interface WorkspaceSummary {
  /** Those that were checked. */
  readonly files: number;
  readonly errors: number;
  readonly warnings: number;
  /** Some files have not had their turn. */
  readonly isCancelled: boolean;
  readonly coverage: Coverage;
  readonly unread: readonly Trouble[];
  /** Configurations and baselines. */
  readonly badConfigs: readonly Trouble[];
}

export interface Progress {
  readonly done: number;
  readonly total: number;
}

export type WorkspaceStatus =
  | { readonly progress: Progress; readonly summary?: undefined }
  | { readonly progress?: undefined; readonly summary: WorkspaceSummary };
