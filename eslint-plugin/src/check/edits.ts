import { basename } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { offer, type Description, type FileEdits, type Fix, type Repair, type TextEdit } from "../fixes/fix.ts";

/** The title, then what the user must know before taking the fix. */
export const describeFix = ({ title, unsafe }: Description): string => (unsafe ? `${title}. Unsafe: ${unsafe}` : title);

/** Every edit of a fix to one file, in the order of the text. */
export const editsOf = ({ edits, importEdits }: FileEdits): TextEdit[] => inTextOrder([...importEdits, ...edits]);

/** Why the file at a path must not be edited, as a sentence. */
export type Obstacle = (file: FileEdits["file"]) => string | undefined;

/** The repair, less the fixes that reach beyond the file at `own` into one that must not be edited. */
export function editable(repair: Repair, own: string, obstacle: Obstacle): Repair {
  const reasons = repair.fixes.map(({ files }) =>
    files.flatMap(({ file }) => {
      const why = file.path !== own && obstacle(file);
      return why ? `The fix also edits \`${basename(file.path)}\`. ${why}` : [];
    }),
  );
  const [refused] = reasons.flat();
  const fixes = repair.fixes.filter((_, at) => reasons[at]?.length === 0);
  return refused === undefined ? repair : offer(fixes, { fixes: [], refused });
}

/** The one replacement that does what the sorted `edits` do. */
export function joinEdits(text: string, edits: readonly TextEdit[]): TextEdit {
  const start = edits[0]?.start ?? 0;
  let end = start;
  let replacement = "";
  for (const edit of edits) {
    if (edit.start < end) throw new Error("The edits of a fix overlap");
    replacement += text.slice(end, edit.start) + edit.text;
    end = edit.end;
  }
  return { start, end, text: replacement };
}

export function applyEdits(text: string, edits: readonly TextEdit[]): string {
  const joined = joinEdits(text, edits);
  return text.slice(0, joined.start) + joined.text + text.slice(joined.end);
}

/**
 * The fixes that can go in together, from the first on, and their edits to each file. A fix waits if in any file its
 * edits overlap or touch another's, or it changes the imports in another way: each would add its own import of the runtime.
 */
export function combineFixes(fixes: readonly Fix[]): { taken: Fix[]; files: FileEdits[] } {
  const files = new Map<string, FileEdits>();
  function joined(added: FileEdits): FileEdits | undefined {
    const present = files.get(added.file.path);
    if (!present) return added;
    const hasImports = present.importEdits.length > 0;
    if (hasImports && added.importEdits.length > 0 && !isDeepStrictEqual(added.importEdits, present.importEdits))
      return undefined;
    const touches = (edit: TextEdit): boolean =>
      [present.edits, present.importEdits].some((all) =>
        all.some(({ start, end }) => edit.start <= end && start <= edit.end),
      );
    if ((hasImports ? added.edits : editsOf(added)).some(touches)) return undefined;
    return { ...(hasImports ? present : added), edits: [...present.edits, ...added.edits] };
  }
  const taken = fixes.filter((fix) => {
    const parts = fix.files.map(joined);
    if (!parts.every((part) => part !== undefined)) return false;
    for (const part of parts) files.set(part.file.path, part);
    return true;
  });
  return { taken, files: [...files.values()] };
}

function inTextOrder(edits: TextEdit[]): TextEdit[] {
  return edits.sort((a, b) => a.start - b.start || a.end - b.end);
}
