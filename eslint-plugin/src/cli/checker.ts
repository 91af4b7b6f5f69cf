import { attached } from "../analysis/attached.ts";
import { checkFile } from "../check/check-file.ts";
import { RULE_PREFIX, type Config } from "../project/config.ts";
import type { ParseError } from "../project/parse.ts";
import { realPath } from "../project/paths.ts";
import { CACHE_SIZE_OF_RUN, createProject, type ProjectFiles } from "../project/project.ts";
import { readSource } from "../project/read.ts";
import { surelyParses } from "../project/syntax-check.ts";
import { isTestFile } from "../project/test-files.ts";
import { rules } from "../rules/index.ts";
import { digestOf } from "./cache/observations.ts";
import { Recorder, type Subject } from "./cache/recorder.ts";
import type { RecordsData } from "./cache/records.ts";
import type { Job, RunOptions } from "./job.ts";
import { isUnread, reportOf, reportOfUnparsed, type FileReport } from "./report.ts";
import type { Target } from "./targets.ts";

export interface Checked {
  readonly report: FileReport;
  readonly unparsedImports: readonly (readonly [string, ParseError])[];
}

/** What one thread checks its files with. */
export interface Checker {
  /** An earlier run's result, if a check would give the same. */
  readonly recall: (target: Target) => Checked | undefined;
  readonly check: (target: Target) => Checked;
  /** What `check` has added to the cache. */
  readonly records: RecordsData | undefined;
}

export function createChecker(files: Job["files"], options: RunOptions, earlier?: RecordsData): Checker {
  const realPaths = new Map(files.map((file) => [file.path, file.realPath]));
  const realPathOf = (path: string): string => realPaths.get(path) ?? realPath(path);
  const settings = { realPathOf, sharesWork: true, isFrozen: true, cacheSize: CACHE_SIZE_OF_RUN };
  const recorder = options.cache ? new Recorder(settings, earlier) : undefined;
  const project = recorder?.project ?? createProject(settings);
  // A failure may be the machine's, such as a lack of stack.
  const isLasting = ({ report }: Checked): boolean => !isUnread(report);
  return {
    recall: (target) => recorder?.recall(subjectOf(target)),
    check(target) {
      const work = (): Checked => checkTarget(target, project, options);
      return recorder ? recorder.record(subjectOf(target), work, isLasting) : work();
    },
    records: recorder?.records.data,
  };
}

const digestOfConfig = attached(({ levels, vocabulary }: Config) => digestOf([levels, vocabulary]));

/** Its stamp covers all that a check knows of a file without asking the project. */
function subjectOf({ path, realPath, looseRoot, config }: Target): Subject {
  const held = config.baseline?.heldFor(path);
  const parts = [digestOfConfig(config), held && digestOf(held), isTestFile(path, looseRoot)];
  return { kind: "check", path, stamp: [...parts, realPath === path ? "" : realPath].join() };
}

function checkTarget({ path, looseRoot, config }: Target, project: ProjectFiles, options: RunOptions): Checked {
  if (isTestFile(path, looseRoot) && hasNothingToReport(path))
    return { report: { path, messages: [], suppressed: [] }, unparsedImports: [] };
  const { file, error } = project.loadOnce(path);
  if (!file) return { report: reportOfUnparsed(path, error), unparsedImports: [] };
  const { preset, withReach } = options;
  const result = checkFile(file, project, { rules, preset, config, looseRoot, withReach, withCoverage: true });
  const unparsedImports = [...result.imports].flatMap(([imported, { error }]) =>
    error ? [[imported, error] as const] : [],
  );
  const report = reportOf(file, result, { withUnusedDirectives: options.reportUnusedDisableDirectives });
  return { report, unparsedImports };
}

/** No rule runs on a test, so all that it can have is a syntax error, or a comment that disables one of ours in vain. */
function hasNothingToReport(path: string): boolean {
  const { text } = readSource(path);
  return text !== undefined && !text.includes(RULE_PREFIX) && surelyParses(path, text);
}
