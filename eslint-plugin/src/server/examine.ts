import { dirname } from "node:path";
import type { Diagnostic } from "vscode-languageserver";
import { describeFailure } from "../check/failure.ts";
import { listTools } from "../check/list-tools.ts";
import { aboutFile } from "./diagnostics.ts";
import { inspect, optionsFor } from "./inspect.ts";
import type { ToolEntry } from "./protocol.ts";
import type { Examine } from "./survey.ts";
import type { Workspace } from "./workspace.ts";

// What the surveys ask of each file.

export const findingsOfFile =
  (workspace: Workspace): Examine<Diagnostic> =>
  (path, configIn) => {
    const options = optionsFor(path, configIn, workspace.folders.settingsFor(path));
    if (!options) return { items: [], imports: [] };
    const { file, error } = workspace.project.loadOnce(path);
    // Syntax errors are for the editor's own language support to report.
    if (!file) return { items: error.text === undefined ? [aboutFile(error.message)] : [], imports: [] };
    const inspection = inspect(file, workspace.project, options);
    return { items: workspace.diagnosticsOf(inspection), imports: inspection.imports, asked: inspection.asked };
  };

export const toolsOfFile =
  (workspace: Workspace, warn: (message: string) => void): Examine<ToolEntry> =>
  (path, configIn) => {
    const { file } = workspace.project.loadOnce(path);
    if (!file) return { items: [], imports: [] };
    const view = workspace.project.viewFrom(file, configIn(dirname(path)).vocabulary);
    try {
      const items = listTools(file, view, workspace.folders.settingsFor(path).looseRoot, workspace.locate);
      return { items, imports: view.imports.keys(), asked: view.asked };
    } catch (error) {
      warn(`The tools of ${path} are not listed. ${describeFailure(error)}`);
      return { items: [], imports: view.imports.keys() };
    }
  };
