import { setImmediate as nextTurn } from "node:timers/promises";
import type { CancellationToken, Connection, Diagnostic } from "vscode-languageserver";
import type { ConfigFiles } from "./config-files.ts";
import { STATUS, TOOLS_CHANGED } from "./protocol.ts";
import type { CheckedTool, Progress, WorkspaceStatus, WorkspaceSummary } from "./protocol.ts";
import type { Publisher } from "./publisher.ts";
import { summaryOf } from "./summary.ts";
import { Survey } from "./survey.ts";
import { checkedTools } from "./tool-findings.ts";
import type { Workspace } from "./workspace.ts";

const QUIET_MS = 500;
const WORK_BETWEEN_TURNS_MS = 15;
const BETWEEN_REPORTS_MS = 200;
/** Catching up with a change is shown as progress only if it takes longer than this. */
const UNNOTICED_MS = 2000;

interface Parts {
  readonly connection: Connection;
  readonly workspace: Workspace;
  readonly publisher: Publisher;
  readonly configFiles: ConfigFiles;
}

/** Runs the survey between other messages, from when it is first wanted, and tells the editor how it stands. */
export class Surveyor {
  readonly #parts: Parts;
  readonly #survey: Survey;
  readonly #watchers = new Set<(progress: Progress) => void>();
  #isWanted: boolean;
  #running: Promise<WorkspaceSummary> | undefined;
  #timer: NodeJS.Timeout | undefined;
  /** As JSON, the tools that the editor has last heard of. */
  #knownTools = "";

  constructor(parts: Parts, isWanted: boolean) {
    const { workspace, publisher } = (this.#parts = parts);
    this.#isWanted = isWanted;
    this.#survey = new Survey(workspace, (path) => {
      if (!workspace.documentAt(path)) publisher.sendIfAny(workspace.folders.uriOf(path), this.diagnosticsAt(path));
    });
  }

  async checkWorkspace(token: CancellationToken, onProgress: (progress: Progress) => void): Promise<WorkspaceSummary> {
    this.#survey.startOver();
    this.#watchers.add(onProgress);
    if (token.isCancellationRequested) this.#survey.giveUp();
    const listener = token.onCancellationRequested(() => this.#survey.giveUp());
    try {
      return await this.#run();
    } finally {
      listener.dispose();
      this.#watchers.delete(onProgress);
    }
  }

  async tools(): Promise<CheckedTool[]> {
    await this.#run();
    return checkedTools(this.#survey.results);
  }

  diagnosticsAt(path: string): Diagnostic[] {
    return [...(this.#survey.results.get(path)?.diagnostics ?? [])];
  }

  /** Tells the survey of a change, and brings it up to date once things are quiet. */
  notify(inform?: (survey: Survey) => void): void {
    if (!this.#isWanted) return;
    inform?.(this.#survey);
    clearTimeout(this.#timer);
    const { console } = this.#parts.connection;
    this.#timer = setTimeout(() => this.#run().catch((error: Error) => console.error(String(error.stack))), QUIET_MS);
  }

  #run(): Promise<WorkspaceSummary> {
    this.#isWanted = true;
    return (this.#running ??= this.#work());
  }

  async #work(): Promise<WorkspaceSummary> {
    const { connection, workspace, configFiles } = this.#parts;
    const tell = (status: WorkspaceStatus): void => void connection.sendNotification(STATUS, status);
    if (this.#survey.startsOver) tell({ progress: { done: 0, total: 0 } });
    const shownFrom = performance.now() + (this.#survey.startsOver ? 0 : UNNOTICED_MS);
    let [turnEnds, nextReport] = [0, 0];
    try {
      await nextTurn();
      while (this.#survey.step()) {
        const now = performance.now();
        if (now < turnEnds) continue;
        if (now > nextReport) {
          const { progress } = this.#survey;
          for (const watcher of this.#watchers) watcher(progress);
          if (now > shownFrom) tell({ progress });
          nextReport = now + BETWEEN_REPORTS_MS;
        }
        await nextTurn();
        turnEnds = performance.now() + WORK_BETWEEN_TURNS_MS;
      }
    } finally {
      this.#running = undefined;
    }
    const summary = summaryOf(this.#survey, workspace, configFiles.troubles);
    tell({ summary });
    const tools = JSON.stringify(checkedTools(this.#survey.results));
    if (tools !== this.#knownTools) void connection.sendNotification(TOOLS_CHANGED);
    this.#knownTools = tools;
    return summary;
  }
}
