import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { isRecord } from "./json.ts";
import { foldersUpFrom } from "./paths.ts";
import { readSource, withoutBom } from "./read.ts";

/** The `package.json` of a folder, if it has one that can be read. */
export function manifestIn(folder: string): Record<string, unknown> | undefined {
  const path = join(folder, "package.json");
  try {
    const manifest: unknown = existsSync(path) ? JSON.parse(withoutBom(readSource(path).text ?? "")) : undefined;
    return isRecord(manifest) ? manifest : undefined;
  } catch {
    return undefined;
  }
}

/** See `Project`. A package of the same scope counts too. */
export function mayDependOn(path: string, packages: readonly string[]): boolean {
  const family = (name: string): string => name.replace(/\/.*/, "");
  const dependencies = [...foldersUpFrom(dirname(path))].flatMap((folder) => {
    const { dependencies, devDependencies, peerDependencies } = manifestIn(folder) ?? {};
    return [dependencies, devDependencies, peerDependencies].filter(isRecord).flatMap(Object.keys);
  });
  return dependencies.length === 0 || dependencies.some((name) => packages.map(family).includes(family(name)));
}
