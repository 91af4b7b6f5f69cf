import { analyse } from "../analysis/facts.ts";
import { toolsIn, type Call, type Tool } from "../inventory/tools.ts";
import type { Place } from "../analysis/source.ts";
import type { ParsedFile } from "../project/parse.ts";
import type { ProjectView } from "../project/project.ts";
import { isTestFile } from "../project/test-files.ts";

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
  return analyse(file, view)
    .answer(toolsIn)
    .map(({ place, effects, untraced, ...tool }) => ({
      ...tool,
      at: locate(place),
      effects: effects.map(({ place, ...effect }) => ({ ...effect, at: locate(place) })),
      untraced: untraced.map(({ place, ...call }) => ({ ...call, at: locate(place) })),
    }));
}
