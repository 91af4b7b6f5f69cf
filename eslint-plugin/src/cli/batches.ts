import { checkFile } from "../check/check-file.ts";
import type { Config } from "../project/config.ts";
import type { ParseError } from "../project/parse.ts";
import { createProject } from "../project/project.ts";
import { rules } from "../rules/index.ts";
import type { Preset } from "../rules/rule.ts";
import { reportOf, reportOfUnparsed, type FileReport } from "./report.ts";

/** Neighbouring files import the same helpers, so they are checked together. */
export const BATCH_SIZE = 32;
// In characters of source. One run never looks at a file again, so it can keep more than an editor does.
const CACHE_SIZE = 2_500_000;

export interface RunOptions {
  readonly preset: Preset;
  readonly baseline: boolean;
  readonly reportUnusedDisableDirectives?: boolean;
  readonly threads?: number;
}

/** A run's work, as plain data that every thread gets. */
export interface Job {
  readonly files: readonly { readonly path: string; readonly looseRoot: string }[];
  readonly options: RunOptions;
  /** How many batches have been taken. It lies in shared memory. */
  readonly taken: Int32Array;
}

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

export function batchChecker({ files, options }: Job, configOf: (at: number) => Config): (index: number) => Batch {
  const project = createProject({ sharesWork: true, cacheSize: CACHE_SIZE });
  return (index) => {
    const first = index * BATCH_SIZE;
    const unparsedImports: [string, ParseError][] = [];
    const reports = files.slice(first, first + BATCH_SIZE).map(({ path, looseRoot }, at) => {
      const { file, error } = project.loadOnce(path);
      if (!file) return reportOfUnparsed(path, error);
      const result = checkFile(file, project, {
        rules,
        preset: options.preset,
        config: configOf(first + at),
        looseRoot,
      });
      for (const [imported, { error }] of result.imports) if (error) unparsedImports.push([imported, error]);
      return reportOf(file, result, options.reportUnusedDisableDirectives);
    });
    return { index, reports, unparsedImports };
  };
}
