import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Dependency } from "../analysis/source.ts";
import { isRecord } from "./json.ts";
import { findUp, foldersUpFrom } from "./paths.ts";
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

/** Only the nearest counts: a nested package may be shipped without what the packages above it have installed. */
export function dependencyOn(path: string, name: string): Dependency {
  const nearest = findUp(dirname(path), ["package.json"]);
  if (!nearest) return { is: "missing" };
  const folder = basename(dirname(nearest));
  const manifest = manifestIn(dirname(nearest)) ?? {};
  const rangeIn = (list: unknown): unknown => (isRecord(list) ? list[name] : undefined);
  const range = rangeIn(manifest.dependencies) ?? rangeIn(manifest.peerDependencies);
  if (typeof range !== "string") return { is: rangeIn(manifest.devDependencies) ? "development" : "missing", folder };

  const bundled = manifest.bundleDependencies ?? manifest.bundledDependencies;
  const isBundled = bundled === true || (Array.isArray(bundled) && bundled.includes(name));
  const mayBePublished = manifest.private !== true && !!manifest.name && !!manifest.version;
  return { is: mayBePublished && /^(file|link):/.test(range) && !isBundled ? "unpublishable" : "declared", folder };
}

/** See `Project`. */
export function versionOf(path: string, name: string): string | undefined {
  const folders = [...foldersUpFrom(dirname(path))];
  const installed = folders.map((folder) => manifestIn(join(folder, "node_modules", name))?.version);
  const declared = folders.flatMap((folder) => {
    const { dependencies, devDependencies } = manifestIn(folder) ?? {};
    return [dependencies, devDependencies].filter(isRecord).map((list) => list[name]);
  });
  const version = [...installed, ...declared].find((one) => typeof one === "string");
  return /^\D{0,2}(\d+(?:\.\d+)*)/.exec(version ?? "")?.[1];
}
