import { DiagnosticSeverity, type Connection, type Diagnostic } from "vscode-languageserver";
import { URI } from "vscode-uri";
import { aboutFile } from "./diagnostics.ts";
import type { BadConfig } from "./inspect.ts";

/** Sends diagnostics, and knows which files have some. */
export class Publisher {
  readonly #connection: Connection;
  readonly #shown = new Set<string>();
  /** The message that is shown on each bad configuration file, by path. */
  readonly #badConfigs = new Map<string, string>();

  constructor(connection: Connection) {
    this.#connection = connection;
  }

  send(uri: string, diagnostics: Diagnostic[], version?: number): void {
    if (diagnostics.length > 0) this.#shown.add(uri);
    else this.#shown.delete(uri);
    void this.#connection.sendDiagnostics({ uri, version, diagnostics });
  }

  /** For a file that is not open. Most have nothing to say, and need no message. */
  sendIfAny(uri: string, diagnostics: Diagnostic[]): void {
    if (diagnostics.length > 0 || this.#shown.has(uri)) this.send(uri, diagnostics);
  }

  badConfig({ path, message }: BadConfig): void {
    if (this.#badConfigs.get(path) === message) return;
    this.#badConfigs.set(path, message);
    const said = `${message} Until this is mended, Surefoot goes on without this file.`;
    this.send(URI.file(path).toString(), [aboutFile(said, DiagnosticSeverity.Error)]);
  }

  /** Withdraws those messages. A file that is still bad is reported again when it is next read. */
  forgetBadConfigs(): string[] {
    const paths = [...this.#badConfigs.keys()];
    for (const path of paths) this.send(URI.file(path).toString(), []);
    this.#badConfigs.clear();
    return paths;
  }
}
