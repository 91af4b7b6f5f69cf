import { window } from "vscode";
import { withQuotes } from "../../eslint-plugin/src/server/markdown.ts";
import type { Question } from "../../eslint-plugin/src/server/protocol.ts";

/** In a dialog, since a notification would join the lines and cut them short. */
export async function ask({ message, detail, choices }: Question): Promise<string | null> {
  return (await window.showWarningMessage(message, { modal: true, detail: withQuotes(detail) }, ...choices)) ?? null;
}
