import {
  CodeActionKind,
  CodeActionTriggerKind,
  type ClientCapabilities,
  type CodeAction,
  type CodeActionParams,
  type Range,
} from "vscode-languageserver";
import { RUNTIME_PACKAGE } from "../catalog/index.ts";
import type { Problem } from "../check/check-file.ts";
import { applyEdits, editsOf, joinEdits } from "../check/edits.ts";
import type { FileEdits, Fix, Repair } from "../fixes/fix.ts";
import { withoutPrefix } from "../project/config.ts";
import { diagnosticOf } from "./diagnostics.ts";
import { digestOf } from "./digest.ts";
import { disableForLine } from "./disable-line.ts";
import type { OpenDocument } from "./document.ts";
import { titleIn } from "./fix-words.ts";
import { rangeOf } from "./locations.ts";
import { COMMANDS, type DocumentVersion, type FixData, type FixNotice } from "./protocol.ts";
import { installActions } from "./runtime-import.ts";
import { uriOfFile, workspaceEdit } from "./workspace-edit.ts";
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
  const installs = context.isSurefootExtension ? installActions(document, params) : [];
  return [...installs, ...findingActions(document, params, context)];
}

function findingActions(document: OpenDocument, params: CodeActionParams, context: ActionContext): CodeAction[] {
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
        title: titleIn(file.path, fix),
        isPreferred: rank === 0,
        edit: workspaceEdit(fix.files, context, fix.files.some(isLarge) ? fix : undefined),
        data: dataOf(fix, context),
        command: { title: fix.title, command: COMMANDS.afterFix, arguments: [noticeOf(document, [fix], context)] },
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

const dataOf = ({ files }: Fix, { workspace }: ActionContext): FixData => ({
  digests: Object.fromEntries(files.map(({ file }) => [uriOfFile(file.path, workspace), digestOf(file.text)])),
});

const isLarge = ({ file, edits }: FileEdits): boolean =>
  joinEdits(file.text, edits).text.split("\n").length > LARGE_EDIT_LINES;

/** Not of the kind `source.fixAll`, which editors run on save. */
function fixAllAction({ uri, version }: OpenDocument): CodeAction {
  const title = "Fix all Surefoot findings in this file";
  const target: DocumentVersion = { uri, version };
  return { title, kind: CodeActionKind.QuickFix, command: { title, command: COMMANDS.fixAll, arguments: [target] } };
}

/** Where the repair itself begins, once the imports above it have been edited too. */
function startAfter({ file, edits, importEdits }: FileEdits): Range {
  const start = edits[0]?.start ?? 0;
  const text = applyEdits(
    file.text.slice(0, start),
    importEdits.filter(({ end }) => end <= start),
  );
  return rangeOf({ file: { text }, start: text.length, end: text.length });
}

export function noticeOf({ uri }: OpenDocument, fixes: readonly Fix[], { workspace }: ActionContext): FixNotice {
  const edited = fixes
    .flatMap(({ files }) => files)
    .map((part) => ({ ...part, uri: uriOfFile(part.file.path, workspace) }));
  const other = edited.some((part) => part.uri === uri) ? undefined : edited[0];
  const all = (texts: (string | undefined)[]): string | undefined =>
    [...new Set(texts.filter(Boolean))].join(" ") || undefined;
  return {
    uri,
    elsewhere: other && { uri: other.uri, range: startAfter(other) },
    unsafe: all(fixes.map(({ unsafe }) => unsafe)),
    importsRuntime: fixes.some(({ files }) =>
      files.flatMap(editsOf).some(({ text }) => text.includes(RUNTIME_PACKAGE)),
    ),
  };
}
