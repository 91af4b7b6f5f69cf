import type { FactAbout, PackageQuestion, Project, SourceFile, TextSearch } from "../analysis/source.ts";
import type { Vocabulary } from "../catalog/vocabulary.ts";
import { askAndNote, type Asked } from "./asked.ts";
import { ImportMaps } from "./import-maps.ts";
import { createManifests } from "./manifests.ts";
import { PackageFacts, type Sourced } from "./package-facts.ts";
import { parseSource, refusal, type ParseResult } from "./parse.ts";
import { realPath } from "./paths.ts";
import { readSource, type ReadResult } from "./read.ts";
import { createResolver, type Resolver } from "./resolve.ts";
import { WordIndex } from "./word-index.ts";

export interface ProjectOptions {
  /** Text that stands in for the file on disk, such as an editor's unsaved document. Asked by real path. */
  readonly unsavedText?: (path: string) => string | undefined;
  readonly resolver?: Resolver;
  /** An index that its owner keeps up to date. Without one, each refresh lists the packages again. */
  readonly index?: WordIndex;
  /** Where the caller already knows the real paths of the files that it checks. */
  readonly realPathOf?: (path: string) => string;
  /** How much source text, in characters, stays parsed between checks. */
  readonly cacheSize?: number;
  /** Lets checks share their work until the next refresh. A view's `imports` then lacks files that others have read. */
  readonly sharesWork?: boolean;
  /** No file changes while the project is in use, so each is read once. */
  readonly isFrozen?: boolean;
  /** Stands between each check and its view. */
  readonly watch?: (view: ProjectView, checked: SourceFile) => ProjectView;
  /** May give one file's answer to a question about its package from elsewhere, in place of working it out. */
  readonly keep?: (question: PackageQuestion<FactAbout>, path: string, answer: () => Sourced) => Sourced;
}

/** The project as one check sees it: each file is read once and stays the same object. */
export interface ProjectView extends Project {
  /** By real path, the files that the check has asked for so far, also those that do not parse. */
  readonly imports: ReadonlyMap<string, ParseResult>;
  readonly asked: Asked;
}

export interface ProjectFiles extends Pick<Project, "importFile" | "mapImport" | "factsAbout"> {
  read(path: string): ReadResult;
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

// A tree takes some 25 bytes per character of source.
const DEFAULT_CACHE_SIZE = 1_000_000;
/** A run over many files comes back to more of them than an editor does. */
export const CACHE_SIZE_OF_RUN = 2_500_000;

export function createProject(options: ProjectOptions = {}): ProjectFiles {
  const { unsavedText, resolver = createResolver(), cacheSize = DEFAULT_CACHE_SIZE, realPathOf = realPath } = options;
  const cache = new Map<string, CachedFile>(); // Least recently used first.
  let cachedSize = 0;
  let generation = 0;
  // What a function does depends on what the configuration calls an effect.
  const snapshots = new Map<Vocabulary | undefined, object>();
  const index = options.index ?? new WordIndex(unsavedText, options.isFrozen);
  let importMaps = new ImportMaps();
  const mapImport = (importer: string, specifier: string): string => importMaps.apply(importer, specifier);
  const manifests = createManifests();
  const packageFacts = new PackageFacts(
    index,
    (question, path) => options.keep?.(question, path, () => answerFor(question, path)) ?? answerFor(question, path),
  );
  // Made out here, so that they hold no checked file.
  const finding = (path: string, search: TextSearch) => () => index.find(path, search);
  const gathering = (path: string, question: PackageQuestion<FactAbout>) => () => packageFacts.about(path, question);

  function answerFor(question: PackageQuestion<FactAbout>, path: string): Sourced {
    // Its own check will want the tree too.
    const { file } = load(path);
    const view = file && viewFrom(file);
    const facts = view ? question.answer(file, view) : [];
    return { facts, sources: [path, ...(view?.imports.keys() ?? [])], asked: view?.asked ?? new Map() };
  }

  function forget(path: string): void {
    cachedSize -= cache.get(path)?.text.length ?? 0;
    cache.delete(path);
  }

  function read(path: string): ReadResult {
    const text = unsavedText?.(path) ?? (options.isFrozen ? index.textOf(path) : undefined);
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
      if (entry && entry.text !== text) snapshots.clear();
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
    const asked: Asked = new Map();
    let checkedRealPath: string | undefined;
    const real = (path: string): string => (path === checked.path ? (checkedRealPath ??= realPathOf(path)) : path);
    function fileAt(path: string): SourceFile | undefined {
      if (path === real(checked.path)) return checked;
      if (!imports.has(path)) imports.set(path, load(path));
      return imports.get(path)?.file;
    }
    const view: ProjectView = {
      imports,
      asked,
      vocabulary,
      mapImport: (importer, specifier) => mapImport(real(importer), specifier),
      // No getter: V8 allocates those among its old objects, where this one would keep each checked tree alive.
      snapshot() {
        if (options.sharesWork && !snapshots.has(vocabulary)) snapshots.set(vocabulary, {});
        return snapshots.get(vocabulary);
      },
      importFile(importer, specifier) {
        const path = resolver.resolve(real(importer), specifier);
        return path === undefined ? undefined : fileAt(path);
      },
      filesWith(from, search, limit) {
        const key = `${from} ${search.words.join(" ")} ${search.patterns?.join(" ")}`;
        const paths = askAndNote(asked, key, finding(real(from), search));
        // Nothing imports these, so one that does not parse is no news.
        const parses = (path: string): boolean => path === real(checked.path) || imports.has(path) || !!load(path).file;
        return paths.length > limit ? [] : paths.filter(parses).flatMap((path) => fileAt(path) ?? []);
      },
      factsAbout: <T extends FactAbout>(path: string, question: PackageQuestion<T>) =>
        askAndNote(asked, `${packageFacts.numberOf(question)} ${path}`, gathering(real(path), question)) as T[],
      ...(options.isFrozen ? manifests : createManifests()),
    };
    return options.watch?.(view, checked) ?? view;
  }

  return {
    read,
    factsAbout: <T extends FactAbout>(path: string, question: PackageQuestion<T>) =>
      packageFacts.about(path, question) as T[],
    load,
    loadOnce,
    viewFrom,
    mapImport,
    importFile(importer, specifier) {
      const path = resolver.resolve(importer, specifier);
      return path === undefined ? undefined : load(path).file;
    },
    readAgain: () => void generation++,
    refresh() {
      generation++;
      snapshots.clear();
      importMaps = new ImportMaps();
      resolver.refresh();
      packageFacts.refresh();
      if (!options.index) index.refresh();
    },
  };
}
