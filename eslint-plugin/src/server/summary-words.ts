import { count } from "../check/count.ts";
import { describeCoverage, describeMissingTools } from "../check/coverage-words.ts";
import type { Trouble, WorkspaceSummary } from "./protocol.ts";

const MAX_FILES_NAMED = 3;

/** Whether some of the workspace was not checked, or not by the project's own settings. */
export const hasGaps = ({ isCancelled, unread, badConfigs, coverage }: WorkspaceSummary): boolean =>
  isCancelled || unread.length + badConfigs.length + coverage.sdksWithoutTools.length > 0;

/** What was found, what was covered, and what was not. `nameOf` gives a file's name from its uri. */
export function describeSummary(summary: WorkspaceSummary, nameOf: (uri: string) => string): string[] {
  const { files, errors, warnings, isCancelled, coverage, unread, badConfigs } = summary;
  const named = (troubles: readonly Trouble[]): string =>
    troubles
      .slice(0, MAX_FILES_NAMED)
      .map(({ uri }) => `\`${nameOf(uri)}\``)
      .join(", ") + (troubles.length > MAX_FILES_NAMED ? ` and ${troubles.length - MAX_FILES_NAMED} more` : "");
  const found = [errors > 0 && count(errors, "error"), warnings > 0 && count(warnings, "warning")].filter(Boolean);
  const nothing = hasGaps(summary) ? "no findings in those" : "no findings";
  return [
    `Surefoot checked ${count(files, "file")}: ${found.join(" and ") || nothing}.`,
    ...(isCancelled ? ["The check was cancelled before the other files."] : []),
    ...(unread.length > 0 ? [`Not checked: ${named(unread)}.`] : []),
    ...(badConfigs.length > 0 ? [`Not valid, and so not applied as written: ${named(badConfigs)}.`] : []),
    describeCoverage(coverage),
    ...describeMissingTools(coverage.sdksWithoutTools),
  ];
}
