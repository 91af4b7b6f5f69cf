import { analyse } from "../analysis/facts.ts";
import type { Place } from "../analysis/source.ts";
import { describeFailure } from "../check/failure.ts";
import { listTools } from "../check/list-tools.ts";
import { agentSdksIn } from "../inventory/coverage.ts";
import { withoutHelpers } from "../inventory/tools.ts";
import { positionAt, type Position } from "../project/lines.ts";
import { createProject } from "../project/project.ts";
import { startProgress } from "./progress.ts";
import type { Target } from "./targets.ts";
import type { FilePosition, Row } from "./tools-table.ts";

export interface Inventory {
  readonly tools: readonly Row[];
  /** The files whose tools are not listed, each with the reason. */
  readonly unread: readonly (Position & { readonly path: string; readonly message: string })[];
  /** See `FileCoverage`. */
  readonly agentSdks: readonly string[];
}

export function takeInventory(targets: readonly Target[]): Inventory {
  const project = createProject();
  const unread: Inventory["unread"][number][] = [];
  const agentSdks: string[] = [];
  const progress = startProgress("Reading", targets.length);
  const found = targets.flatMap(({ path, config, looseRoot }, at) => {
    progress.reach(at);
    const { file, error } = project.loadOnce(path);
    try {
      if (file) {
        const view = project.viewFrom(file, config.vocabulary);
        agentSdks.push(...analyse(file, view).answer(agentSdksIn));
        return listTools(file, view, looseRoot, locate);
      }
      unread.push({ path, ...error });
    } catch (error) {
      unread.push({ path, line: 1, column: 1, message: describeFailure(error) });
    }
    return [];
  });
  progress.end();
  return { tools: withoutHelpers(found), unread, agentSdks };
}

const locate = ({ file, start }: Place): FilePosition => ({ filePath: file.path, ...positionAt(file, start) });
