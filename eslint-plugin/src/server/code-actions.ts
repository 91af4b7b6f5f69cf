import {
  CodeActionKind,
  CodeActionTriggerKind,
  type ClientCapabilities,
  type CodeAction,
  type CodeActionParams,
} from "vscode-languageserver";
import { RUNTIME_PACKAGE } from "../catalog/index.ts";
import type { Problem } from "../check/check-file.ts";
import { editsOf, joinEdits } from "../check/edits.ts";
import type { FileEdits, Fix, Repair } from "../fixes/fix.ts";
import { withoutPrefix } from "../project/config.ts";
import { diagnosticOf } from "./diagnostics.ts";
import { disableForLine } from "./disable-line.ts";
import type { OpenDocument } from "./document.ts";
import { COMMANDS, type DocumentVersion, type FixNotice } from "./protocol.ts";
import { workspaceEdit } from "./workspace-edit.ts";
import type { Workspace } from "./workspace.ts";

/** A fix that spans more lines than this, imports aside, is shown before it is made. */
const LARGE_EDIT_LINES = 12;

export interface ActionContext {
  readonly workspace: Workspace;
  readonly capabilities: ClientCapabilities;
  readonly isSurefootExtension: boolean;
  readonly repairOf: (problem: Problem) => Repair;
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

  const repairs = here.map((problem) => ({ problem, ...context.repairOf(problem) }));
  const fixes = repairs.flatMap(({ problem, fixes: offered }) =>
    offered
      .filter(({ files }) => files.every((part) => context.workspace.holds(part.file)))
      .map((fix, rank): CodeAction => ({
        ...actionFor(problem),
        title: fix.title,
        isPreferred: rank === 0,
        edit: workspaceEdit(fix.files, context, fix.files.some(isLarge) ? fix : undefined),
        command: { title: fix.title, command: COMMANDS.afterFix, arguments: [noticeOf(document.uri, [fix])] },
      })),
  );
  const refusals = repairs.flatMap(({ problem, refused }) =>
    refused && context.capabilities.textDocument?.codeAction?.disabledSupport
      ? { ...actionFor(problem), title: `Fix ${withoutPrefix(problem.ruleId)}`, disabled: { reason: refused } }
      : [],
  );
  const disables = here.map((problem) => ({
    ...actionFor(problem),
    title: `Disable ${withoutPrefix(problem.ruleId)} for this line`,
    edit: workspaceEdit([{ file, edits: [disableForLine(file, problem)], importEdits: [] }], context),
  }));
  return [...fixes, ...(fixes.length > 0 ? [fixAllAction(document)] : []), ...refusals, ...disables];
}

const isLarge = ({ file, edits }: FileEdits): boolean =>
  joinEdits(file.text, edits).text.split("\n").length > LARGE_EDIT_LINES;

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
    importsRuntime: fixes.some(({ files }) =>
      files.flatMap(editsOf).some(({ text }) => text.includes(RUNTIME_PACKAGE)),
    ),
  };
}
