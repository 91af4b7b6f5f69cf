import { existsSync } from "node:fs";
import type { Diagnostic, TextDocumentContentChangeEvent, TextDocumentItem } from "vscode-languageserver";
import { TextDocument } from "vscode-languageserver-textdocument";
import { URI } from "vscode-uri";
import { ConfigError } from "../project/config-error.ts";
import { readText, withoutBom } from "../project/read.ts";
import { diagnosticOfError, errorIn, isConfigFile } from "./config-errors.ts";
import type { Trouble } from "./protocol.ts";
import type { Publisher } from "./publisher.ts";

const uriOf = (path: string): string => URI.file(path).toString();

/** Shows the errors of configurations and baselines: of an open one as it is typed, though only the saved one holds. */
export class ConfigFiles {
  readonly #publisher: Publisher;
  /** By path, of what is on disk. */
  readonly #bad = new Map<string, Diagnostic>();
  readonly #open = new Map<string, TextDocument>();

  constructor(publisher: Publisher) {
    this.#publisher = publisher;
  }

  get troubles(): Trouble[] {
    return Array.from(this.#bad, ([path, { message }]) => ({ uri: uriOf(path), reason: String(message) }));
  }

  /** A check has met this error. */
  found(error: ConfigError): void {
    if (!this.#bad.has(error.path)) this.#note(error.path, error, readText(error.path, Infinity).text);
  }

  /** Reads these again, and the bad ones, since no editor watches a file above its folder. Tells if one is mended. */
  review(paths: readonly string[] = []): boolean {
    const before = [...this.#bad.keys()];
    for (const path of new Set([...paths, ...before])) {
      const { text, refused } = readText(path, Infinity);
      if (text !== undefined) this.#note(path, errorIn(path, text), text);
      else this.#note(path, existsSync(path) ? new ConfigError(path, refused) : undefined);
    }
    return before.some((path) => !this.#bad.has(path));
  }

  /** One that still matters is found again by the next check. */
  forget(): void {
    for (const path of this.#bad.keys()) this.#note(path, undefined);
  }

  /** Ignores any other kind of document, as do `update` and `close`. */
  open({ uri, languageId, version, text }: TextDocumentItem): void {
    const { scheme, fsPath } = URI.parse(uri);
    if (scheme !== "file" || !isConfigFile(fsPath)) return;
    this.#open.set(fsPath, TextDocument.create(uri, languageId, version, text));
    this.update(uri, [], version);
  }

  update(uri: string, changes: TextDocumentContentChangeEvent[], version: number): void {
    const path = URI.parse(uri).fsPath;
    const document = this.#open.get(path);
    if (document?.uri !== uri) return;
    const text = withoutBom(TextDocument.update(document, changes, version).getText());
    const error = errorIn(path, text);
    this.#publisher.send(uri, error ? [diagnosticOfError(error, text)] : [], version);
  }

  close(uri: string): void {
    const path = URI.parse(uri).fsPath;
    if (this.#open.get(path)?.uri !== uri) return;
    this.#open.delete(path);
    this.#publisher.send(uri, [this.#bad.get(path) ?? []].flat());
  }

  #note(path: string, error: ConfigError | undefined, text = ""): void {
    const diagnostic = error && diagnosticOfError(error, withoutBom(text));
    if (JSON.stringify(diagnostic) === JSON.stringify(this.#bad.get(path))) return;
    if (diagnostic) this.#bad.set(path, diagnostic);
    else this.#bad.delete(path);
    if (!this.#open.has(path)) this.#publisher.send(uriOf(path), diagnostic ? [diagnostic] : []);
  }
}
