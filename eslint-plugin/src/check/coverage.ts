import { dirname } from "node:path";
import { isAgentSdk, type FileCoverage } from "../inventory/coverage.ts";
import { withoutHelpers } from "../inventory/tools.ts";
import { isRecord } from "../project/json.ts";
import { manifestIn } from "../project/manifests.ts";
import { findUp } from "../project/paths.ts";

/** What a check of some files has looked at, and what it could not. */
export interface Coverage {
  readonly tools: number;
  readonly jobs: number;
  /** Webhooks, and other routes that their sender may call again. */
  readonly routes: number;
  /** Sets of tools whose code is not in the project. */
  readonly toolSets: number;
  readonly untracedCalls: number;
  /** Checked or imported, but not parsed or not analysed to the end. */
  readonly unreadFiles: number;
  /** Files and folders that the configuration's `ignores` left out. */
  readonly ignoredPaths: number;
  /** The agent SDKs in use, if not one tool was found. */
  readonly sdksWithoutTools: readonly string[];
}

export interface CoveredFile {
  readonly path: string;
  /** Absent for a test, and for a file that was not read. */
  readonly coverage?: FileCoverage | undefined;
}

export function coverageOf(
  files: readonly CoveredFile[],
  skipped: Pick<Coverage, "unreadFiles" | "ignoredPaths">,
): Coverage {
  const parts = files.flatMap(({ coverage }) => coverage ?? []);
  const all = withoutHelpers(parts.flatMap(({ tools }) => tools));
  const tools = all.filter(({ isToolSet }) => !isToolSet).length;
  const imported = parts.flatMap(({ agentSdks }) => agentSdks);
  return {
    tools,
    jobs: new Set(parts.flatMap(({ jobs }) => jobs)).size,
    routes: new Set(parts.flatMap(({ routes }) => routes)).size,
    toolSets: all.length - tools,
    untracedCalls: new Set(parts.flatMap(({ untraced }) => untraced)).size,
    ...skipped,
    sdksWithoutTools: tools > 0 ? [] : agentSdksOf(files, imported),
  };
}

/** Those that the files import, and those that their packages depend on. */
export function agentSdksOf(files: readonly { readonly path: string }[], imported: readonly string[]): string[] {
  const folders = new Set(files.map(({ path }) => dirname(path)));
  const manifests = new Set([...folders].flatMap((folder) => findUp(folder, ["package.json"]) ?? []));
  const declared = [...manifests].flatMap((path) => {
    const { dependencies } = manifestIn(dirname(path)) ?? {};
    return isRecord(dependencies) ? Object.keys(dependencies).filter(isAgentSdk) : [];
  });
  return [...new Set([...imported, ...declared])].sort();
}
