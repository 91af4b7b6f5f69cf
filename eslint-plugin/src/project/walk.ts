import { readdirSync, statSync, type Dirent } from "node:fs";
import { dirname, join, sep } from "node:path";
import type { Ignore } from "ignore";
import { byName } from "../catalog/by-name.ts";
import { ignorePatterns, type ConfigFinder } from "./config.ts";
import { isCompiledCopy } from "./compiled-copies.ts";
import { isDeclarationFile, isSourceFile } from "./file-kinds.ts";
import { finderOf, findUp, foldersUpFrom, pathBelow } from "./paths.ts";
import { readSource, withoutBom } from "./read.ts";
import { isTestFile, isTestFolder } from "./test-files.ts";

export interface WalkOptions {
  /** Stands in for the root of the project where nothing marks one: the working folder, or the folder itself. */
  readonly looseRoot: string;
  readonly configIn: ConfigFinder;
  /** Leaves out the folders below that are packages of their own. */
  readonly staysInPackage?: boolean;
  /** Takes the listed files that are links. */
  readonly links?: Set<string>;
  /** Takes the files and folders that only the configuration's `ignores` leave out. */
  readonly ignored?: Set<string>;
}

interface Gitignore {
  readonly folder: string;
  readonly patterns: Ignore;
  /** A path that any of them matches passes this much quicker test. */
  readonly hint: RegExp;
}

/** Where frameworks put their bundles, which repeat each fault of the source. */
const BUILD_FOLDERS = [".next", ".nuxt", ".svelte-kit", ".mastra", ".wrangler", ".trigger", ".vercel"];
const SKIPPED_FOLDERS = new Set(["node_modules", ".git", ".yarn", ...BUILD_FOLDERS]);
const MINIFIED = /\.min\.[cm]?js$/i;

/**
 * The files to check below an absolute folder. Links to files are listed; links to folders are not entered.
 * Throws when a folder cannot be listed.
 */
export function walk(root: string, { looseRoot, configIn, staysInPackage, links, ignored }: WalkOptions): string[] {
  const files: string[] = [];
  const tsconfigIn = finderOf(["tsconfig.json"]);
  // A folder that was asked for is walked even if something above ignores it.
  const overruled = configIn(root).ignores(root, true) ? configIn(root).ignores : undefined;

  function visit(folder: string, inherited: readonly Gitignore[]): void {
    const entries = readdirSync(folder, { withFileTypes: true });
    const own = entries.some(({ name }) => name === ".gitignore") ? gitignoreIn(folder) : [];
    const gitignores = [...own, ...inherited];
    const config = configIn(folder);
    const isPackage = entries.some(({ name }) => name === "package.json");
    if (staysInPackage && isPackage && folder !== root) return;
    const prefix = folder.endsWith(sep) ? folder : folder + sep;
    for (const entry of entries) {
      const path = prefix + entry.name;
      const isFolder = entry.isDirectory();
      if (
        isFolder ? SKIPPED_FOLDERS.has(entry.name) || (isPackage && isTestFolder(entry.name)) : !isWanted(entry, path)
      )
        continue;
      if (isIgnored(gitignores, path, isFolder)) continue;
      if (config.ignores !== overruled && config.ignores(path, isFolder)) {
        ignored?.add(path);
        continue;
      }
      if (entry.isSymbolicLink()) links?.add(path);
      if (isFolder) visit(path, gitignores);
      else if (!isTestFile(path, looseRoot) && !isCompiledCopy(path, root, tsconfigIn)) files.push(path);
    }
  }

  visit(
    root,
    gitignoresAbove(root, looseRoot).filter(({ folder, patterns }) => !patterns.ignores(`${pathBelow(folder, root)}/`)),
  );
  return files;
}

function isWanted(entry: Dirent, path: string): boolean {
  if (!isSourceFile(entry.name) || isDeclarationFile(entry.name) || MINIFIED.test(entry.name)) return false;
  if (!entry.isSymbolicLink()) return entry.isFile();
  try {
    return statSync(path).isFile();
  } catch {
    return false; // A dangling link, or a loop.
  }
}

function gitignoreIn(folder: string): Gitignore[] {
  const { text } = readSource(join(folder, ".gitignore"));
  return text === undefined ? [] : [{ folder, ...compiled(withoutBom(text)) }];
}

/** Each package is walked under the same files above it, and `Ignore` remembers its verdicts. */
const compiled = byName((text) => ({ patterns: ignorePatterns(text), hint: hintOf(text) }));

/**
 * The longest plain stretch of each pattern, before any bracket or backslash. The folders above a path have had their
 * turn, so a stretch from a pattern's last step must lie in the path's last step.
 */
function hintOf(text: string): RegExp {
  const longestIn = (code: string): string =>
    (code.match(/[\w.-]+/g) ?? []).reduce((a, b) => (b.length > a.length ? b : a), "").replaceAll(".", "\\.");
  const hints = text
    .split(/\r?\n/)
    .filter((line) => /^[^#]/.test(line) && line.trim() !== "")
    .map((line) => {
      const plain = line.replace(/[[\\].*/s, "");
      const last = plain === line ? longestIn(line.trim().replace(/\/$/, "").replace(/.*\//, "")) : "";
      return last ? `${last}[^/]*/?$` : longestIn(plain);
    });
  return new RegExp(hints.join("|"));
}

function gitignoresAbove(root: string, looseRoot: string): Gitignore[] {
  const git = findUp(root, [".git"]);
  const top = git ? dirname(git) : looseRoot;
  return [...foldersUpFrom(root)]
    .filter((folder) => folder !== root && pathBelow(top, folder) !== undefined)
    .flatMap(gitignoreIn);
}

/** The nearest file that has an opinion decides. */
function isIgnored(gitignores: readonly Gitignore[], path: string, isFolder: boolean): boolean {
  for (const { folder, patterns, hint } of gitignores) {
    if (!hint.test(sep === "/" ? path.slice(folder.length) : (pathBelow(folder, path) ?? ""))) continue;
    const { ignored, unignored } = patterns.test(`${pathBelow(folder, path)}${isFolder ? "/" : ""}`);
    if (ignored || unignored) return ignored;
  }
  return false;
}
