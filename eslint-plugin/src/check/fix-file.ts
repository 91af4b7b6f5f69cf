import { isIncomplete } from "../fixes/edit/set-up.ts";
import type { Fix } from "../fixes/fix.ts";
import { parseSource, type ParsedFile } from "../project/parse.ts";
import { checkFile, type CheckOptions, type CheckResult } from "./check-file.ts";
import { Draft } from "./draft.ts";
import { applyEdits, combineFixes, editable, editsOf, type Obstacle } from "./edits.ts";
import { describeFailure } from "./failure.ts";

export interface FixOptions extends CheckOptions {
  readonly unsafe: boolean;
  /** Also the fixes after which the program throws until it is given a scope or a store. */
  readonly incomplete?: boolean;
  /** Leaves the stopgaps for a later call. */
  readonly withoutStopgaps?: boolean;
  readonly obstacle: Obstacle;
}

export interface FixResult {
  /** The repaired file, which always parses. It is the given file if nothing changed it. */
  readonly file: ParsedFile;
  readonly applied: readonly Fix[];
  /** What is left in `file`. */
  readonly remaining: CheckResult;
  /** Why some fix that was on offer has not been applied. */
  readonly failure?: string;
  /** A stopgap was left for a later call. */
  readonly hasStopgap?: boolean;
}

// Fixes go in one by one while checking this much text again is cheap. Each then sees the work of those before it:
// the names they took, and the import that only it still uses.
const ONE_BY_ONE_CHARACTERS = 1_000_000;
const SPARE_PASSES = 10;

/** Applies each problem's preferred fix to the draft, in passes, until none is left. Never throws. */
export function fixFile(original: ParsedFile, draft: Draft, options: FixOptions): FixResult {
  const before = checkFile(original, draft.project, options);
  const applied: Fix[] = [];
  const made: Edited[] = [];
  function unchanged(failure: string): FixResult {
    for (const { next, text } of made.toReversed()) draft.edit(next.path, { before: next.text, after: text });
    return { file: original, applied: [], remaining: before, failure };
  }
  let file = original;
  let remaining = before;
  try {
    for (let pass = 0; pass < 2 * before.problems.length + SPARE_PASSES; pass++) {
      if (remaining.failure) return unchanged(remaining.failure);
      const offered = remaining.problems
        .flatMap(({ finding }) => editable(finding.repair(), original.path, options.obstacle).fixes.slice(0, 1))
        .filter((fix) => (options.unsafe || !fix.unsafe) && (options.incomplete || !isIncomplete(fix)));
      const fixes = offered.filter((fix) => !(options.withoutStopgaps && fix.isStopgap));
      const result = { file, applied, remaining, hasStopgap: fixes.length < offered.length };
      if (fixes.length === 0) return result;
      const obstacle = options.obstacle(original);
      if (obstacle) return unchanged(obstacle);
      const step = firstStepThatParses(file, fixes);
      if (!step) return { ...result, failure: `"${fixes[0]?.title}" would leave code that does not parse.` };
      applied.push(...step.taken);
      for (const { next, text } of step.edited) {
        draft.edit(next.path, { before: text, after: next.text });
        if (next.path === file.path) file = next;
      }
      made.push(...step.edited);
      remaining = checkFile(file, draft.project, options);
    }
    return unchanged("Its fixes do not settle.");
  } catch (error) {
    return unchanged(describeFailure(error));
  }
}

interface Edited {
  readonly text: string;
  readonly next: ParsedFile;
}

function firstStepThatParses(checked: ParsedFile, fixes: Fix[]): { edited: Edited[]; taken: Fix[] } | undefined {
  const singles = fixes.map((fix) => [fix]);
  const attempts = fixes.length * checked.text.length > ONE_BY_ONE_CHARACTERS ? [fixes, ...singles] : singles;
  for (const attempt of attempts) {
    const { taken, files } = combineFixes(attempt);
    const edited = files.flatMap((part) => {
      const { path, text } = part.file;
      const next = parseSource(path, applyEdits(text, editsOf(part))).file;
      return next ? { text, next } : [];
    });
    if (edited.length === files.length) return { edited, taken };
  }
  return undefined;
}
