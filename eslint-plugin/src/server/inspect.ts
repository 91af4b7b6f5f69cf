import { dirname } from "node:path";
import { checkFile, type CheckOptions, type Problem } from "../check/check-file.ts";
import type { Asked } from "../project/asked.ts";
import type { Config } from "../project/config.ts";
import { isInNodeModules } from "../project/file-kinds.ts";
import type { ParsedFile } from "../project/parse.ts";
import type { ProjectFiles } from "../project/project.ts";
import { rules } from "../rules/index.ts";
import type { Preset } from "../rules/rule.ts";

/** What the engine says about one text of one file. */
export interface Inspection {
  /** Absent when the file is ignored or was refused. */
  readonly checked?: { readonly file: ParsedFile; readonly options: CheckOptions };
  readonly problems: readonly Problem[];
  /** Why the file was not checked, or not in full. */
  readonly failure?: string;
  /** The real paths of the files that the result depends on. */
  readonly imports: ReadonlySet<string>;
  readonly asked?: Asked;
}

export const refused = (failure?: string): Inspection => ({ problems: [], failure, imports: new Set() });

export function inspect(file: ParsedFile, project: ProjectFiles, options: CheckOptions): Inspection {
  const { problems, failure, imports, asked } = checkFile(file, project, options);
  return { checked: { file, options }, problems, failure, imports: new Set(imports.keys()), asked };
}

/** Undefined for a file that is left out. */
export function optionsFor(
  path: string,
  configIn: (folder: string) => Config,
  { preset, looseRoot }: { preset: Preset; looseRoot: string },
): CheckOptions | undefined {
  if (isInNodeModules(path)) return undefined;
  const config = configIn(dirname(path));
  return config.ignores(path) ? undefined : { rules, preset, config, looseRoot };
}
