import { Disposable, EventEmitter, languages, workspace, type Diagnostic, type Position, type Uri } from "vscode";
import { withQuotes } from "../../eslint-plugin/src/server/markdown.ts";
import { SOURCE } from "../../eslint-plugin/src/server/protocol.ts";
import type { Typing } from "./typing.ts";

interface Published {
  readonly uri: Uri;
  /** Of the open document that they are for. */
  readonly version: number | undefined;
  readonly all: readonly Diagnostic[];
}

/**
 * Shows the server's diagnostics, less those that the ESLint extension shows already. While the user types, nothing is
 * redrawn: VS Code moves each mark with its text, and would put one that was made for an earlier text in a wrong place.
 */
export class Findings implements Disposable {
  readonly #collection = languages.createDiagnosticCollection(SOURCE);
  readonly #files = new Map<string, Published & { shown: readonly Diagnostic[] }>();
  readonly #waiting = new Map<string, Published>();
  readonly #changed = new EventEmitter<void>();
  readonly #typing: Typing;
  readonly #listeners: Disposable;
  readonly onDidChange = this.#changed.event;

  constructor(typing: Typing) {
    this.#typing = typing;
    this.#listeners = Disposable.from(
      languages.onDidChangeDiagnostics(({ uris }) => uris.forEach((uri) => this.#reconsider(uri))),
      typing.onDidPause(() => this.#waiting.forEach((published) => this.#show(published))),
    );
  }

  /** Whoever shows them. What is said of a whole file is no finding. */
  get count(): number {
    return [...this.#files.values()].reduce((sum, { all }) => sum + all.filter(({ code }) => code).length, 0);
  }

  /** Whether a finding there is shown by us, and so with its chain. */
  showsAt(uri: Uri, position: Position): boolean {
    return !!this.#files.get(uri.toString())?.shown.some(({ range }) => range.contains(position));
  }

  set(published: Published): void {
    for (const one of published.all)
      for (const said of [one, ...(one.relatedInformation ?? [])]) said.message = withQuotes(said.message);
    this.#show(published);
  }

  clear(): void {
    this.#files.clear();
    this.#waiting.clear();
    this.#collection.clear();
    this.#changed.fire();
  }

  dispose(): void {
    Disposable.from(this.#listeners, this.#collection, this.#changed).dispose();
  }

  #show(published: Published): void {
    const { uri, version, all } = published;
    const key = uri.toString();
    if (this.#typing.isGoingOn) return void this.#waiting.set(key, published);
    this.#waiting.delete(key);
    // Those of the newer text are on their way.
    const document = workspace.textDocuments.find((one) => one.uri.toString() === key);
    if (document && version !== undefined && version < document.version) return;

    const [before, shown] = [this.#files.get(key), withoutEslints(uri, all)];
    if (all.length > 0) this.#files.set(key, { ...published, shown });
    else this.#files.delete(key);
    // Setting the same again would close an open Quick Fix menu. A document starts at version 1.
    const isSame = (before?.version ?? 1) === (version ?? 1) && JSON.stringify(before?.shown) === JSON.stringify(shown);
    if (!isSame) this.#collection.set(uri, shown.length > 0 ? shown : undefined);
    this.#changed.fire();
  }

  #reconsider(uri: Uri): void {
    const file = this.#files.get(uri.toString());
    if (!file || this.#waiting.has(uri.toString())) return;
    const shown = withoutEslints(uri, file.all);
    // Our own changes are announced too, and must not lead to another.
    if (shown.length !== file.shown.length || shown.some((one, at) => one !== file.shown[at])) this.#show(file);
  }
}

const codeOf = ({ code }: Diagnostic): string => String(typeof code === "object" ? code.value : code);

function withoutEslints(uri: Uri, ours: readonly Diagnostic[]): readonly Diagnostic[] {
  const theirs = languages.getDiagnostics(uri).filter((one) => codeOf(one).startsWith(`${SOURCE}/`));
  const withoutTwins = (all: readonly Diagnostic[], isTwin: (a: Diagnostic, b: Diagnostic) => boolean): Diagnostic[] =>
    all.filter((one) => {
      const at = theirs.findIndex((other) => codeOf(other) === `${SOURCE}/${codeOf(one)}` && isTwin(one, other));
      if (at >= 0) theirs.splice(at, 1);
      return at < 0;
    });
  // ESLint is slower, so while one types, its findings are still in their old places. Their words stay the same.
  const elsewhere = withoutTwins(ours, (a, b) => a.range.start.isEqual(b.range.start));
  return withoutTwins(elsewhere, (a, b) => a.message === withQuotes(b.message));
}
