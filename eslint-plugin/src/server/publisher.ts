import type { Connection, Diagnostic } from "vscode-languageserver";

/** Sends diagnostics, and knows which files have some. */
export class Publisher {
  readonly #connection: Connection;
  readonly #shown = new Set<string>();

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
}
