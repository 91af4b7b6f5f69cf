import { DiagnosticSeverity } from "vscode-languageserver";
import { coverageOf } from "../check/coverage.ts";
import type { Trouble, WorkspaceSummary } from "./protocol.ts";
import type { Survey } from "./survey.ts";
import type { Workspace } from "./workspace.ts";

/** What the survey has found, and what it could not look at. */
export function summaryOf(survey: Survey, workspace: Workspace, badConfigs: readonly Trouble[]): WorkspaceSummary {
  const { results, listing } = survey;
  // By real path. An open file with a syntax error counts, although its last text that parsed was checked.
  const halfTyped = new Map(workspace.documents.map(({ realPath, syntaxError }) => [realPath, syntaxError?.message]));
  const reasons = new Map<string, string>();
  for (const { realPath, failure, imports } of results.values()) {
    for (const [path, reason = halfTyped.get(path)] of [[realPath, failure] as const, ...imports])
      if (reason !== undefined) reasons.set(path, reason);
  }
  const unread = [
    ...listing.unreadable,
    ...[...reasons]
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(([path, reason]) => ({ uri: workspace.folders.uriOf(path), reason })),
  ];
  const findings = [...results.values()].flatMap(({ diagnostics }) => diagnostics.filter(({ code }) => code));
  const errors = findings.filter(({ severity }) => severity === DiagnosticSeverity.Error).length;
  return {
    files: [...results.values()].filter(({ realPath }) => !reasons.has(realPath)).length,
    errors,
    warnings: findings.length - errors,
    isCancelled: survey.isPartial,
    coverage: coverageOf(
      Array.from(results, ([path, { coverage }]) => ({ path, coverage })),
      { unreadFiles: unread.length, ignoredPaths: listing.ignored.size },
    ),
    unread,
    badConfigs,
  };
}
