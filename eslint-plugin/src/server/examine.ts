import type { Diagnostic } from "vscode-languageserver";
import { checkFile, type CheckResult } from "../check/check-file.ts";
import { describeFailure } from "../check/failure.ts";
import { listTools } from "../check/list-tools.ts";
import type { FileCoverage } from "../inventory/coverage.ts";
import type { Asked } from "../project/asked.ts";
import type { ConfigFinder } from "../project/config.ts";
import { diagnosticsOf, notChecked } from "./diagnostics.ts";
import { optionsFor } from "./inspect.ts";
import type { ToolEntry } from "./protocol.ts";
import { reachedFindings, type ReachedFinding } from "./tool-findings.ts";
import type { Workspace } from "./workspace.ts";

/** All that the survey knows of one file. Plain data, which keeps no syntax tree alive. */
export interface Examined {
  readonly diagnostics: readonly Diagnostic[];
  readonly findings: readonly ReachedFinding[];
  readonly tools: readonly ToolEntry[];
  readonly coverage?: FileCoverage;
  /** Why it was not checked, or not in full. */
  readonly failure?: string;
  /** By real path, the files that it was made from. Each that does not parse has its reason. */
  readonly imports: ReadonlyMap<string, string | undefined>;
  readonly asked: readonly Asked[];
}

const NOTHING: Examined = { diagnostics: [], findings: [], tools: [], imports: new Map(), asked: [] };

export function examine(workspace: Workspace, path: string, configIn: ConfigFinder): Examined {
  const options = optionsFor(path, configIn, workspace.folders.settingsFor(path));
  if (!options) return NOTHING;
  const { project, locate, locateNow } = workspace;
  const { file, error } = project.loadOnce(path);
  if (!file) return { ...NOTHING, diagnostics: [notChecked(error)], failure: error.message };

  const result = checkFile(file, project, { ...options, withCoverage: true });
  const view = project.viewFrom(file, options.config.vocabulary);
  let { failure } = result;
  let { tools, findings } = NOTHING;
  try {
    if (result.coverage?.tools.length) tools = listTools(file, view, options.looseRoot, locate);
    findings = reachedFindings(result.problems, file, view, locate);
  } catch (thrown) {
    failure ??= describeFailure(thrown);
  }
  const read: CheckResult["imports"] = new Map([...result.imports, ...view.imports]);
  return {
    diagnostics: diagnosticsOf({ problems: result.problems, failure }, locateNow),
    findings,
    tools,
    coverage: result.coverage,
    failure,
    imports: new Map(Array.from(read, ([imported, parsed]) => [imported, parsed.error?.message])),
    asked: [result.asked, view.asked],
  };
}
