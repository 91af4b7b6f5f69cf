export interface TextEdit {
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

/** One way to repair a finding, by edits to the finding's own file. */
export interface Fix {
  /** What it does, in the imperative: "Derive the key from the intent". */
  readonly title: string;
  /** Set when a run that works now could go wrong after the fix: what could happen. It ends with `needs`. */
  readonly unsafe?: string;
  /** What the program lacks for the fixed code to run, each with the step that adds it. */
  readonly needs?: readonly string[];
  /** The repair itself: sorted, and never overlapping. */
  readonly edits: readonly TextEdit[];
  /** Edits to import statements. Several fixes in one file often share these, so they are kept apart. */
  readonly importEdits: readonly TextEdit[];
}

/** What a fix says about itself. */
export type Description = Pick<Fix, "title" | "unsafe">;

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
