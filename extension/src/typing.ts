import { commands, Disposable, EventEmitter, workspace, type TextDocumentChangeEvent } from "vscode";

const PAUSE_MS = 600;
/** A bracket or a quote comes with its partner. */
const LONGEST_KEYSTROKE = 2;

/** A paste, a fix or an undo is a finished edit, whose findings need not wait. */
const isKeystroke = ({ contentChanges, reason }: TextDocumentChangeEvent): boolean =>
  reason === undefined && contentChanges.every(({ text }) => text.trim().length <= LONGEST_KEYSTROKE);

/** Knows whether the user is in the middle of typing, when the text passes through states that nobody means. */
export class Typing implements Disposable {
  readonly #paused = new EventEmitter<void>();
  readonly #listener: Disposable;
  #timer: NodeJS.Timeout | undefined;
  readonly onDidPause = this.#paused.event;

  constructor(matters: (event: TextDocumentChangeEvent) => boolean) {
    this.#listener = workspace.onDidChangeTextDocument((event) => {
      // A completion that is taken on the way does not end the typing.
      if (event.contentChanges.length === 0 || !matters(event) || !(this.isGoingOn || isKeystroke(event))) return;
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => this.#confirmPause(), PAUSE_MS);
    });
  }

  /** The silence may be a slow connection's. Keystrokes that are on their way arrive before the window's answer. */
  async #confirmPause(): Promise<void> {
    const timer = this.#timer;
    await Promise.allSettled([commands.executeCommand("noop")]);
    if (this.#timer !== timer) return;
    this.#timer = undefined;
    this.#paused.fire();
  }

  get isGoingOn(): boolean {
    return this.#timer !== undefined;
  }

  async pause(): Promise<void> {
    if (!this.isGoingOn) return;
    let listener: Disposable | undefined;
    await new Promise((resolve) => (listener = this.onDidPause(resolve)));
    listener?.dispose();
  }

  dispose(): void {
    clearTimeout(this.#timer);
    Disposable.from(this.#listener, this.#paused).dispose();
  }
}
