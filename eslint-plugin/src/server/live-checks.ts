import { hasNewAnswer } from "../project/asked.ts";
import type { OpenDocument } from "./document.ts";
import type { Workspace } from "./workspace.ts";

// A check that is this quick runs on each keystroke. A slower one waits for a pause as long as itself.
const QUICK_MS = 150;
const LONGEST_PAUSE_MS = 1000;

interface Listener {
  checked(document: OpenDocument): void;
  /** Importers now see another text at this real path. */
  changed(path: string): void;
}

/** Keeps the findings of the open documents up to date, the one being typed in first. */
export class LiveChecks {
  readonly #workspace: Workspace;
  readonly #listener: Listener;
  readonly #due = new Set<OpenDocument>();
  readonly #costs = new WeakMap<OpenDocument, number>();
  #cancelTimer: (() => void) | undefined;
  #isPaused = true;

  constructor(workspace: Workspace, listener: Listener) {
    this.#workspace = workspace;
    this.#listener = listener;
  }

  /** Nothing is checked until the settings are known. */
  start(): void {
    this.#isPaused = false;
    this.schedule(this.#workspace.documents);
  }

  edited(document: OpenDocument): void {
    const others = [...this.#due];
    this.#due.clear();
    this.schedule([document, ...others]);
  }

  schedule(documents: readonly OpenDocument[]): void {
    for (const document of documents) this.#due.add(document);
    this.#cancelTimer?.();
    const [next] = this.#due;
    if (!next || this.#isPaused) return;
    const run = (): void => {
      this.#check(next);
      this.schedule([]);
    };
    const cost = this.#costs.get(next) ?? 0;
    // Either way, edits that have already arrived are read first.
    if (cost < QUICK_MS) {
      const immediate = setImmediate(run);
      this.#cancelTimer = () => clearImmediate(immediate);
    } else {
      const timer = setTimeout(run, Math.min(cost, LONGEST_PAUSE_MS));
      this.#cancelTimer = () => clearTimeout(timer);
    }
  }

  scheduleDependentsOf(path: string): void {
    const depends = ({ inspection, realPath }: OpenDocument): boolean =>
      !!inspection && (inspection.imports.has(path) || (realPath !== path && hasNewAnswer(inspection.asked)));
    this.schedule(this.#workspace.documents.filter(depends));
  }

  /** The document, with no check outstanding. */
  current(uri: string): OpenDocument | undefined {
    const document = this.#workspace.document(uri);
    if (document && this.#due.has(document) && !this.#isPaused) this.#check(document);
    return document;
  }

  /** Leaves no check outstanding. */
  finish(): void {
    for (const { uri } of this.#workspace.documents) this.current(uri);
  }

  #check(document: OpenDocument): void {
    if (!this.#due.delete(document) || this.#workspace.document(document.uri) !== document) return;
    const [started, { settledText }] = [performance.now(), document];
    this.#workspace.recheck(document);
    this.#costs.set(document, performance.now() - started);
    this.#listener.checked(document);
    if (document.settledText !== settledText) this.#listener.changed(document.realPath);
  }
}
