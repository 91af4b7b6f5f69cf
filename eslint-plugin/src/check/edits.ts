import type { Description, Fix, TextEdit } from "../fixes/fix.ts";

/** The title, then what the user must know before taking the fix. */
export const describeFix = ({ title, unsafe }: Description): string => (unsafe ? `${title}. Unsafe: ${unsafe}` : title);

/** Every edit of a fix, in the order of the text. */
export function editsOf(fix: Fix): TextEdit[] {
  return inTextOrder([...fix.importEdits, ...fix.edits]);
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

const MAX_REPEATED_TEXT = 4_000_000;
const NEAR = 2000;

/**
 * Joins the edits of one file's fixes for ESLint, whose suggestions are one replacement each. That repeats all the text
 * between a new import and the fault, so in a bundle with many faults the later ones that lie far off get none.
 */
export function suggestionJoiner(text: string): (edits: readonly TextEdit[]) => TextEdit | undefined {
  let repeated = 0;
  return (edits) => {
    const span = (edits.at(-1)?.end ?? 0) - (edits[0]?.start ?? 0);
    if (span > NEAR && repeated > MAX_REPEATED_TEXT) return undefined;
    repeated += span;
    return joinEdits(text, edits);
  };
}

export function applyEdits(text: string, edits: readonly TextEdit[]): string {
  const joined = joinEdits(text, edits);
  return text.slice(0, joined.start) + joined.text + text.slice(joined.end);
}

/**
 * The fixes that can go in together, from the first on, and their edits. A fix waits if its edits overlap or touch
 * another's, or if it changes the imports in another way: each would add its own import of the runtime.
 */
export function combineFixes(fixes: readonly Fix[]): { taken: Fix[]; edits: TextEdit[] } {
  const taken: Fix[] = [];
  const edits: TextEdit[] = [];
  let importChange: string | undefined;
  for (const fix of fixes) {
    const change =
      fix.importEdits.length > 0 ? JSON.stringify(fix.importEdits.map((e) => [e.start, e.end, e.text])) : undefined;
    if (change && importChange && change !== importChange) continue;
    const added = change === importChange ? fix.edits : editsOf(fix);
    if (added.some((edit) => edits.some((other) => edit.start <= other.end && other.start <= edit.end))) continue;
    taken.push(fix);
    edits.push(...added);
    importChange ??= change;
  }
  return { taken, edits: inTextOrder(edits) };
}

function inTextOrder(edits: TextEdit[]): TextEdit[] {
  return edits.sort((a, b) => a.start - b.start || a.end - b.end);
}
