import type { Fix } from "../fixes/fix.ts";
import { parseSource, type ParsedFile } from "../project/parse.ts";
import type { ProjectFiles } from "../project/project.ts";
import { checkFile, type CheckOptions, type CheckResult } from "./check-file.ts";
import { applyEdits, combineFixes } from "./edits.ts";
import { describeFailure } from "./failure.ts";

export interface FixOptions extends CheckOptions {
  readonly unsafe: boolean;
}

export interface FixResult {
  /** The repaired file, which always parses. It is the given file if nothing was applied. */
  readonly file: ParsedFile;
  readonly applied: readonly Fix[];
  /** What is left in `file`. */
  readonly remaining: CheckResult;
  /** Why some fix that was on offer has not been applied. */
  readonly failure?: string;
}

// Fixes go in one by one while checking this much text again is cheap. Each then sees the work of those before it:
// the names they took, and the import that only it still uses.
const ONE_BY_ONE_CHARACTERS = 1_000_000;
const SPARE_PASSES = 10;

/** Applies each problem's preferred fix, in memory and in passes, until none is left. Never throws. */
export function fixFile(original: ParsedFile, project: ProjectFiles, options: FixOptions): FixResult {
  const before = checkFile(original, project, options);
  const unchanged = (failure: string): FixResult => ({ file: original, applied: [], remaining: before, failure });
  const applied: Fix[] = [];
  let file = original;
  let remaining = before;
  try {
    for (let pass = 0; pass < 2 * before.problems.length + SPARE_PASSES; pass++) {
      if (remaining.failure) return unchanged(remaining.failure);
      const fixes = remaining.problems
        .flatMap(({ finding }) => finding.fixes().slice(0, 1))
        .filter((fix) => options.unsafe || !fix.unsafe);
      if (fixes.length === 0) return { file, applied, remaining };
      const step = firstStepThatParses(file, fixes);
      if (!step)
        return { file, applied, remaining, failure: `"${fixes[0]?.title}" would leave code that does not parse.` };
      applied.push(...step.taken);
      file = step.file;
      remaining = checkFile(file, project, options);
    }
    return unchanged("Its fixes do not settle.");
  } catch (error) {
    return unchanged(describeFailure(error));
  }
}

function firstStepThatParses(file: ParsedFile, fixes: Fix[]): { file: ParsedFile; taken: Fix[] } | undefined {
  const singles = fixes.map((fix) => [fix]);
  const attempts = fixes.length * file.text.length > ONE_BY_ONE_CHARACTERS ? [fixes, ...singles] : singles;
  for (const attempt of attempts) {
    const { taken, edits } = combineFixes(attempt);
    const next = parseSource(file.path, applyEdits(file.text, edits)).file;
    if (next) return { file: next, taken };
  }
  return undefined;
}
