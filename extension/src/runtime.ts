import { writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { ProcessExecution, Task, tasks, TaskScope, window, workspace, type ExtensionContext, type Uri } from "vscode";
import { findUp } from "../../eslint-plugin/src/project/paths.ts";
import { withoutLinks } from "../../eslint-plugin/src/server/markdown.ts";

const MISSING = "The fixed code imports surefoot-runtime, which is not installed.";
// A package manager obeys the workspace's own settings and scripts.
const NEEDS_TRUST = "Installing it runs your package manager, so trust this workspace first.";

interface Package {
  readonly folder: string;
  readonly isNew: boolean;
}

function packageOf(file: Uri | undefined): Package | undefined {
  const root = ((file && workspace.getWorkspaceFolder(file)) ?? workspace.workspaceFolders?.[0])?.uri.fsPath;
  const start = file?.scheme === "file" ? dirname(file.fsPath) : root;
  const manifest = start && findUp(start, ["package.json"]);
  if (manifest) return { folder: dirname(manifest), isNew: false };
  const folder = file && workspace.getWorkspaceFolder(file) ? root : start;
  return folder ? { folder, isNew: true } : undefined;
}

export async function offerRuntime(context: ExtensionContext, file: Uri): Promise<void> {
  const target = packageOf(file);
  if (!workspace.isTrusted) return void window.showInformationMessage(`${MISSING} ${NEEDS_TRUST}`);
  if (!target) return void window.showInformationMessage(MISSING);
  const how = target.isNew ? ", with a new package.json" : "";
  const question = withoutLinks(`${MISSING} Install it in “${basename(target.folder)}”${how}?`);
  if (await window.showInformationMessage(question, "Install")) await installRuntime(context, file);
}

/** Installs the copy that the extension carries, in a terminal where the user sees what happens. */
export async function installRuntime(context: ExtensionContext, file: Uri | undefined): Promise<void> {
  if (!workspace.isTrusted) return void window.showInformationMessage(`The runtime was not installed. ${NEEDS_TRUST}`);
  const target = packageOf(file);
  if (!target) return void window.showInformationMessage("Open the project that should get the runtime first.");
  if (target.isNew) await writeFile(join(target.folder, "package.json"), '{\n  "private": true\n}\n', { flag: "wx" });
  const execution = new ProcessExecution(process.execPath, [context.asAbsolutePath("dist/installer.cjs")], {
    cwd: target.folder,
    env: { ELECTRON_RUN_AS_NODE: "1" },
  });
  await tasks.executeTask(
    new Task({ type: "process" }, TaskScope.Workspace, "Install the runtime", "Surefoot", execution),
  );
}
