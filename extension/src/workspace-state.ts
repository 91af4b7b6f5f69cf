import { EventEmitter, workspace, type Disposable } from "vscode";
import type { WorkspaceStatus } from "../../eslint-plugin/src/server/protocol.ts";

/** If the check of the workspace is what kills the server, the open files must still be served. */
const MAX_FATAL_CHECKS = 2;

/** How the check of the workspace stands. It outlives the server, whose successor checks again. */
export class WorkspaceState implements Disposable {
  readonly #changed = new EventEmitter<void>();
  #wasChecked = false;
  #fatalChecks = 0;
  /** Absent while only the open files are checked. */
  status: WorkspaceStatus | undefined;
  readonly onDidChange = this.#changed.event;

  /** Whether a new server is to check the workspace unasked. */
  get isWanted(): boolean {
    const isSet = workspace.getConfiguration("surefoot").get("checkOnOpen", true);
    return !!workspace.workspaceFolders?.length && (isSet || this.#wasChecked) && !this.isGivenUp;
  }

  get isGivenUp(): boolean {
    return this.#fatalChecks >= MAX_FATAL_CHECKS;
  }

  set(status: WorkspaceStatus): void {
    this.#wasChecked = true;
    if (status.summary) this.#fatalChecks = 0;
    this.status = status;
    this.#changed.fire();
  }

  serverDied(): void {
    if (this.status?.progress) this.#fatalChecks++;
  }

  serverStarts(): void {
    this.status = this.isWanted ? { progress: { done: 0, total: 0 } } : undefined;
    this.#changed.fire();
  }

  dispose(): void {
    this.#changed.dispose();
  }
}
