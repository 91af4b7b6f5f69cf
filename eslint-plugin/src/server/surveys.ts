import { DiagnosticSeverity, type CancellationToken, type Connection, type Diagnostic } from "vscode-languageserver";
import { TOOLS_CHANGED, type ToolEntry, type WorkspaceSummary } from "./protocol.ts";
import { findingsOfFile, toolsOfFile } from "./examine.ts";
import { Survey, type SurveyOptions } from "./survey.ts";
import { withoutHelpers } from "../inventory/tools.ts";
import { tell } from "./tell.ts";
import type { Workspace } from "./workspace.ts";

const QUIET_MS = 500;

/** The findings and the tools of all files. Each is worked out when first asked for, and kept up to date after that. */
export class Surveys {
  readonly #connection: Connection;
  readonly #findings: Survey<Diagnostic>;
  readonly #tools: Survey<ToolEntry>;
  /** Off during a check, which has the survey to itself so that cancelling stops it. */
  #keepsFindings = false;
  #timer: NodeJS.Timeout | undefined;

  constructor(connection: Connection, workspace: Workspace, publish: (path: string, all: Diagnostic[]) => void) {
    const warn = (message: string): void => connection.console.warn(message);
    const unreadable = (error: unknown): void =>
      tell(connection, "Warning", `Surefoot left out a folder that it cannot read. ${String(error)}`);
    this.#connection = connection;
    this.#tools = new Survey(workspace, toolsOfFile(workspace, warn), { unreadable });
    this.#findings = new Survey(workspace, findingsOfFile(workspace), {
      unreadable,
      result: (path, items) => publish(path, [...items]),
    });
  }

  async checkWorkspace(options: SurveyOptions & { token: CancellationToken }): Promise<WorkspaceSummary> {
    this.#keepsFindings = false;
    this.#findings.startOver();
    await this.#findings.update(options);
    const isCancelled = options.token.isCancellationRequested;
    if (isCancelled) this.#findings.giveUp();
    this.#keepsFindings = true;
    const all = [...this.#findings.results.values()].flatMap(({ items }) => items);
    const errors = all.filter(({ severity }) => severity === DiagnosticSeverity.Error).length;
    return { files: this.#findings.results.size, errors, warnings: all.length - errors, isCancelled };
  }

  async tools(token: CancellationToken): Promise<ToolEntry[]> {
    await this.#tools.update({ token });
    const byPath = [...this.#tools.results].sort(([a], [b]) => (a < b ? -1 : 1));
    return withoutHelpers(byPath.flatMap(([, { items }]) => items));
  }

  findingsAt(path: string): Diagnostic[] {
    return [...(this.#findings.results.get(path)?.items ?? [])];
  }

  /** Tells both surveys of a change, and brings them up to date once things are quiet. */
  notify(inform: (survey: Survey<unknown>) => void): void {
    inform(this.#findings as Survey<unknown>);
    inform(this.#tools as Survey<unknown>);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      if (this.#tools.isStale) void this.#connection.sendNotification(TOOLS_CHANGED);
      if (this.#keepsFindings) void this.#findings.update();
    }, QUIET_MS);
  }
}
