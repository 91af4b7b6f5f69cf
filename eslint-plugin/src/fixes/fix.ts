export interface TextEdit {
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

/** One way to repair a finding, by edits to the finding's own file. */
export interface Fix {
  /** What it does, in the imperative: "Derive the key from the intent". */
  readonly title: string;
  /** Set when the fix could swallow or block a wanted action: what could happen. */
  readonly unsafe?: string;
  /** What the user should know about a fix that is safe, such as a line of set-up that it needs. */
  readonly note?: string;
  /** The repair itself: sorted, and never overlapping. */
  readonly edits: readonly TextEdit[];
  /** Edits to import statements. Several fixes in one file often share these, so they are kept apart. */
  readonly importEdits: readonly TextEdit[];
}

/** What a fix says about itself. */
export type Description = Pick<Fix, "title" | "unsafe" | "note">;

/** The title of a fix that does those of these things that are given. */
export const titleOf = (...steps: (string | false | undefined)[]): string =>
  steps
    .filter(Boolean)
    .join(", and ")
    .replace(/^./, (first) => first.toUpperCase());
