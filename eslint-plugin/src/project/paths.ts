import { existsSync, realpathSync } from "node:fs";
import { dirname, isAbsolute, join, relative, sep } from "node:path";

/** `folder`, then each folder above it. */
export function* foldersUpFrom(folder: string): Generator<string> {
  for (let above = dirname(folder); above !== folder; above = dirname(folder)) {
    yield folder;
    folder = above;
  }
  yield folder;
}

/** The nearest file with one of these names, in `folder` or above. */
export function findUp(folder: string, names: readonly string[]): string | undefined {
  for (const candidate of foldersUpFrom(folder)) {
    const name = names.find((name) => existsSync(join(candidate, name)));
    if (name) return join(candidate, name);
  }
  return undefined;
}

/** `findUp` for many folders, which asks the disk about each once. */
export function finderOf(names: readonly string[]): (folder: string) => string | undefined {
  const known = new Map<string, string | undefined>();
  return function find(folder): string | undefined {
    if (!known.has(folder)) {
      const prefix = folder.endsWith(sep) ? folder : folder + sep;
      const own = names.map((name) => prefix + name).find((path) => existsSync(path));
      known.set(folder, own ?? (dirname(folder) === folder ? undefined : find(dirname(folder))));
    }
    return known.get(folder);
  };
}

/** The way from `folder` down to `path` with forward slashes, or undefined if `path` lies outside. */
export function pathBelow(folder: string, path: string): string | undefined {
  // `relative` is slow enough to show in the walk of a large tree.
  const steps = path.startsWith(folder + sep) ? path.slice(folder.length + 1) : relative(folder, path);
  if (isAbsolute(steps) || steps === ".." || steps.startsWith(`..${sep}`)) return undefined;
  return sep === "/" ? steps : steps.replaceAll(sep, "/");
}

/** With links followed. A path that does not exist, as of an unsaved document, stays as it is. */
export function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return path;
  }
}
