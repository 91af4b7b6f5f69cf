import { dirname } from "node:path";
import { workspace, type Uri } from "vscode";
import { manifestIn } from "../../eslint-plugin/src/project/manifests.ts";
import { findUp, pathBelow } from "../../eslint-plugin/src/project/paths.ts";

/** The package that is to get the runtime. */
export interface Target {
  readonly folder: string;
  /** The `package.json` to write, if the folder has none. */
  readonly newManifest?: object;
  /** What the user would not expect, and so has to agree to. */
  readonly caveat?: string;
}

/** The nearest package within the file's workspace folder. One above that folder may be anybody's. */
export function targetFor(file: Uri | undefined): Target | undefined {
  const isSaved = file?.scheme === "file";
  const root = (isSaved ? workspace.getWorkspaceFolder(file) : workspace.workspaceFolders?.[0])?.uri.fsPath;
  const start = isSaved ? dirname(file.fsPath) : root;
  if (!start) return undefined;
  const manifest = findUp(start, ["package.json"]);
  const nearest = manifest && dirname(manifest);
  if (!root) {
    const folder = nearest ?? start;
    const caveat = `${folder} is not a folder of this workspace.`;
    return { folder, caveat, newManifest: nearest ? undefined : { private: true } };
  }
  if (!nearest) return { folder: root, newManifest: { private: true } };
  if (pathBelow(root, nearest) !== undefined) return { folder: nearest };
  // The new file takes the other's place for Node, which must go on reading the code as the same kind of module.
  return {
    folder: root,
    newManifest: { private: true, type: manifestIn(nearest)?.type },
    caveat: `${manifest} lies outside this workspace and is left alone. To install it there, open that folder.`,
  };
}
