import { checkFile } from "../check/check-file.ts";
import { RULE_PREFIX, type Config } from "../project/config.ts";
import type { ParseError } from "../project/parse.ts";
import { realPath } from "../project/paths.ts";
import { createProject } from "../project/project.ts";
import { readSource } from "../project/read.ts";
import { surelyParses } from "../project/syntax-check.ts";
import { isTestFile } from "../project/test-files.ts";
import { rules } from "../rules/index.ts";
import { BATCH_SIZE, type Job } from "./job.ts";
import { reportOf, reportOfUnparsed, type FileReport } from "./report.ts";

// In characters of source. One run never looks at a file again, so it can keep more than an editor does.
const CACHE_SIZE = 2_500_000;

export interface Batch {
  readonly index: number;
  readonly reports: readonly FileReport[];
  readonly unparsedImports: readonly (readonly [string, ParseError])[];
}

/** Checks the next batch that no thread has taken, until none is left. */
export function takeBatches({ files, taken }: Job, check: (index: number) => Batch): Batch[] {
  const batches: Batch[] = [];
  for (let index; (index = Atomics.add(taken, 0, 1)) * BATCH_SIZE < files.length;) batches.push(check(index));
  return batches;
}

export function batchChecker(job: Job, configOf: (at: number) => Config): (index: number) => Batch {
  const { files, options } = job;
  const realPaths = new Map(files.map((file) => [file.path, file.realPath]));
  const realPathOf = (path: string): string => realPaths.get(path) ?? realPath(path);
  const project = createProject({ realPathOf, sharesWork: true, isFrozen: true, cacheSize: CACHE_SIZE });
  return (index) => {
    const first = index * BATCH_SIZE;
    const unparsedImports: [string, ParseError][] = [];
    const reports = files.slice(first, first + BATCH_SIZE).map(({ path, looseRoot }, at) => {
      const config = configOf(first + at);
      if (isTestFile(path, looseRoot) && hasNothingToReport(path)) return { path, messages: [], suppressed: [] };
      const { file, error } = project.loadOnce(path);
      if (!file) return reportOfUnparsed(path, error);
      const result = checkFile(file, project, { rules, preset: options.preset, config, looseRoot });
      for (const [imported, { error }] of result.imports) if (error) unparsedImports.push([imported, error]);
      return reportOf(file, result, { withUnusedDirectives: options.reportUnusedDisableDirectives });
    });
    return { index, reports, unparsedImports };
  };
}

/** No rule runs on a test, so all that it can have is a syntax error, or a comment that disables one of ours in vain. */
function hasNothingToReport(path: string): boolean {
  const { text } = readSource(path);
  return text !== undefined && !text.includes(RULE_PREFIX) && surelyParses(path, text);
}
