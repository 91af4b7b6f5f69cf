import { posix } from "node:path";
import { commands, TabInputTextDiff, Uri, window, workspace } from "vscode";
import type { Disposable, TextDocument, TextEdit } from "vscode";

const SCHEME = "surefoot-preview";

/** Shows a large fix as a diff, to be taken or left whole. VS Code's own preview lets one take half of it. */
export class Previews implements Disposable {
  readonly #texts = new Map<string, string>();
  readonly #provider = workspace.registerTextDocumentContentProvider(SCHEME, {
    provideTextDocumentContent: (uri) => this.#texts.get(uri.query),
  });
  #shown = 0;

  async confirm(
    document: TextDocument,
    edits: readonly TextEdit[],
    { label, description }: { label: string; description?: string },
  ): Promise<boolean> {
    const query = String(this.#shown++);
    const fixed = Uri.from({ scheme: SCHEME, path: document.uri.path, query });
    this.#texts.set(query, textAfter(document, edits));
    try {
      // Not as a preview tab, which would take the place of the document's own.
      const title = `${posix.basename(fixed.path)}: ${label}`;
      await commands.executeCommand("vscode.diff", document.uri, fixed, title, { preview: false });
      const apply = { label: "$(check) Apply the fix", detail: description };
      const choices = [apply, { label: "$(close) Leave the file as it is" }];
      return (await window.showQuickPick(choices, { placeHolder: label, ignoreFocusOut: true })) === apply;
    } finally {
      const tabs = window.tabGroups.all.flatMap((group) => group.tabs);
      await window.tabGroups.close(
        tabs.filter(({ input }) => input instanceof TabInputTextDiff && input.modified.toString() === fixed.toString()),
      );
      this.#texts.delete(query);
    }
  }

  dispose(): void {
    this.#provider.dispose();
  }
}

const textAfter = (document: TextDocument, edits: readonly TextEdit[]): string =>
  edits.reduceRight(
    (text, { range, newText }) =>
      text.slice(0, document.offsetAt(range.start)) + newText + text.slice(document.offsetAt(range.end)),
    document.getText(),
  );
