import { Draft, type TextChange } from "../check/draft.ts";
import type { Obstacle } from "../check/edits.ts";
import { fixFile } from "../check/fix-file.ts";
import type { Fix } from "../fixes/fix.ts";
import { realPath } from "../project/paths.ts";
import { readSource, withoutBom } from "../project/read.ts";
import type { Preset, Rule } from "../rules/rule.ts";
import { formatDraft } from "./fix-format.ts";
import { startProgress } from "./progress.ts";
import { whyNotReplaceable } from "./replace-file.ts";
import { reportOf, reportOfUnparsed, type FileReport } from "./report.ts";
import type { Target } from "./targets.ts";

export interface FilePlan {
  readonly path: string;
  readonly realPath: string;
  /** The whole text, with its byte-order mark. Absent when the file stays as it is. */
  readonly change?: TextChange;
  /** The fixes of its own findings. They may edit other files too. */
  readonly applied: readonly Fix[];
  /** What is left after the change. */
  readonly remaining: FileReport;
  /** Why a fix on offer is not part of the change. */
  readonly failure?: string;
  /** The real paths of the files that its findings rest on. */
  readonly imports: readonly string[];
}

interface PlanOptions {
  readonly rules: readonly Rule[];
  readonly preset: Preset;
  readonly unsafe: boolean;
  readonly incomplete: boolean;
}

const MAX_ROUNDS = 10;

/** Works out every change in memory. A file is looked at again when it, or one that it rests on, has changed. */
export function planFixes(targets: readonly Target[], settings: PlanOptions): FilePlan[] {
  const draft = new Draft();
  const given = new Set(targets.map((target) => target.realPath));
  const obstacle: Obstacle = ({ path }) =>
    given.has(realPath(path)) ? whyNotReplaceable(path) : "That file is ignored, or is not among the paths given.";

  // A stopgap would clear a finding that can be cured once the other fixes are in, so it waits for them.
  let withoutStopgaps = true;
  const waiting = new Set<string>();

  function planFile({ path, realPath, config, looseRoot }: Target, earlier: readonly Fix[]): FilePlan {
    const { file, error } = draft.project.loadOnce(path);
    if (!file) return { path, realPath, applied: earlier, remaining: reportOfUnparsed(path, error), imports: [] };
    const options = { ...settings, config, looseRoot, obstacle, withoutStopgaps };
    const { applied, failure, hasStopgap, ...after } = fixFile(file, draft, options);
    if (hasStopgap) waiting.add(path);
    const remaining = reportOf(after.file, after.remaining, { obstacle });
    const imports = [...after.remaining.imports.keys()];
    return { path, realPath, applied: [...earlier, ...applied], remaining, failure, imports };
  }

  const plans = new Map<Target, FilePlan>();
  function planUntilSettled(first: readonly Target[]): void {
    let pending = first;
    for (let round = 0; round < MAX_ROUNDS && pending.length > 0; round++) {
      const before = new Map(draft.changes);
      const progress = startProgress("Fixing", pending.length);
      for (const [at, target] of pending.entries()) {
        progress.reach(at);
        plans.set(target, planFile(target, plans.get(target)?.applied ?? []));
      }
      progress.end();
      pending = affectedSince(before);
    }
  }

  function affectedSince(before: ReadonlyMap<string, TextChange>): Target[] {
    const hasChanged = (path: string): boolean => draft.changes.get(path) !== before.get(path);
    return targets.filter((target) => [target.realPath, ...(plans.get(target)?.imports ?? [])].some(hasChanged));
  }

  planUntilSettled(targets);
  withoutStopgaps = false;
  planUntilSettled(targets.filter(({ path }) => waiting.has(path)));
  const unformatted = new Map(draft.changes);
  formatDraft(draft);
  // What is left has moved to other lines.
  planUntilSettled(affectedSince(unformatted));
  return [...plans.values()].map((plan) => ({ ...plan, change: withBom(plan.path, draft.changes.get(plan.realPath)) }));
}

function withBom(path: string, change: TextChange | undefined): TextChange | undefined {
  const saved = change && (readSource(path).text ?? "");
  const bom = saved?.slice(0, saved.length - withoutBom(saved).length) ?? "";
  return change && { before: bom + change.before, after: bom + change.after };
}
