import type { ClientCapabilities, TextDocumentEdit, WorkspaceEdit } from "vscode-languageserver";
import { editsOf } from "../check/edits.ts";
import type { Description, FileEdits } from "../fixes/fix.ts";
import { rangeOf } from "./locations.ts";
import type { Workspace } from "./workspace.ts";

export const uriOfFile = (path: string, workspace: Workspace): string =>
  workspace.documentAt(path)?.uri ?? workspace.folders.uriOf(path);

/** The edits as one step, which an editor refuses for any other version of an open document. */
export function workspaceEdit(
  files: readonly FileEdits[],
  { workspace, capabilities }: { workspace: Workspace; capabilities: ClientCapabilities },
  preview?: Description,
): WorkspaceEdit {
  const asks = preview && capabilities.workspace?.workspaceEdit?.changeAnnotationSupport;
  const documentChanges = files.map((part): TextDocumentEdit => {
    const { file } = part;
    const document = workspace.documentAt(file.path);
    return {
      textDocument: { uri: uriOfFile(file.path, workspace), version: document?.version ?? null },
      edits: editsOf(part).map((edit) => ({
        range: document?.rangeOf(edit) ?? rangeOf({ file, ...edit }),
        newText: edit.text,
        ...(asks && { annotationId: "fix" }),
      })),
    };
  });
  if (!asks) return { documentChanges };
  const fix = { label: preview.title, description: preview.unsafe, needsConfirmation: true };
  return { documentChanges, changeAnnotations: { fix } };
}
