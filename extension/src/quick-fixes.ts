import { CodeAction, CodeActionKind, window, workspace, WorkspaceEdit } from "vscode";
import type { CancellationToken, CodeActionContext, Range, TextDocument } from "vscode";
import { CodeActionRequest, TextDocumentEdit, type CodeAction as ServerAction } from "vscode-languageclient/node";
import type { TextEdit as ServerEdit } from "vscode-languageclient/node";
import { execute, type Client } from "./client.ts";
import type { Previews } from "./preview.ts";

export const APPLY_FIX = "surefoot.applyFix";

/**
 * VS Code drops the version from the edit of a code action, and would apply it to a text that has changed since. So
 * each action becomes a command, which looks first.
 */
export async function guardedActions(
  client: Client,
  ...[document, range, context, token]: [TextDocument, Range, CodeActionContext, CancellationToken, ...unknown[]]
): Promise<CodeAction[]> {
  const to = client.code2ProtocolConverter;
  const params = {
    textDocument: to.asTextDocumentIdentifier(document),
    range: to.asRange(range),
    context: await to.asCodeActionContext(context, token),
  };
  const actions = await client
    .sendRequest(CodeActionRequest.type, params, token)
    .catch((error: unknown) => client.handleFailedRequest(CodeActionRequest.type, token, error, null, false));
  return ((actions ?? []) as ServerAction[]).map((action) => {
    const guarded = new CodeAction(action.title, CodeActionKind.QuickFix);
    guarded.isPreferred = action.isPreferred;
    guarded.diagnostics = action.diagnostics?.map((one) => client.protocol2CodeConverter.asDiagnostic(one));
    guarded.command = { title: action.title, command: APPLY_FIX, arguments: [action] };
    return guarded;
  });
}

export async function applyFix(client: Client, previews: Previews, { edit, command }: ServerAction): Promise<void> {
  const [change] = edit?.documentChanges ?? [];
  if (change && TextDocumentEdit.is(change)) {
    const uri = client.protocol2CodeConverter.asUri(change.textDocument.uri);
    const document = workspace.textDocuments.find((one) => one.uri.toString() === uri.toString());
    const isCurrent = (): boolean => document?.isClosed === false && document.version === change.textDocument.version;
    const edits = (change.edits as ServerEdit[]).map((one) => client.protocol2CodeConverter.asTextEdit(one));
    const question = Object.values(edit?.changeAnnotations ?? {}).find(({ needsConfirmation }) => needsConfirmation);
    if (document && isCurrent() && question && !(await previews.confirm(document, edits, question))) return;

    const whole = new WorkspaceEdit();
    whole.set(uri, edits);
    // Not marked as a refactoring, which VS Code would save.
    if (!isCurrent() || !(await workspace.applyEdit(whole))) {
      return void window.showInformationMessage(
        "The file has changed since this fix was offered, so it was not applied.",
      );
    }
  }
  if (command) await execute(client, command.command, ...(command.arguments ?? []));
}
