import { analyse } from "../analysis/facts.ts";
import type { Project, SourceFile } from "../analysis/source.ts";
import { placeOf } from "../analysis/values/frame.ts";
import type { Problem } from "../check/check-file.ts";
import { stakesOf } from "../inventory/stakes.ts";
import { withoutHelpers } from "../inventory/tools.ts";
import { withoutPrefix } from "../project/config.ts";
import { realPath } from "../project/paths.ts";
import type { Locate } from "./locations.ts";
import type { CheckedTool, ToolEntry, ToolFinding } from "./protocol.ts";

/** A finding, with the handlers that lead to it. */
export interface ReachedFinding {
  readonly finding: ToolFinding;
  readonly from: readonly { readonly handler: string; readonly branch: string | undefined }[];
}

const handlerId = (path: string, offset: number | undefined): string => `${realPath(path)}@${offset}`;

export function reachedFindings(
  problems: readonly Problem[],
  file: SourceFile,
  view: Project,
  locate: Locate,
): ReachedFinding[] {
  if (problems.length === 0) return [];
  const frame = analyse(file, view).answer((own) => own);
  return problems.map(({ ruleId, level, message, finding }) => ({
    finding: { rule: withoutPrefix(ruleId), level, message, at: locate(finding.place) },
    from: stakesOf(finding, frame).runners.map(({ handler, branch }) => {
      const declared = placeOf(handler.declaration);
      return { handler: handlerId(declared.file.path, declared.start), branch };
    }),
  }));
}

type Files = ReadonlyMap<string, { tools: readonly ToolEntry[]; findings: readonly ReachedFinding[] }>;

/** The tools of all files, in the order of their paths, each with its findings. */
export function checkedTools(files: Files): CheckedTool[] {
  const sorted = [...files].sort(([a], [b]) => (a < b ? -1 : 1));
  const tools: (ToolEntry & { findings: ToolFinding[] })[] = [];
  const byHandler = new Map<string, typeof tools>();
  for (const [path, file] of sorted) {
    for (const entry of file.tools) {
      const [tool, id] = [{ ...entry, findings: [] }, handlerId(path, entry.declaredAt)];
      tools.push(tool);
      byHandler.set(id, [...(byHandler.get(id) ?? []), tool]);
    }
  }
  for (const { finding, from } of sorted.flatMap(([, file]) => file.findings)) {
    const reached = from.flatMap(({ handler, branch }) => {
      // One handler may stand for several tools. What lies in no branch of it is a fault of them all.
      const all = byHandler.get(handler) ?? [];
      const named = all.filter(({ name }) => branch !== undefined && ` ${name}`.endsWith(` ${branch}`));
      return named.length > 0 ? named : all;
    });
    for (const tool of new Set(reached)) tool.findings.push(finding);
  }
  return withoutHelpers(tools);
}
