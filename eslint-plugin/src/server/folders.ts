import { dirname, join } from "node:path";
import type { WorkspaceFolder } from "vscode-languageserver";
import { URI } from "vscode-uri";
import { PRESETS } from "../check/presets.ts";
import { pathBelow, realPath } from "../project/paths.ts";
import type { Preset } from "../rules/rule.ts";

export interface Settings {
  readonly preset: Preset;
  readonly codeLens: boolean;
}

export interface Folder {
  readonly path: string;
  readonly realPath: string;
  readonly settings: Settings;
}

/** Reads the `surefoot` section of an editor's settings. What is missing or wrong takes its default. */
export function settingsFrom(section: unknown): Settings {
  const { preset, codeLens } = (section ?? {}) as Record<string, unknown>;
  return { preset: PRESETS.find((name) => name === preset) ?? "recommended", codeLens: codeLens !== false };
}

/** The workspace's folders, each with its settings. */
export class Folders {
  readonly all: readonly Folder[];
  readonly #elsewhere: Settings;

  constructor(folders: readonly (Pick<WorkspaceFolder, "uri"> & { settings: Settings })[], elsewhere: Settings) {
    this.#elsewhere = elsewhere;
    this.all = folders.flatMap(({ uri, settings }) => {
      const { scheme, fsPath } = URI.parse(uri);
      return scheme === "file" ? { path: fsPath, realPath: realPath(fsPath), settings } : [];
    });
  }

  /** Those of the innermost folder that holds the file. */
  settingsFor(path: string): Settings & { looseRoot: string } {
    const [folder] = this.all
      .filter((one) => pathBelow(one.path, path) !== undefined)
      .sort((a, b) => b.path.length - a.path.length);
    return { ...(folder?.settings ?? this.#elsewhere), looseRoot: folder?.path ?? dirname(path) };
  }

  /** Imports are followed to real paths, but a folder opened through a link shows its files under that link. */
  uriOf(path: string): string {
    const isShown = this.all.some((folder) => pathBelow(folder.path, path) !== undefined);
    for (const folder of isShown ? [] : this.all) {
      const steps = pathBelow(folder.realPath, path);
      if (steps !== undefined) return URI.file(join(folder.path, steps)).toString();
    }
    return URI.file(path).toString();
  }
}
