import type { SourceFile } from "../analysis/source.ts";

export interface TextEdit {
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

export interface FileEdits {
  /** The text that the edits are for. */
  readonly file: Pick<SourceFile, "path" | "text">;
  /** The repair itself: sorted, and never overlapping. */
  readonly edits: readonly TextEdit[];
  /** Edits to import statements. Several fixes in one file often share these, so they are kept apart. */
  readonly importEdits: readonly TextEdit[];
}

/** One way to repair a finding. */
export interface Fix {
  /** What it does, in the imperative: "Derive the key from the intent". */
  readonly title: string;
  /** Set when a run that works now could go wrong after the fix: what could happen. It ends with `needs`. */
  readonly unsafe?: string;
  /** What the program lacks for the fixed code to run, each with the step that adds it. */
  readonly needs?: readonly string[];
  /** It only makes do with the code as it is, and other fixes may open the way to a better one. */
  readonly isStopgap?: boolean;
  /** To be applied together or not at all. A helper's file comes before its caller's. */
  readonly files: readonly FileEdits[];
}

/** The fixes on offer, the preferred one first, or why there is none and what to do by hand. */
export type Repair =
  | { readonly fixes: readonly [Fix, ...Fix[]]; readonly refused?: undefined }
  | { readonly fixes: readonly []; readonly refused: string };

/** The fixes, or `otherwise` if there are none. */
export const offer = ([first, ...others]: readonly Fix[], otherwise: Repair): Repair =>
  first ? { fixes: [first, ...others] } : otherwise;

/** Tries another way if a repair is refused. If both are, the first one's reason stands. */
export const orInstead = (repair: Repair, other: () => Repair): Repair =>
  repair.refused ? offer(other().fixes, repair) : repair;

/** What a fix says about itself. */
export type Description = Pick<Fix, "title" | "unsafe" | "isStopgap">;

/** Grades a fix by what it could break. With no risk, it is safe. */
export function unsafeBecause(...risks: (string | false | undefined)[]): Pick<Description, "unsafe"> {
  const said = [...new Set(risks.filter(Boolean))].join(" ");
  return said ? { unsafe: said } : {};
}

/** The title of a fix that does those of these things that are given. */
export const titleOf = (...steps: (string | false | undefined)[]): string =>
  steps
    .filter(Boolean)
    .join(", and ")
    .replace(/^./, (first) => first.toUpperCase());
