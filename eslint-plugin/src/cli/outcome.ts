import { coverageOf, type Coverage } from "../check/coverage.ts";
import { describeCoverage, describeMissingTools } from "../check/coverage-words.ts";
import { realPath } from "../project/paths.ts";
import type { Run } from "./check-files.ts";
import { isUnread, type FileReport } from "./report.ts";
import { printable } from "./terminal.ts";

/** What a format prints. */
export interface Outcome {
  /** With a `change`, they hold only what is new. */
  readonly reports: readonly FileReport[];
  readonly coverage: Coverage;
  readonly change?: Change;
}

export interface Change {
  readonly ref: string;
  /** The findings that there no longer are, at their earlier lines. */
  readonly gone: readonly FileReport[];
  /** How many findings are left out because they were there before. */
  readonly older: number;
}

export function coverageOfRun({ reports, unparsedImports }: Run, ignored: ReadonlySet<string>): Coverage {
  const unread = new Set([...reports.filter(isUnread).map(({ path }) => realPath(path)), ...unparsedImports.keys()]);
  return coverageOf(reports, { unreadFiles: unread.size, ignoredPaths: ignored.size });
}

export const coverageLines = (coverage: Coverage): string[] =>
  [describeCoverage(coverage), ...describeMissingTools(coverage.sdksWithoutTools)].map(printable);
