import type { FileEdits, Fix } from "../fixes/fix.ts";
import { describeFix, editsOf, joinEdits } from "./edits.ts";

/** In the form that ESLint reports. */
export interface Suggestion {
  readonly desc: string;
  readonly fix: { readonly range: [number, number]; readonly text: string };
}

export type Suggester = (fixes: readonly Fix[]) => Suggestion[];

export const staysIn = (path: string, { files }: Fix): boolean => files.every(({ file }) => file.path === path);

const MAX_REPEATED_TEXT = 4_000_000;
const NEAR = 2000;

/**
 * Turns the fixes that stay in one file into ESLint's suggestions, which are one replacement each. That repeats all the
 * text between a new import and the fault, so in a bundle with many faults the later ones that lie far off get none.
 */
export function suggester({ path, text }: FileEdits["file"]): Suggester {
  let repeated = 0;
  return (fixes) =>
    fixes.flatMap((fix) => {
      const edits = fix.files.flatMap(editsOf);
      const span = (edits.at(-1)?.end ?? 0) - (edits[0]?.start ?? 0);
      if (!staysIn(path, fix) || (span > NEAR && repeated > MAX_REPEATED_TEXT)) return [];
      repeated += span;
      const { start, end, text: replacement } = joinEdits(text, edits);
      return { desc: describeFix(fix), fix: { range: [start, end], text: replacement } };
    });
}
