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

/**
 * Checks a thread's own stretch of the batches, then helps with the others from their far end. So two threads seldom
 * index the same package, or parse the same imports.
 */
export function takeBatches({ taken, threads }: Job, thread: number, check: (index: number) => Batch): Batch[] {
  const all = [...taken.keys()];
  const [start, end] = [thread, thread + 1].map((at) => Math.floor((at * all.length) / threads));
  const order = [...all.slice(start, end), ...[...all.slice(end), ...all.slice(0, start)].reverse()];
  return order.flatMap((index) => (Atomics.exchange(taken, index, 1) === 0 ? check(index) : []));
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
      const { preset, withReach } = options;
      const result = checkFile(file, project, { rules, preset, config, looseRoot, withReach, withCoverage: true });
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
