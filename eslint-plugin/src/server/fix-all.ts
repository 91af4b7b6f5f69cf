import { diffLines } from "diff";
import type { Connection } from "vscode-languageserver";
import { Draft } from "../check/draft.ts";
import { fixFile, type FixResult } from "../check/fix-file.ts";
import { isIncomplete } from "../fixes/edit/set-up.ts";
import type { TextEdit } from "../fixes/fix.ts";
import { noticeOf, type ActionContext } from "./code-actions.ts";
import type { OpenDocument } from "./document.ts";
import { ALL, describeHeldBack, questionAbout } from "./fix-words.ts";
import type { FixNotice } from "./protocol.ts";
import { ask, tell } from "./tell.ts";
import { workspaceEdit } from "./workspace-edit.ts";

const OUTDATED = "The file has changed since Surefoot worked out the fixes, so none was applied. Try again.";

/** Applies each finding's preferred fix as one edit, the unsafe ones only if the user agrees. */
export async function fixAll(
  document: OpenDocument,
  version: number,
  context: ActionContext & { readonly connection: Connection },
): Promise<FixNotice | undefined> {
  const { connection, workspace, repairOf } = context;
  const say = (message: string): undefined => void tell(context, "Info", message);
  if (document.version !== version) return say(OUTDATED);
  if (!document.isSettled) return say("Surefoot cannot fix this file while it has a syntax error.");
  const checked = document.inspection?.checked;
  if (!checked) return say(document.inspection?.failure ?? "Surefoot is set to ignore this file.");

  const plan = (unsafe: boolean): FixResult & Pick<Draft, "changes"> => {
    const draft = new Draft(workspace.unsavedText);
    const options = { ...checked.options, unsafe, obstacle: workspace.obstacle };
    return { ...fixFile(checked.file, draft, options), changes: draft.changes };
  };
  let chosen = plan(true);
  const own = checked.file.path;
  if (chosen.applied.some(({ unsafe }) => unsafe)) {
    const safe = plan(false);
    const answer = await ask(context, questionAbout(own, chosen.applied, safe.applied.length > 0));
    if (!answer) return undefined;
    if (answer !== ALL) chosen = safe;
    if (document.version !== version || workspace.document(document.uri) !== document) return say(OUTDATED);
  }
  const held = chosen.remaining.problems.flatMap((one) => repairOf(one).fixes.slice(0, 1)).filter(isIncomplete);
  const heldBack = held.length > 0 ? describeHeldBack(own, held) : undefined;
  if (chosen.applied.length === 0) return say(chosen.failure ?? heldBack ?? "Surefoot has no fix for this file.");

  const files = Array.from(chosen.changes, ([path, { before, after }]) => ({
    file: { path, text: before },
    edits: changedLines(before, after),
    importEdits: [],
  }));
  if (!files.every(({ file }) => workspace.holds(file))) return say(OUTDATED);
  const edit = workspaceEdit(files, context);
  const { applied } = await connection.workspace.applyEdit({ label: "Fix all Surefoot findings", edit });
  if (!applied) return say(OUTDATED);
  if (chosen.failure) say(`Some fixes were left out. ${chosen.failure}`);
  if (heldBack) say(heldBack);
  return { ...noticeOf(document, chosen.applied, context), unsafe: undefined };
}

/** Small edits keep the cursor, the folds and the breakpoints in their places. */
function changedLines(before: string, after: string): TextEdit[] {
  const edits: TextEdit[] = [];
  let at = 0;
  for (const { added, removed, value } of diffLines(before, after)) {
    const end = added ? at : at + value.length;
    if (added || removed) {
      const previous = edits.at(-1)?.end === at ? edits.pop() : undefined;
      edits.push({ start: previous?.start ?? at, end, text: (previous?.text ?? "") + (added ? value : "") });
    }
    at = end;
  }
  return edits;
}
