import { EventEmitter, languages, type Diagnostic, type Disposable, type Uri } from "vscode";
import { SOURCE } from "../../eslint-plugin/src/server/protocol.ts";

/** Shows the server's diagnostics, less those that the ESLint extension shows already. */
export class Findings implements Disposable {
  readonly #collection = languages.createDiagnosticCollection(SOURCE);
  readonly #files = new Map<string, { all: readonly Diagnostic[]; shown: readonly Diagnostic[] }>();
  readonly #changed = new EventEmitter<void>();
  readonly #listener = languages.onDidChangeDiagnostics(({ uris }) => uris.forEach((uri) => this.#reconsider(uri)));
  readonly onDidChange = this.#changed.event;

  /** Whoever shows them. */
  get count(): number {
    return [...this.#files.values()].reduce((sum, { all }) => sum + all.length, 0);
  }

  set(uri: Uri, all: readonly Diagnostic[]): void {
    const shown = withoutEslints(uri, all);
    if (all.length > 0) this.#files.set(uri.toString(), { all, shown });
    else this.#files.delete(uri.toString());
    this.#collection.set(uri, shown.length > 0 ? shown : undefined);
    this.#changed.fire();
  }

  clear(): void {
    this.#files.clear();
    this.#collection.clear();
    this.#changed.fire();
  }

  dispose(): void {
    for (const part of [this.#listener, this.#collection, this.#changed]) part.dispose();
  }

  #reconsider(uri: Uri): void {
    const file = this.#files.get(uri.toString());
    if (!file) return;
    const shown = withoutEslints(uri, file.all);
    // Our own changes are announced too, and must not lead to another.
    if (shown.length !== file.shown.length || shown.some((one, at) => one !== file.shown[at])) this.set(uri, file.all);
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
  return withoutTwins(elsewhere, (a, b) => a.message === b.message);
}
