import { checkFile } from "../check/check-file.ts";
import { fixFile } from "../check/fix-file.ts";
import type { Fix } from "../fixes/fix.ts";
import { realPath } from "../project/paths.ts";
import { createProject } from "../project/project.ts";
import { readSource, withoutBom } from "../project/read.ts";
import { WordIndex } from "../project/word-index.ts";
import type { Preset, Rule } from "../rules/rule.ts";
import { startProgress } from "./progress.ts";
import { whyNotReplaceable } from "./replace-file.ts";
import { reportOf, reportOfUnparsed, type FileReport } from "./report.ts";
import type { Target } from "./targets.ts";

export interface FilePlan {
  readonly path: string;
  /** The whole text, with its byte-order mark. Absent when the file stays as it is. */
  readonly change?: { readonly before: string; readonly after: string };
  readonly applied: readonly Fix[];
  /** What is left after the change. */
  readonly remaining: FileReport;
  /** Why a fix on offer is not part of the change. */
  readonly failure?: string;
  readonly imports: readonly string[];
}

interface PlanOptions {
  readonly rules: readonly Rule[];
  readonly preset: Preset;
  readonly unsafe: boolean;
}

const MAX_ROUNDS = 10;

/** Works out every change in memory. A file is looked at again when one that it imports has changed. */
export function planFixes(targets: readonly Target[], settings: PlanOptions): FilePlan[] {
  const planned = new Map<string, string>();
  const project = createProject({
    unsavedText: (path) => (planned.size > 0 ? planned.get(realPath(path)) : undefined),
    // A fix adds no caller and no implementation, so the words on disk will do.
    index: new WordIndex(),
  });

  function planFile({ path, config, looseRoot }: Target, earlier: FilePlan | undefined): FilePlan {
    const options = { ...settings, config, looseRoot };
    const kept = { path, change: earlier?.change, applied: earlier?.applied ?? [] };
    const { file, error } = project.loadOnce(path);
    if (!file) return { ...kept, remaining: reportOfUnparsed(path, error), imports: [] };

    const { file: fixed, applied, remaining, failure } = fixFile(file, project, options);
    const imports = [...remaining.imports.keys()];
    if (applied.length === 0) return { ...kept, remaining: reportOf(file, remaining), failure, imports };
    const obstacle = whyNotReplaceable(path);
    if (obstacle)
      return { ...kept, remaining: reportOf(file, checkFile(file, project, options)), failure: obstacle, imports };

    const saved = readSource(path).text ?? "";
    const bom = saved.slice(0, saved.length - withoutBom(saved).length);
    const change = { before: earlier?.change?.before ?? bom + file.text, after: bom + fixed.text };
    planned.set(realPath(path), change.after);
    project.refresh();
    return {
      path,
      change,
      applied: [...kept.applied, ...applied],
      remaining: reportOf(fixed, remaining),
      failure,
      imports,
    };
  }

  const plans = new Map<Target, FilePlan>();
  let pending = targets;
  for (let round = 0; round < MAX_ROUNDS && pending.length > 0; round++) {
    const changed = new Set<string>();
    const progress = startProgress("Fixing", pending.length);
    for (const [at, target] of pending.entries()) {
      progress.reach(at);
      const earlier = plans.get(target);
      const plan = planFile(target, earlier);
      if (plan.change !== earlier?.change) changed.add(realPath(target.path));
      plans.set(target, plan);
    }
    progress.end();
    pending = targets.filter((target) => plans.get(target)?.imports.some((path) => changed.has(path)));
  }
  return [...plans.values()];
}
