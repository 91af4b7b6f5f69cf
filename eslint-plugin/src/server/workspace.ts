import { tmpdir } from "node:os";
import type { Diagnostic, Location, TextDocumentItem } from "vscode-languageserver";
import type { Place } from "../analysis/source.ts";
import type { Obstacle } from "../check/edits.ts";
import type { FileEdits } from "../fixes/fix.ts";
import type { ConfigError } from "../project/config-error.ts";
import { createConfigFinder, type ConfigFinder } from "../project/config.ts";
import type { ParseResult } from "../project/parse.ts";
import { createProject, type ProjectFiles } from "../project/project.ts";
import { MAX_FILE_BYTES, TOO_LARGE, readSource, withoutBom } from "../project/read.ts";
import { createResolver } from "../project/resolve.ts";
import { WordIndex } from "../project/word-index.ts";
import { RULE_NAMES } from "./config-errors.ts";
import { diagnosticsOf, notChecked } from "./diagnostics.ts";
import { OpenDocument } from "./document.ts";
import { Folders, settingsFrom } from "./folders.ts";
import { inspect, optionsFor, refused } from "./inspect.ts";
import { rangeOf } from "./locations.ts";

// An editor that watches no files never says that one was added, so resolved imports are kept only this long.
const RESOLVED_FOR_MS = 2000;
// One that does still misses what lies outside its folders.
const RESOLVED_FOR_MS_IF_WATCHED = 60_000;

/** Where an import led. */
export type Resolved = readonly [importer: string, specifier: string, target: string | undefined];

/** The files as the editor has them: open documents over the disk. */
export class Workspace {
  readonly project: ProjectFiles;
  folders = new Folders([], settingsFrom(undefined));
  isWatched = false;
  readonly #documents = new Map<string, OpenDocument>();
  readonly #resolver = createResolver();
  readonly unsavedText = (path: string): string | undefined => {
    const document = this.documentAt(path);
    return document && document === this.#trying ? document.text : document?.settledText;
  };
  readonly #index = new WordIndex(this.unsavedText);
  readonly #onBadConfig: (error: ConfigError) => void;
  #noted: Map<string, Resolved> | undefined;
  #resolvedAt = 0;
  /** The document whose latest text is being tried. Otherwise importers see the last text that parsed. */
  #trying: OpenDocument | undefined;

  constructor(onBadConfig: (error: ConfigError) => void) {
    this.#onBadConfig = onBadConfig;
    this.project = createProject({
      unsavedText: this.unsavedText,
      index: this.#index,
      resolver: {
        resolve: (importer, specifier) => {
          const target = this.#resolver.resolve(importer, specifier);
          this.#noted?.set(`${importer} ${specifier}`, [importer, specifier, target]);
          return target;
        },
        refresh: () => {
          const limit = this.isWatched ? RESOLVED_FOR_MS_IF_WATCHED : RESOLVED_FOR_MS;
          if (performance.now() - this.#resolvedAt > limit) this.forgetResolved();
        },
      },
    });
  }

  get documents(): OpenDocument[] {
    return [...this.#documents.values()];
  }

  document(uri: string): OpenDocument | undefined {
    return this.#documents.get(uri);
  }

  documentAt(path: string): OpenDocument | undefined {
    for (const one of this.#documents.values()) if (one.realPath === path || one.path === path) return one;
    return undefined;
  }

  /** Gives nothing for a document in another language. */
  open(item: TextDocumentItem): OpenDocument | undefined {
    const document = new OpenDocument(item, this.folders.all[0]?.path ?? tmpdir());
    if (document.isSource) this.#documents.set(item.uri, document);
    return this.document(item.uri);
  }

  close(uri: string): void {
    this.#documents.delete(uri);
  }

  /** The text at this real path is new, on disk or in its document. */
  changed(path: string): void {
    this.#index.changed(path);
    this.project.refresh();
  }

  forgetResolved(): void {
    this.#resolver.refresh();
    this.#index.refresh();
    this.#resolvedAt = performance.now();
  }

  /** The result of some work, and the imports that it followed. */
  notingImports<T>(work: () => T): [T, Resolved[]] {
    const noted = (this.#noted = new Map<string, Resolved>());
    try {
      return [work(), [...noted.values()]];
    } finally {
      this.#noted = undefined;
    }
  }

  leadsElsewhere(imports: readonly Resolved[]): boolean {
    return imports.some(([importer, specifier, target]) => this.#resolver.resolve(importer, specifier) !== target);
  }

  /** Reads each configuration file afresh, once. A bad one is passed over: an editor has to go on. */
  configFinder(): ConfigFinder {
    return createConfigFinder(RULE_NAMES, { onBad: this.#onBadConfig });
  }

  /** Checks a document's latest text. If that is half-typed, the last text that parsed is checked in its place. */
  recheck(document: OpenDocument): void {
    const options = optionsFor(document.path, this.configFinder(), this.folders.settingsFor(document.path));
    if (Buffer.byteLength(document.text) > MAX_FILE_BYTES) return document.refuse(refused(options && TOO_LARGE));
    if (!options) return document.settle(refused());
    const { file, error } = this.#parseLatest(document);
    if (file) return document.settle(inspect(file, this.project, options));
    if (error.text === undefined) return document.refuse(refused(error.message));

    document.syntaxError = error;
    this.project.refresh();
    const settled = document.inspection?.checked?.file;
    document.inspection = settled && inspect(settled, this.project, options);
  }

  #parseLatest(document: OpenDocument): ParseResult {
    this.#trying = document;
    try {
      this.project.refresh();
      return this.project.load(document.path);
    } finally {
      this.#trying = undefined;
    }
  }

  /** Why a fix for another file may not edit this one. */
  readonly obstacle: Obstacle = ({ path }) => {
    const document = this.documentAt(path);
    if (document && document.settledText !== document.text) return "That file has a syntax error.";
    const isIgnored = !optionsFor(path, this.configFinder(), this.folders.settingsFor(path));
    return isIgnored ? "That file is ignored." : undefined;
  };

  /** Whether a file, in its document or else on disk, still has this text. */
  holds({ path, text }: FileEdits["file"]): boolean {
    return (this.documentAt(path)?.text ?? withoutBom(readSource(path).text ?? "")) === text;
  }

  /** Where a place is in the text that the user sees now. Undefined if it has been deleted since. */
  readonly locateNow = (place: Place): Location | undefined => {
    const document = this.documentAt(place.file.path);
    if (document?.settledText !== place.file.text) return this.#locateOnDisk(place);
    const range = document.rangeNow(place);
    return range && { uri: document.uri, range };
  };

  readonly locate = (place: Place): Location => this.locateNow(place) ?? this.#locateOnDisk(place);

  #locateOnDisk(place: Place): Location {
    const { path } = place.file;
    return { uri: this.documentAt(path)?.uri ?? this.folders.uriOf(path), range: rangeOf(place) };
  }

  /** A syntax error is for the editor's own language support to report, unless no text of the file has been checked. */
  diagnosticsOf({ inspection, syntaxError }: OpenDocument): Diagnostic[] {
    if (inspection) return diagnosticsOf(inspection, this.locateNow);
    return syntaxError ? [notChecked(syntaxError)] : [];
  }
}
