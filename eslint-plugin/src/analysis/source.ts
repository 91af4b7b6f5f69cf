import type { TSESTree } from "@typescript-eslint/utils";
import type { Vocabulary } from "../catalog/vocabulary.ts";

/** A parsed file. The tree is ESTree, from oxc or from ESLint's parser. Ask `startOf` and `endOf` where a node is. */
export interface SourceFile {
  readonly path: string;
  /** Without a byte-order mark. Offsets count its UTF-16 code units. */
  readonly text: string;
  readonly ast: TSESTree.Program;
  /** In the order of the text. */
  readonly comments: readonly { readonly start: number; readonly end: number }[];
  /** Set for a component. Its tree then holds the statements of all of these, and its markup counts as comments. */
  readonly scripts?: readonly Script[];
}

/** A stretch of code in a Vue, Svelte or Astro file. */
export interface Script {
  readonly start: number;
  readonly end: number;
  /** As the extension of a file, such as `ts`. */
  readonly language: string;
}

/** What the analysis may ask about the world outside one file. */
export interface Project {
  /**
   * The user's own file that `specifier` names from `importer`, or undefined for a package, a missing file or one that
   * does not parse. Return the same object while the file is unchanged: its syntax index is cached by identity.
   */
  importFile(importer: string, specifier: string): SourceFile | undefined;
  /** What an import map turns a specifier into: another package, a URL or a relative path. Else the specifier itself. */
  mapImport(importer: string, specifier: string): string;
  /** The matching files in the package around `path`, tests aside. None if more than `limit` match. */
  filesWith(path: string, search: TextSearch, limit: number): SourceFile[];
  /** What the other files of its package say about the file at `path`. */
  factsAbout<T extends FactAbout>(path: string, question: PackageQuestion<T>): T[];
  /** Whether a `package.json` above the file names one of these packages. True if there is none to ask. */
  mayDependOn(path: string, packages: readonly string[]): boolean;
  /** How the nearest `package.json` above the file depends on a package. */
  dependencyOn(path: string, name: string): Dependency;
  /** Whether the nearest `package.json` offers the package to others as code to import, whose callers are out of sight. */
  isLibrary(path: string): boolean;
  /** The version of a package that the file loads, or if none is installed, the lowest that its range allows. */
  versionOf(path: string, name: string): string | undefined;
  /** Checks that are given the same object see the same files, so they share the summaries of functions. */
  snapshot?(): object | undefined;
  /** Work that checks share notes this for the file that it starts from, and whoever uses the work rests on that. */
  basisOf?(file: SourceFile): Basis;
  /** From the configuration of the checked file. */
  readonly vocabulary?: Vocabulary;
}

/** All that a check has learnt by way of one file. A result is kept between runs for as long as that holds. */
export interface Basis {
  restOn(other: Basis | undefined): void;
}

/** Picks files without parsing them. It may pick too many, so the trees have the last word. */
export interface TextSearch {
  /** The text holds each of these as a whole word. */
  readonly words: readonly string[];
  readonly patterns?: readonly RegExp[];
}

/** Plain data, which keeps no tree alive. */
export interface FactAbout {
  /** The real path of the file that it concerns. */
  readonly path: string;
}

export interface PackageQuestion<T extends FactAbout> {
  /** It is put to the files that any of these picks. */
  readonly asks: readonly TextSearch[];
  answer(file: SourceFile, project: Project): T[];
}

export interface Dependency {
  /** `unpublishable`: by a local path, which those who install this package from a registry do not have. */
  readonly is: "declared" | "missing" | "development" | "unpublishable";
  /** A package above it declares what this one is missing. */
  readonly isDeclaredAbove?: boolean;
  /** The name of the folder that holds the `package.json`, if there is one. */
  readonly folder?: string;
}

export interface Place {
  readonly file: SourceFile;
  readonly start: number;
  readonly end: number;
}
