import { realPath } from "../project/paths.ts";
import { isTestFile } from "../project/test-files.ts";
import { checkFiles } from "./check-files.ts";
import { EXIT_CLEAN, EXIT_ERRORS_FOUND } from "./exit.ts";
import { formatGithub } from "./formats/github.ts";
import { formatGitlab } from "./formats/gitlab.ts";
import { formatJson } from "./formats/json.ts";
import { formatPretty } from "./formats/pretty.ts";
import { formatSarif } from "./formats/sarif.ts";
import type { RunOptions } from "./job.ts";
import { countLevel } from "./report.ts";
import { findTargets } from "./targets.ts";
import { count, printable, shownPath } from "./terminal.ts";

export const FORMATS = {
  pretty: formatPretty,
  json: formatJson,
  sarif: formatSarif,
  github: formatGithub,
  gitlab: formatGitlab,
} as const;

interface CheckFlags extends RunOptions {
  readonly format: keyof typeof FORMATS;
  readonly maxWarnings?: number;
}

export async function check(
  paths: readonly string[],
  { format, maxWarnings = Infinity, ...flags }: CheckFlags,
): Promise<number> {
  const targets = findTargets(paths, flags);
  const { reports, unparsedImports } = await checkFiles(targets, flags);
  process.stdout.write(`${FORMATS[format](reports)}\n`);

  for (const { path, messages } of reports) if (messages.length > 0) unparsedImports.delete(realPath(path));
  for (const [path, { line, column, message }] of [...unparsedImports].sort(([a], [b]) => (a < b ? -1 : 1))) {
    console.error(
      `${shownPath(path)}:${line}:${column}: Imports from this file were not followed. ${printable(message)}`,
    );
  }
  const tests = targets.filter(({ path, looseRoot }) => isTestFile(path, looseRoot)).length;
  if (tests > 0 && format === "pretty") console.log(`Test files give no findings (${tests} named).`);

  const warnings = countLevel(reports, "warn");
  if (warnings > maxWarnings) console.error(`${count(warnings, "warning")}, and --max-warnings allows ${maxWarnings}.`);
  return countLevel(reports, "error") > 0 || warnings > maxWarnings ? EXIT_ERRORS_FOUND : EXIT_CLEAN;
}
