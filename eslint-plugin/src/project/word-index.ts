import { readdirSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import type { TextSearch } from "../analysis/source.ts";
import { NO_CONFIG } from "./config.ts";
import { isDeclarationFile, isSourceFile } from "./file-kinds.ts";
import { findUp } from "./paths.ts";
import { readText } from "./read.ts";
import { isTestFile } from "./test-files.ts";
import { walk } from "./walk.ts";
import { hasHash, hashOf, wordsOf } from "./words.ts";

/** A larger file is generated or bundled. It holds every word, and would be parsed for every question. */
const MAX_INDEXED_BYTES = 500_000;
const PACKAGE_MARKERS = ["package.json", "deno.json", "deno.jsonc", ".git"];

interface Package {
  readonly paths: readonly string[];
  readonly answers: Map<string, readonly string[]>;
}

/** Which files of a package hold which words. A package is read when it is first asked about. */
export class WordIndex {
  readonly #unsavedText: (path: string) => string | undefined;
  /** By real path. It outlives a refresh, so that only what has changed is read again. */
  readonly #files = new Map<string, { readonly stamp: string; readonly words: Int32Array }>();
  readonly #packages = new Map<string, Package>();
  readonly #byFolder = new Map<string, Package>();

  constructor(unsavedText: (path: string) => string | undefined = () => undefined) {
    this.#unsavedText = unsavedText;
  }

  /** The real paths, sorted, of the matching files in the package around a real path. */
  find(from: string, { words, patterns = [] }: TextSearch): readonly string[] {
    const { paths, answers } = this.#packageOf(dirname(from));
    const key = `${words.join(" ")} ${patterns.join(" ")}`;
    let found = answers.get(key);
    if (!found) {
      const hashes = words.map(hashOf);
      const holdsAll = (own: Int32Array | undefined): boolean => !!own && hashes.every((hash) => hasHash(own, hash));
      const matchesAll = (text: string): boolean => patterns.every((pattern) => pattern.test(text));
      found = paths.filter(
        (path) => holdsAll(this.#files.get(path)?.words) && (patterns.length === 0 || matchesAll(this.#textOf(path))),
      );
      answers.set(key, found);
    }
    return found;
  }

  /** The same object for all the files of one package, until the next refresh. */
  packageOf(path: string): object {
    return this.#packageOf(dirname(path));
  }

  /** Differs once the file's text may differ. */
  stampOf(path: string): string {
    const unsaved = this.#unsavedText(path);
    if (unsaved !== undefined) return unsaved;
    try {
      const { mtimeMs, ctimeMs, size } = statSync(path);
      return `${mtimeMs} ${ctimeMs} ${size}`;
    } catch {
      return "";
    }
  }

  /** For when one file has changed. */
  changed(path: string): void {
    if (this.#files.has(path)) this.#read(path);
    for (const { answers } of this.#packages.values()) answers.clear();
  }

  /** For when any file may have come, gone or changed. */
  refresh(): void {
    this.#packages.clear();
    this.#byFolder.clear();
  }

  #packageOf(folder: string): Package {
    let found = this.#byFolder.get(folder);
    if (found) return found;
    const marker = findUp(folder, PACKAGE_MARKERS);
    found = this.#packages.get(marker ?? folder);
    if (!found) {
      const paths = sourcesIn(marker ? dirname(marker) : folder, marker !== undefined).sort();
      for (const path of paths) this.#read(path);
      this.#packages.set(marker ?? folder, (found = { paths, answers: new Map() }));
    }
    this.#byFolder.set(folder, found);
    return found;
  }

  #read(path: string): void {
    const stamp = this.stampOf(path);
    if (this.#files.get(path)?.stamp !== stamp) this.#files.set(path, { stamp, words: wordsOf(this.#textOf(path)) });
  }

  #textOf(path: string): string {
    return this.#unsavedText(path) ?? readText(path, MAX_INDEXED_BYTES).text ?? "";
  }
}

/** Where nothing marks a package, only a file's own folder counts: it could be anybody's home. */
function sourcesIn(folder: string, isPackage: boolean): string[] {
  try {
    if (isPackage) return walk(folder, { looseRoot: folder, configIn: () => NO_CONFIG, staysInPackage: true });
    const paths = readdirSync(folder).map((name) => join(folder, name));
    return paths.filter((path) => isSourceFile(path) && !isDeclarationFile(path) && !isTestFile(path, folder));
  } catch {
    return [];
  }
}
