import { withoutHelpers } from "../inventory/tools.ts";
import type { Place } from "../analysis/source.ts";
import { describeFailure } from "../check/failure.ts";
import { listTools, type ListedTool } from "../check/list-tools.ts";
import { positionAt, type Position } from "../project/lines.ts";
import { createProject } from "../project/project.ts";
import { EXIT_CLEAN, EXIT_ERRORS_FOUND } from "./exit.ts";
import { startProgress } from "./progress.ts";
import { findTargets } from "./targets.ts";
import { printable, printableJson, shownPath } from "./terminal.ts";
import { formatTools, type FilePosition } from "./tools-table.ts";

export function tools(paths: readonly string[], { format }: { readonly format: "pretty" | "json" }): number {
  const project = createProject();
  const targets = findTargets(paths, { baseline: false });
  let status = EXIT_CLEAN;

  function skip(path: string, { line, column, message }: Position & { message: string }): [] {
    progress.end();
    console.error(`${shownPath(path)}:${line}:${column}: Its tools are not listed. ${printable(message)}`);
    status = EXIT_ERRORS_FOUND;
    return [];
  }

  const progress = startProgress("Reading", targets.length);
  const found = targets.flatMap(({ path, config, looseRoot }, at) => {
    progress.reach(at);
    const { file, error } = project.loadOnce(path);
    if (!file) return skip(path, error);
    try {
      return listTools(file, project.viewFrom(file, config.vocabulary), looseRoot, locate);
    } catch (error) {
      return skip(path, { line: 1, column: 1, message: describeFailure(error) });
    }
  });
  progress.end();
  const listed = withoutHelpers(found);
  console.log(format === "json" ? printableJson(listed.map(toJson)) : formatTools(listed, targets.length));
  return status;
}

const locate = ({ file, start }: Place): FilePosition => ({ filePath: file.path, ...positionAt(file, start) });

function toJson({
  name,
  at,
  isToolSet,
  effects,
  untraced,
  keyed,
  versioned,
  structured,
}: ListedTool<FilePosition>): object {
  return {
    name: name ?? null,
    ...at,
    toolSet: isToolSet,
    effects: effects.map(({ label, does, consequence, isInferred, at }) => ({
      call: label,
      kind: does,
      consequence,
      inferred: isInferred,
      ...at,
    })),
    untraced: untraced.map(({ label, at }) => ({ call: label, ...at })),
    keyed,
    versioned,
    structured,
  };
}
