import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Dependency, Project } from "../analysis/source.ts";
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

type ReadManifest = typeof manifestIn;

/** What the `package.json` files say. Each is read once: make a new one to see changes. */
export function createManifests(): Pick<Project, "mayDependOn" | "dependencyOn" | "isLibrary" | "versionOf"> {
  const known = new Map<string, ReturnType<ReadManifest>>();
  const read: ReadManifest = (folder) =>
    (known.has(folder) ? known : known.set(folder, manifestIn(folder))).get(folder);
  return {
    mayDependOn: (path, packages) => mayDependOn(read, path, packages),
    dependencyOn: (path, name) => dependencyOn(read, path, name),
    isLibrary: (path) => isLibrary(read, path),
    versionOf: (path, name) => versionOf(read, path, name),
  };
}

/** See `Project`. A package of the same scope counts too. */
function mayDependOn(read: ReadManifest, path: string, packages: readonly string[]): boolean {
  const family = (name: string): string => name.replace(/\/.*/, "");
  const dependencies = [...foldersUpFrom(dirname(path))].flatMap((folder) => {
    const { dependencies, devDependencies, peerDependencies } = read(folder) ?? {};
    return [dependencies, devDependencies, peerDependencies].filter(isRecord).flatMap(Object.keys);
  });
  return dependencies.length === 0 || dependencies.some((name) => packages.map(family).includes(family(name)));
}

/** Only the nearest counts: a nested package may be shipped without what the packages above it have installed. */
function dependencyOn(read: ReadManifest, path: string, name: string): Dependency {
  const nearest = findUp(dirname(path), ["package.json"]);
  if (!nearest) return { is: "missing" };
  const folder = basename(dirname(nearest));
  const manifest = read(dirname(nearest)) ?? {};
  const rangeIn = (list: unknown): unknown => (isRecord(list) ? list[name] : undefined);
  const range = rangeIn(manifest.dependencies) ?? rangeIn(manifest.peerDependencies);
  if (typeof range !== "string") {
    if (rangeIn(manifest.devDependencies)) return { is: "development", folder };
    const isDeclaredAbove = [...foldersUpFrom(dirname(nearest))].some((one) => rangeIn(read(one)?.dependencies));
    return { is: "missing", folder, ...(isDeclaredAbove && { isDeclaredAbove }) };
  }

  const bundled = manifest.bundleDependencies ?? manifest.bundledDependencies;
  const isBundled = bundled === true || (Array.isArray(bundled) && bundled.includes(name));
  const mayBePublished = manifest.private !== true && !!manifest.name && !!manifest.version;
  return { is: mayBePublished && /^(file|link):/.test(range) && !isBundled ? "unpublishable" : "declared", folder };
}

/** See `Project`. */
function versionOf(read: ReadManifest, path: string, name: string): string | undefined {
  const folders = [...foldersUpFrom(dirname(path))];
  const installed = folders.map((folder) => read(join(folder, "node_modules", name))?.version);
  const declared = folders.flatMap((folder) => {
    const { dependencies, devDependencies } = read(folder) ?? {};
    return [dependencies, devDependencies].filter(isRecord).map((list) => list[name]);
  });
  const version = [...installed, ...declared].find((one) => typeof one === "string");
  return /^\D{0,2}(\d+(?:\.\d+)*)/.exec(version ?? "")?.[1];
}

/** See `Project`. `main` alone says nothing, as `npm init` writes it for every package. */
function isLibrary(read: ReadManifest, path: string): boolean {
  const nearest = findUp(dirname(path), ["package.json"]);
  const { bin, exports, types, typings, peerDependencies } = (nearest && read(dirname(nearest))) || {};
  return !bin && Boolean(exports ?? types ?? typings ?? peerDependencies);
}
