import { realPath } from "../project/paths.ts";
import { isTestFile } from "../project/test-files.ts";
import { checkFiles } from "./check-files.ts";
import { EXIT_CLEAN, EXIT_ERRORS_FOUND } from "./exit.ts";
import { formatGithub } from "./formats/github.ts";
import { formatGitlab } from "./formats/gitlab.ts";
import { formatJson } from "./formats/json.ts";
import { formatMarkdown } from "./formats/markdown.ts";
import { formatPretty } from "./formats/pretty.ts";
import { formatSarif } from "./formats/sarif.ts";
import { formatShort } from "./formats/short.ts";
import type { RunOptions } from "./job.ts";
import { coverageLines, coverageOfRun } from "./outcome.ts";
import { countLevel } from "./report.ts";
import { findFork } from "./since/earlier.ts";
import { findingsSince } from "./since/findings.ts";
import { findTargets } from "./targets.ts";
import { count, printable, shownPath } from "./terminal.ts";

export const FORMATS = {
  pretty: formatPretty,
  json: formatJson,
  sarif: formatSarif,
  github: formatGithub,
  gitlab: formatGitlab,
  markdown: formatMarkdown,
  short: formatShort,
} as const;

interface CheckFlags extends RunOptions {
  readonly format: keyof typeof FORMATS;
  readonly maxWarnings?: number;
  readonly since?: string;
}

export async function check(
  paths: readonly string[],
  { format, maxWarnings = Infinity, since, ...flags }: CheckFlags,
): Promise<number> {
  const ignored = new Set<string>();
  const targets = findTargets(paths, { ...flags, ignored });
  const fork = since === undefined ? undefined : findFork(since, paths);
  const run = await checkFiles(targets, { ...flags, withReach: fork !== undefined });
  const coverage = coverageOfRun(run, ignored);
  const withGone = format === "pretty" || format === "markdown";
  const compared = fork && (await findingsSince(fork, run.reports, { ...flags, withGone }));
  const [reports, { unparsedImports }] = [compared?.reports ?? run.reports, run];
  process.stdout.write(`${FORMATS[format]({ reports, coverage, change: compared?.change })}\n`);

  for (const { path, messages } of run.reports) if (messages.length > 0) unparsedImports.delete(realPath(path));
  for (const [path, { line, column, message }] of [...unparsedImports].sort(([a], [b]) => (a < b ? -1 : 1))) {
    console.error(
      `${shownPath(path)}:${line}:${column}: Imports from this file were not followed. ${printable(message)}`,
    );
  }
  // These go to a file, and the two that are arrays have no room for it.
  if (["json", "gitlab", "sarif"].includes(format)) console.error(coverageLines(coverage).join("\n"));
  const tests = targets.filter(({ path, looseRoot }) => isTestFile(path, looseRoot)).length;
  if (tests > 0 && format === "pretty") console.log(`Test files give no findings (${tests} named).`);

  const warnings = countLevel(reports, "warn");
  if (warnings > maxWarnings) console.error(`${count(warnings, "warning")}, and --max-warnings allows ${maxWarnings}.`);
  return countLevel(reports, "error") > 0 || warnings > maxWarnings ? EXIT_ERRORS_FOUND : EXIT_CLEAN;
}
