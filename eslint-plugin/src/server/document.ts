import { join } from "node:path";
import type { Position, Range, TextDocumentContentChangeEvent, TextDocumentItem } from "vscode-languageserver";
import { TextDocument } from "vscode-languageserver-textdocument";
import { URI } from "vscode-uri";
import type { TextEdit } from "../fixes/fix.ts";
import { isSourceFile } from "../project/file-kinds.ts";
import type { ParseError } from "../project/parse.ts";
import { realPath } from "../project/paths.ts";
import { withoutBom } from "../project/read.ts";
import type { Inspection } from "./inspect.ts";
import { rangeIn } from "./locations.ts";
import { changeBetween, spanAfter, type Span } from "./spans.ts";

const EXTENSIONS = new Map([
  ["javascript", ".js"],
  ["javascriptreact", ".jsx"],
  ["typescript", ".ts"],
  ["typescriptreact", ".tsx"],
]);

/** A file that is open in the editor. Its offsets are those of the engine, which sees no byte-order mark. */
export class OpenDocument {
  readonly uri: string;
  readonly path: string;
  readonly realPath: string;
  readonly isSource: boolean;
  /** Of the last text that was not half-typed. */
  inspection: Inspection | undefined;
  /** The text of `inspection`, which is also what importers see. */
  settledText: string | undefined;
  /** Of the latest text that was tried. */
  syntaxError: ParseError | undefined;
  /** The real paths of the files that its lenses depend on. */
  toolImports: ReadonlySet<string> = new Set();
  /** What has been typed since then. */
  #edits: TextEdit[] = [];
  #lines: TextDocument;

  /** A document that was never saved counts as lying in `home`. */
  constructor({ uri, languageId, version, text }: TextDocumentItem, home: string) {
    const { scheme, fsPath, path } = URI.parse(uri);
    const own = scheme === "file" ? fsPath : join(home, encodeURIComponent(`${scheme}:${path}`));
    this.uri = uri;
    this.path = isSourceFile(own) ? own : own + (EXTENSIONS.get(languageId) ?? "");
    this.realPath = realPath(this.path);
    this.isSource = isSourceFile(this.path);
    this.#lines = TextDocument.create(uri, languageId, version, text);
  }

  get version(): number {
    return this.#lines.version;
  }

  get text(): string {
    return withoutBom(this.#lines.getText());
  }

  /** Whether `inspection` describes the text as it stands. */
  get isSettled(): boolean {
    return this.#edits.length === 0 && this.inspection !== undefined;
  }

  get #bomLength(): number {
    return this.#lines.getText().startsWith("\uFEFF") ? 1 : 0;
  }

  update(changes: readonly TextDocumentContentChangeEvent[], version: number): void {
    for (const change of changes) {
      const before = this.text;
      const range = "range" in change ? change.range : undefined;
      const edit = range && { start: this.offsetAt(range.start), end: this.offsetAt(range.end), text: change.text };
      TextDocument.update(this.#lines, [change], version);
      // Some editors send the whole text, or whole lines, for each keystroke.
      const [start, end] = [edit?.start ?? 0, edit?.end ?? before.length];
      const small = changeBetween(before.slice(start, end), edit?.text ?? this.text);
      this.#edits.push({ start: start + small.start, end: start + small.end, text: small.text });
    }
    TextDocument.update(this.#lines, [], version);
  }

  settle(inspection: Inspection): void {
    this.inspection = inspection;
    this.settledText = this.text;
    this.syntaxError = undefined;
    this.#edits = [];
  }

  /** For a text that is too large or too deep. Importers then see the file on disk. */
  refuse(inspection: Inspection): void {
    this.settle(inspection);
    this.settledText = undefined;
  }

  /** Where a span of `settledText` is now. Undefined if it has been deleted. */
  rangeNow(span: Span): Range | undefined {
    const moved = this.#edits.reduce<Span | undefined>((at, edit) => at && spanAfter(at, edit), span);
    return moved && this.rangeOf(moved);
  }

  rangeOf({ start, end }: Span): Range {
    return rangeIn(this.#lines, { start: start + this.#bomLength, end: end + this.#bomLength });
  }

  offsetAt(position: Position): number {
    return Math.max(0, this.#lines.offsetAt(position) - this.#bomLength);
  }
}
