import { CodeAction, CodeActionKind, commands, window, workspace, WorkspaceEdit } from "vscode";
import type { CancellationToken, CodeActionContext, Range, TextDocument } from "vscode";
import { CodeActionRequest, ExecuteCommandRequest, TextDocumentEdit } from "vscode-languageclient/node";
import type { CodeAction as ServerAction, LanguageClient, TextEdit as ServerEdit } from "vscode-languageclient/node";
import { digestOf } from "../../eslint-plugin/src/server/digest.ts";
import { withQuotes } from "../../eslint-plugin/src/server/markdown.ts";
import { INSTALL_RUNTIME, type FixData } from "../../eslint-plugin/src/server/protocol.ts";
import type { Previews } from "./preview.ts";

export const APPLY_FIX = "surefoot.applyFix";

/**
 * VS Code drops the version from the edit of a code action, and would apply it to a text that has changed since. So
 * each action becomes a command, which looks first.
 */
export async function guardedActions(
  client: LanguageClient,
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
    const guarded = new CodeAction(withQuotes(action.title), CodeActionKind.QuickFix);
    guarded.isPreferred = action.isPreferred;
    guarded.diagnostics = action.diagnostics?.map((one) => client.protocol2CodeConverter.asDiagnostic(one));
    if (action.disabled) guarded.disabled = { reason: withQuotes(action.disabled.reason) };
    guarded.command = { title: action.title, command: APPLY_FIX, arguments: [action] };
    return guarded;
  });
}

export const execute = (client: LanguageClient, command: string, ...values: unknown[]): Promise<unknown> =>
  client.sendRequest(ExecuteCommandRequest.type, { command, arguments: values });

export async function applyFix(client: LanguageClient, previews: Previews, action: ServerAction): Promise<void> {
  if (action.edit && !(await applyEdits(client, previews, action))) return;
  if (!action.command) return;
  const { command, arguments: values = [] } = action.command;
  await (command === INSTALL_RUNTIME
    ? commands.executeCommand(command, ...values)
    : execute(client, command, ...values));
}

/** Edits all of a fix's files in one step, or none. Tells which. */
async function applyEdits(client: LanguageClient, previews: Previews, { edit, data }: ServerAction): Promise<boolean> {
  const from = client.protocol2CodeConverter;
  const changes = (edit?.documentChanges ?? []).filter(TextDocumentEdit.is);
  const files = await Promise.all(
    changes.map(async ({ textDocument: { uri, version }, edits }) => {
      const document = await workspace.openTextDocument(from.asUri(uri));
      const digest = (data as FixData | undefined)?.digests[uri];
      const isCurrent = (): boolean =>
        digest ? digestOf(document.getText()) === digest : document.version === version;
      return { document, isCurrent, edits: (edits as ServerEdit[]).map((one) => from.asTextEdit(one)) };
    }),
  );
  const areCurrent = (): boolean => files.every(({ document, isCurrent }) => !document.isClosed && isCurrent());
  const question = Object.values(edit?.changeAnnotations ?? {}).find(({ needsConfirmation }) => needsConfirmation);
  if (question && areCurrent() && !(await previews.confirm(files, question))) return false;

  const whole = new WorkspaceEdit();
  for (const { document, edits } of files) whole.set(document.uri, edits);
  // Not marked as a refactoring, which VS Code would save.
  if (areCurrent() && (await workspace.applyEdit(whole))) return true;
  void window.showInformationMessage("A file has changed since this fix was offered, so it was not applied.");
  return false;
}
