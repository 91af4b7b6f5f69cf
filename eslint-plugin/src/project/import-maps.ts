import { existsSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import { isRecord, readJsonc } from "./json.ts";

const MAP_NAMES = ["deno.json", "deno.jsonc", "import_map.json"];

interface Entry {
  readonly name: string;
  readonly target: string;
  /** What a relative target starts from. */
  readonly folder: string;
}

/** Deno's import maps. A member of a workspace also has those of the folders above it. */
export class ImportMaps {
  readonly #byFolder = new Map<string, readonly Entry[]>();

  /** See `Project`. */
  apply(importer: string, specifier: string): string {
    if (specifier.startsWith(".")) return specifier;
    const from = dirname(importer);
    const entry = this.#entriesFor(from).find(({ name }) =>
      name.endsWith("/") ? specifier.startsWith(name) : `${specifier}/`.startsWith(`${name}/`),
    );
    if (!entry) return specifier;
    const target = entry.target + specifier.slice(entry.name.length);
    return target.startsWith(".") ? `./${relative(from, resolve(entry.folder, target)).replaceAll(sep, "/")}` : target;
  }

  /** The nearest first. */
  #entriesFor(folder: string): readonly Entry[] {
    let entries = this.#byFolder.get(folder);
    if (!entries) {
      const own = MAP_NAMES.flatMap((name) => entriesIn(join(folder, name)));
      this.#byFolder.set(
        folder,
        (entries = dirname(folder) === folder ? own : [...own, ...this.#entriesFor(dirname(folder))]),
      );
    }
    return entries;
  }
}

/** The longest name first. */
function entriesIn(file: string, mayLeadOn = true): Entry[] {
  const { imports, importMap } = (existsSync(file) && readJsonc(file)) || {};
  const folder = dirname(file);
  if (!isRecord(imports))
    return mayLeadOn && typeof importMap === "string" ? entriesIn(resolve(folder, importMap), false) : [];
  return Object.entries(imports)
    .flatMap(([name, target]) => (typeof target === "string" ? { name, target, folder } : []))
    .sort((a, b) => b.name.length - a.name.length);
}
