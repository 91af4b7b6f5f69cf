import type { Project, SourceFile } from "../analysis/source.ts";
import type { Vocabulary } from "../catalog/vocabulary.ts";
import { dependencyOn, mayDependOn, versionOf } from "./manifests.ts";
import { parseSource, refusal, type ParseResult } from "./parse.ts";
import { realPath } from "./paths.ts";
import { readSource, type ReadResult } from "./read.ts";
import { createResolver, type Resolver } from "./resolve.ts";

export interface ProjectOptions {
  /** Text that stands in for the file on disk, such as an editor's unsaved document. Asked by real path. */
  readonly unsavedText?: (path: string) => string | undefined;
  readonly resolver?: Resolver;
  /** Where the caller already knows the real paths of the files that it checks. */
  readonly realPathOf?: (path: string) => string;
  /** How much source text, in characters, stays parsed between checks. */
  readonly cacheSize?: number;
  /** Lets checks share their work until the next refresh. A view's `imports` then lacks files that others have read. */
  readonly sharesWork?: boolean;
}

/** The project as one check sees it: each file is read once and stays the same object. */
export interface ProjectView extends Project {
  /** By real path, the files that the check has asked for so far, also those that do not parse. */
  readonly imports: ReadonlyMap<string, ParseResult>;
}

export interface ProjectFiles extends Project {
  /** The file at an absolute path, parsed. The same result comes back while the text is unchanged and still cached. */
  load(path: string): ParseResult;
  /** The same, but not added to the cache. Most files are never imported, and a short-lived tree is cheap to collect. */
  loadOnce(path: string): ParseResult;
  /** For checking `file`. An import cycle leads back to `file` itself, not to its copy on disk. */
  viewFrom(file: SourceFile, vocabulary?: Vocabulary): ProjectView;
  /** Call when files may have changed. Nothing is parsed again unless its text differs. */
  refresh(): void;
  /** A cheaper refresh: each file is read again when it is next asked for, but imports lead where they did. */
  readAgain(): void;
}

interface CachedFile {
  readonly text: string;
  readonly result: ParseResult;
  seenIn: number;
}

// A tree takes some 30 bytes per character of source.
const DEFAULT_CACHE_SIZE = 1_000_000;

export function createProject(options: ProjectOptions = {}): ProjectFiles {
  const { unsavedText, resolver = createResolver(), cacheSize = DEFAULT_CACHE_SIZE, realPathOf = realPath } = options;
  const cache = new Map<string, CachedFile>(); // Least recently used first.
  let cachedSize = 0;
  let generation = 0;
  // What a function does depends on what the configuration calls an effect.
  const eras = new Map<Vocabulary | undefined, object>();

  function forget(path: string): void {
    cachedSize -= cache.get(path)?.text.length ?? 0;
    cache.delete(path);
  }

  function read(path: string): ReadResult {
    const text = unsavedText?.(path);
    return text === undefined ? readSource(path) : { text, encoding: "UTF-8" };
  }

  function loadOnce(path: string): ParseResult {
    if (cache.has(path)) return load(path);

    const { text, refused } = read(path);
    return text === undefined ? refusal(refused) : parseSource(path, text);
  }

  function load(path: string): ParseResult {
    let entry = cache.get(path);
    forget(path);
    if (entry?.seenIn !== generation) {
      // Text is compared, not times: two saves can share a timestamp.
      const { text, refused } = read(path);
      if (entry && entry.text !== text) eras.clear();
      if (text === undefined) return refusal(refused);
      entry = { text, result: entry?.text === text ? entry.result : parseSource(path, text), seenIn: generation };
    }
    for (const oldest of cache.keys()) {
      if (cachedSize + entry.text.length <= cacheSize) break;
      forget(oldest);
    }
    cache.set(path, entry);
    cachedSize += entry.text.length;
    return entry.result;
  }

  function viewFrom(checked: SourceFile, vocabulary?: Vocabulary): ProjectView {
    const imports = new Map<string, ParseResult>();
    let checkedRealPath: string | undefined;
    return {
      imports,
      vocabulary,
      mayDependOn,
      dependencyOn,
      versionOf,
      get era() {
        if (options.sharesWork && !eras.has(vocabulary)) eras.set(vocabulary, {});
        return eras.get(vocabulary);
      },
      importFile(importer, specifier) {
        checkedRealPath ??= realPathOf(checked.path);
        const path = resolver.resolve(importer === checked.path ? checkedRealPath : importer, specifier);
        if (path === undefined) return undefined;
        if (path === checkedRealPath) return checked;
        if (!imports.has(path)) imports.set(path, load(path));
        return imports.get(path)?.file;
      },
    };
  }

  return {
    load,
    loadOnce,
    viewFrom,
    mayDependOn,
    dependencyOn,
    versionOf,
    importFile(importer, specifier) {
      const path = resolver.resolve(importer, specifier);
      return path === undefined ? undefined : load(path).file;
    },
    readAgain: () => void generation++,
    refresh() {
      generation++;
      eras.clear();
      resolver.refresh();
    },
  };
}
