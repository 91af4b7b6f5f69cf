import { checkFile } from "../check/check-file.ts";
import type { ParseError } from "../project/parse.ts";
import { realPath } from "../project/paths.ts";
import { createProject } from "../project/project.ts";
import { isTestFile } from "../project/test-files.ts";
import { rules } from "../rules/index.ts";
import type { Preset } from "../rules/rule.ts";
import { EXIT_CLEAN, EXIT_ERRORS_FOUND } from "./exit.ts";
import { formatJson } from "./json.ts";
import { formatPretty } from "./pretty.ts";
import { countLevel, reportOf, reportOfUnparsed } from "./report.ts";
import { findTargets } from "./targets.ts";
import { count, printable, shownPath } from "./terminal.ts";

interface CheckFlags {
  readonly preset: Preset;
  readonly format: "pretty" | "json";
  readonly maxWarnings?: number;
}

export function check(paths: readonly string[], { preset, format, maxWarnings = Infinity }: CheckFlags): number {
  const targets = findTargets(paths);
  const project = createProject({ sharesWork: true });
  const unparsedImports = new Map<string, ParseError>();
  const reports = targets.map(({ path, config, looseRoot }) => {
    const { file, error } = project.loadOnce(path);
    if (!file) return reportOfUnparsed(path, error);
    const result = checkFile(file, project, { rules, preset, config, looseRoot });
    for (const [imported, { error }] of result.imports) if (error) unparsedImports.set(imported, error);
    return reportOf(file, result);
  });
  process.stdout.write(`${format === "json" ? formatJson(reports) : formatPretty(reports)}\n`);

  for (const { path, messages } of reports) if (messages.length > 0) unparsedImports.delete(realPath(path));
  for (const [path, { line, column, message }] of unparsedImports) {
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
