import { readdirSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import type { TextSearch } from "../analysis/source.ts";
import { NO_CONFIG } from "./config.ts";
import { isDeclarationFile, isSourceFile } from "./file-kinds.ts";
import { finderOf } from "./paths.ts";
import { readText } from "./read.ts";
import { isTestFile } from "./test-files.ts";
import { walk } from "./walk.ts";
import { filterOf, hashOf, holdsWord, mayHold, type WordFilter } from "./words.ts";

/** A larger file is generated or bundled. It holds every word, and would be parsed for every question. */
const MAX_INDEXED_BYTES = 500_000;
/** To make the filters costs about as much as this many plain searches. */
const SCANS_PER_FILTER = 12;
const PACKAGE_MARKERS = ["package.json", "deno.json", "deno.jsonc", ".git"];

interface Entry {
  readonly path: string;
  stamp: string;
  text: string | undefined;
  /** Made when first needed. */
  words: WordFilter | undefined;
}

export interface Package {
  readonly folder: string;
  readonly files: readonly Entry[];
  readonly answers: Map<string, readonly string[]>;
  /** How often all its texts have been searched. */
  scans: number;
}

/** Which files of a package hold which words. A package is read when it is first asked about. */
export class WordIndex {
  /** By real path. It outlives a refresh, so that only what has changed is read again. */
  readonly #files = new Map<string, Entry>();
  readonly #byFolder = new Map<string, Package>();
  #markerAbove = finderOf(PACKAGE_MARKERS);

  constructor(
    private readonly unsavedText: (path: string) => string | undefined = () => undefined,
    /** See `ProjectOptions`. */
    private readonly isFrozen = false,
  ) {}

  /** The real paths, sorted, of the matching files in the package around a real path. */
  find(from: string, search: TextSearch): readonly string[] {
    const [within, key] = [this.packageOf(from), keyOf(search)];
    let found = within.answers.get(key);
    if (!found) within.answers.set(key, (found = this.search(within, search)));
    return found;
  }

  protected search(within: Package, search: TextSearch): readonly string[] {
    return matching(within.files, search, ++within.scans > SCANS_PER_FILTER);
  }

  /** The same object for all the files of one package, until the next refresh. */
  packageOf(path: string): Package {
    const marker = this.#markerAbove(dirname(path));
    const folder = dirname(marker ?? path);
    let found = this.#byFolder.get(folder);
    if (!found) {
      const paths = sourcesIn(folder, marker !== undefined).sort();
      this.#byFolder.set(
        folder,
        (found = { folder, files: paths.map((one) => this.#read(one)), answers: new Map(), scans: 0 }),
      );
    }
    return found;
  }

  /** The text of a file as it is indexed, unless it is too large for that. */
  textOf(path: string): string | undefined {
    return this.#read(path).text;
  }

  /** Differs once the file's text may differ. */
  stampOf(path: string): string {
    const unsaved = this.unsavedText(path);
    if (unsaved !== undefined || this.isFrozen) return unsaved ?? "";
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
    for (const { answers } of this.#byFolder.values()) answers.clear();
  }

  /** For when any file may have come, gone or changed. */
  refresh(): void {
    this.#markerAbove = finderOf(PACKAGE_MARKERS);
    this.#byFolder.clear();
  }

  #read(path: string): Entry {
    const [stamp, known] = [this.stampOf(path), this.#files.get(path)];
    if (known?.stamp === stamp) return known;
    const text = this.unsavedText(path) ?? readText(path, MAX_INDEXED_BYTES).text;
    const entry = Object.assign(known ?? { path }, { stamp, text, words: undefined });
    this.#files.set(path, entry);
    return entry;
  }
}

export const keyOf = ({ words, patterns = [] }: TextSearch): string => `${words.join(" ")} ${patterns.join(" ")}`;

/** The paths of the files that a search picks. */
export function matching(files: readonly Entry[], { words, patterns = [] }: TextSearch, byFilter = false): string[] {
  let left = files;
  for (const hash of byFilter ? words.map(hashOf) : [])
    left = left.filter((file) => mayHold((file.words ??= filterOf(file.text ?? "")), hash));
  const matches = ({ text = "" }: Entry): boolean =>
    words.every((word) => holdsWord(text, word)) && patterns.every((pattern) => pattern.test(text));
  return left.filter(matches).map(({ path }) => path);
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
