import {
  CodeActionKind,
  CodeActionTriggerKind,
  type ClientCapabilities,
  type CodeAction,
  type CodeActionParams,
  type WorkspaceEdit,
} from "vscode-languageserver";
import { RUNTIME_PACKAGE } from "../catalog/index.ts";
import type { Problem } from "../check/check-file.ts";
import { editsOf, joinEdits } from "../check/edits.ts";
import type { Fix, TextEdit } from "../fixes/fix.ts";
import { withoutPrefix } from "../project/config.ts";
import { diagnosticOf } from "./diagnostics.ts";
import { disableForLine } from "./disable-line.ts";
import type { OpenDocument } from "./document.ts";
import { COMMANDS, type DocumentVersion, type FixNotice } from "./protocol.ts";
import type { Workspace } from "./workspace.ts";

/** A fix that spans more lines than this, imports aside, is shown before it is made. */
const LARGE_EDIT_LINES = 12;

export interface ActionContext {
  readonly workspace: Workspace;
  readonly capabilities: ClientCapabilities;
  readonly isSurefootExtension: boolean;
  readonly fixesOf: (problem: Problem) => readonly Fix[];
}

export function codeActions(document: OpenDocument, params: CodeActionParams, context: ActionContext): CodeAction[] {
  const { only, triggerKind } = params.context;
  // An editor that asks by itself for one kind of action is saving the file.
  if (only?.length && (triggerKind === CodeActionTriggerKind.Automatic || !only.includes(CodeActionKind.QuickFix)))
    return [];
  const file = document.isSettled ? document.inspection?.checked?.file : undefined;
  if (!file) return [];

  const problems = document.inspection?.problems ?? [];
  const [start, end] = [document.offsetAt(params.range.start), document.offsetAt(params.range.end)];
  const here = problems.filter(({ finding: { place } }) => place.start <= end && start <= place.end);
  const actionFor = (problem: Problem): Pick<CodeAction, "kind" | "diagnostics"> => ({
    kind: CodeActionKind.QuickFix,
    diagnostics: [diagnosticOf(problem, context.workspace.locateNow) ?? []].flat(),
  });

  const fixes = here.flatMap((problem) =>
    context.fixesOf(problem).map((fix, rank): CodeAction => {
      const isLarge = joinEdits(file.text, fix.edits).text.split("\n").length > LARGE_EDIT_LINES;
      return {
        ...actionFor(problem),
        title: fix.title,
        isPreferred: rank === 0,
        edit: versionedEdit(document, editsOf(fix), context.capabilities, isLarge ? fix : undefined),
        command: { title: fix.title, command: COMMANDS.afterFix, arguments: [noticeOf(document.uri, [fix])] },
      };
    }),
  );
  const disables = here.map((problem) => ({
    ...actionFor(problem),
    title: `Disable ${withoutPrefix(problem.ruleId)} for this line`,
    edit: versionedEdit(document, [disableForLine(file, problem)], context.capabilities),
  }));
  return [...fixes, ...(fixes.length > 0 ? [fixAllAction(document)] : []), ...disables];
}

/** Not of the kind `source.fixAll`, which editors run on save. */
function fixAllAction({ uri, version }: OpenDocument): CodeAction {
  const title = "Fix all Surefoot findings in this file";
  const target: DocumentVersion = { uri, version };
  return { title, kind: CodeActionKind.QuickFix, command: { title, command: COMMANDS.fixAll, arguments: [target] } };
}

export function noticeOf(uri: string, fixes: readonly Fix[]): FixNotice {
  const all = (texts: (string | undefined)[]): string | undefined =>
    [...new Set(texts.filter(Boolean))].join(" ") || undefined;
  return {
    uri,
    unsafe: all(fixes.map(({ unsafe }) => unsafe)),
    importsRuntime: fixes.some((fix) => editsOf(fix).some(({ text }) => text.includes(RUNTIME_PACKAGE))),
  };
}

/** The edits as one step, which an editor refuses for any other version of the document. */
export function versionedEdit(
  document: OpenDocument,
  edits: readonly TextEdit[],
  { workspace }: ClientCapabilities,
  preview?: Pick<Fix, "title" | "unsafe">,
): WorkspaceEdit {
  const changes = edits.map((edit) => ({ range: document.rangeOf(edit), newText: edit.text }));
  const textDocument = { uri: document.uri, version: document.version };
  if (!preview || !workspace?.workspaceEdit?.changeAnnotationSupport)
    return { documentChanges: [{ textDocument, edits: changes }] };
  return {
    documentChanges: [{ textDocument, edits: changes.map((change) => ({ ...change, annotationId: "fix" })) }],
    changeAnnotations: { fix: { label: preview.title, description: preview.unsafe, needsConfirmation: true } },
  };
}
