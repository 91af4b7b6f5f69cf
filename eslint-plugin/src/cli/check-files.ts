import { checkFile } from "../check/check-file.ts";
import type { ParseError } from "../project/parse.ts";
import { createProject } from "../project/project.ts";
import { rules } from "../rules/index.ts";
import type { Preset } from "../rules/rule.ts";
import { startProgress } from "./progress.ts";
import { reportOf, reportOfUnparsed, type FileReport } from "./report.ts";
import type { Target } from "./targets.ts";

export interface RunOptions {
  readonly preset: Preset;
  readonly reportUnusedDisableDirectives?: boolean;
}

export interface Run {
  /** One for each target, in their order. */
  readonly reports: readonly FileReport[];
  /** By real path, the imported files that could not be followed. */
  readonly unparsedImports: Map<string, ParseError>;
}

export function checkFiles(targets: readonly Target[], options: RunOptions): Run {
  const project = createProject({ sharesWork: true });
  const unparsedImports = new Map<string, ParseError>();
  const progress = startProgress("Checking", targets.length);
  const reports = targets.map(({ path, config, looseRoot }) => {
    progress.step();
    const { file, error } = project.loadOnce(path);
    if (!file) return reportOfUnparsed(path, error);
    const result = checkFile(file, project, { rules, preset: options.preset, config, looseRoot });
    for (const [imported, { error }] of result.imports) if (error) unparsedImports.set(imported, error);
    return reportOf(file, result, options.reportUnusedDisableDirectives);
  });
  progress.end();
  return { reports, unparsedImports };
}
