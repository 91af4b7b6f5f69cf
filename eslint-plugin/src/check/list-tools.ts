import { analyse } from "../analysis/facts.ts";
import { toolsIn, type Call, type Tool } from "../analysis/inventory/tools.ts";
import type { ParsedFile } from "../project/parse.ts";
import type { ProjectView } from "../project/project.ts";
import { isTestFile } from "../project/test-files.ts";
import type { Place } from "../analysis/source.ts";

type Located<T extends Call | Tool, L> = Omit<T, "place"> & { readonly at: L };

/** A tool as plain data, which keeps no syntax tree alive. `L` is how the caller writes down a place. */
export interface ListedTool<L> extends Omit<Located<Tool, L>, "effects" | "untraced"> {
  readonly effects: readonly Located<Tool["effects"][number], L>[];
  readonly untraced: readonly Located<Call, L>[];
}

/** The inventory of one file. It runs the analysis, and so may throw: see `describeFailure`. */
export function listTools<L>(
  file: ParsedFile,
  view: ProjectView,
  looseRoot: string,
  locate: (place: Place) => L,
): ListedTool<L>[] {
  if (isTestFile(file.path, looseRoot)) return [];
  return toolsIn(analyse(file, view).frame()).map(({ place, effects, untraced, ...tool }) => ({
    ...tool,
    at: locate(place),
    effects: effects.map(({ place, ...effect }) => ({ ...effect, at: locate(place) })),
    untraced: untraced.map(({ place, ...call }) => ({ ...call, at: locate(place) })),
  }));
}

export const UNNAMED_TOOL = "(unnamed)";

/** What a tool changes, in a few words. Only a tool whose every call was traced is called read-only. */
export function describeEffects({ effects, untraced }: ListedTool<unknown>, limit: number): string {
  const some = (calls: readonly { label: string }[]): string => {
    const labels = [...new Set(calls.map(({ label }) => shortened(label)))];
    return labels.slice(0, limit).join(", ") + (labels.length > limit ? ` and ${labels.length - limit} more` : "");
  };
  const parts = [some(effects), untraced.length > 0 && `not traced: ${some(untraced)}`];
  return parts.filter(Boolean).join("; ") || "read-only";
}

const MAX_LABEL = 48;

export function shortened(text: string): string {
  const characters = [...text.slice(0, 4 * MAX_LABEL).replace(/\s+/g, " ")];
  return characters.length > MAX_LABEL ? `${characters.slice(0, MAX_LABEL - 1).join("")}…` : characters.join("");
}
