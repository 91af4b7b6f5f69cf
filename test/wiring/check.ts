import { readdirSync } from "node:fs";
import { join, relative } from "node:path";
import { checkFile } from "../../eslint-plugin/src/check/check-file.ts";
import { NO_CONFIG } from "../../eslint-plugin/src/project/config.ts";
import { isSourceFile } from "../../eslint-plugin/src/project/file-kinds.ts";
import { createProject } from "../../eslint-plugin/src/project/project.ts";
import { rules } from "../../eslint-plugin/src/rules/index.ts";
import { folderWith } from "../project/folder.ts";

export const packageWith = (files) => folderWith({ "package.json": `{ "type": "module" }`, ...files });

export function checked(project, path, preset = "recommended") {
  const { file, error } = project.load(path);
  if (!file) throw new Error(`${path}: ${error.message}`);
  const result = checkFile(file, project, { rules, preset, config: NO_CONFIG, looseRoot: path });
  if (result.failure) throw new Error(result.failure);
  return result;
}

/** Each finding of a whole package, as `file rule`. */
export function findingsOf(files, preset = undefined) {
  const [folder, project] = [packageWith(files), createProject({ sharesWork: true })];
  const paths = readdirSync(folder, { recursive: true })
    .filter(isSourceFile)
    .sort()
    .map((name) => join(folder, name));
  return paths.flatMap((path) =>
    checked(project, path, preset).problems.map(
      ({ ruleId }) => `${relative(folder, path)} ${ruleId.replace("surefoot/", "")}`,
    ),
  );
}
