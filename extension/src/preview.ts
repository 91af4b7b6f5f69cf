import { posix } from "node:path";
import { commands, Uri, window, workspace } from "vscode";
import type { Disposable, TextDocument, TextEdit } from "vscode";
import { withQuotes } from "../../eslint-plugin/src/server/markdown.ts";

const SCHEME = "surefoot-preview";

/** Shows a large fix as a diff, to be taken or left whole. VS Code's own preview lets one take half of it. */
export class Previews implements Disposable {
  readonly #texts = new Map<string, string>();
  readonly #provider = workspace.registerTextDocumentContentProvider(SCHEME, {
    provideTextDocumentContent: (uri) => this.#texts.get(uri.query),
  });
  #shown = 0;

  async confirm(
    files: readonly { document: TextDocument; edits: readonly TextEdit[] }[],
    { label, description = "" }: { label: string; description?: string },
  ): Promise<boolean> {
    const pairs = files.map(({ document, edits }) => {
      const query = String(this.#shown++);
      this.#texts.set(query, textAfter(document, edits));
      return [document.uri, Uri.from({ scheme: SCHEME, path: document.uri.path, query })] as const;
    });
    const title = `${pairs.map(([{ path }]) => posix.basename(path)).join(", ")}: ${withQuotes(label)}`;
    try {
      const [first, second] = pairs;
      // Not as a preview tab, which would take the place of the document's own.
      if (first && !second) await commands.executeCommand("vscode.diff", ...first, title, { preview: false });
      else
        await commands.executeCommand(
          "vscode.changes",
          title,
          pairs.map(([old, fixed]) => [old, old, fixed]),
        );
      const apply = { label: "$(check) Apply the fix", detail: withQuotes(description) };
      const choices = [apply, { label: `$(close) Leave the ${second ? "files as they are" : "file as it is"}` }];
      return (await window.showQuickPick(choices, { placeHolder: withQuotes(label), ignoreFocusOut: true })) === apply;
    } finally {
      const tabs = window.tabGroups.all.flatMap((group) => group.tabs);
      await window.tabGroups.close(tabs.filter((tab) => tab.label.startsWith(title)));
      for (const [, { query }] of pairs) this.#texts.delete(query);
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
