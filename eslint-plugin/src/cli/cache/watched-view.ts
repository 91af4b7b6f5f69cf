import { attached } from "../../analysis/attached.ts";
import type { Basis, SourceFile } from "../../analysis/source.ts";
import type { ProjectView } from "../../project/project.ts";
import {
  UNREPEATABLE,
  digestOfText,
  ofFacts,
  ofImport,
  ofManifests,
  ofMapping,
  ofSearch,
  ofText,
} from "./observations.ts";
import type { Manifests, Sources } from "./observations.ts";
import type { Records } from "./records.ts";

/**
 * What one check has asked from within one file, and where that led. Work on a function can reach another file only so.
 * A summary therefore rests on the trace of its file, and not on the check that happened to need it first.
 */
export class Trace implements Basis {
  readonly observations = new Set<number>();
  readonly next = new Set<Trace>();

  restOn(other: Basis | undefined): void {
    if (other instanceof Trace) this.next.add(other);
  }
}

export function observationsBehind(traces: Iterable<Trace>): number[] {
  const [reached, found] = [new Set(traces), new Set<number>()];
  for (const { observations, next } of reached) {
    for (const number of observations) found.add(number);
    for (const trace of next) reached.add(trace);
  }
  return [...found];
}

export interface Watch extends Sources {
  readonly records: Records;
  readonly realPathOf: (path: string) => string;
}

/** Of the very text that was parsed, as the file may have changed since. */
const observationOf = attached((): { text?: string } => ({}));

/** A view that notes in `traces`, by real path, all that it is asked. */
export function watched(view: ProjectView, checked: SourceFile, traces: Map<string, Trace>, watch: Watch): ProjectView {
  const { records, resolver, index } = watch;
  const checkedPath = watch.realPathOf(checked.path);
  const real = (path: string): string => (path === checked.path ? checkedPath : path);

  function traceOf(path: string): Trace {
    let trace = traces.get(path);
    if (!trace) traces.set(path, (trace = new Trace()));
    return trace;
  }

  const note = (from: string, observation: string): void =>
    void traceOf(real(from)).observations.add(records.numberOf(observation));

  function reach(from: string, path: string): void {
    const file = path === checkedPath ? checked : view.imports.get(path)?.file;
    // A run tells of the imports that do not parse, which only a new check can find out.
    note(path, file ? (observationOf(file).text ??= ofText(path, digestOfText(file.text))) : UNREPEATABLE);
    traceOf(real(from)).restOn(traceOf(path));
  }

  const ofManifest = <Method extends keyof Manifests>(method: Method): Manifests[Method] =>
    ((path: string, ...args: unknown[]): unknown => {
      const answer: unknown = Reflect.apply(view[method], undefined, [path, ...args]);
      note(path, ofManifests(path, method, args, answer));
      return answer;
    }) as Manifests[Method];

  reach(checkedPath, checkedPath);
  // Nothing is spread in from the view, so that a new kind of question cannot pass unnoted.
  return {
    mayDependOn: ofManifest("mayDependOn"),
    dependencyOn: ofManifest("dependencyOn"),
    isLibrary: ofManifest("isLibrary"),
    versionOf: ofManifest("versionOf"),
    imports: view.imports,
    asked: view.asked,
    vocabulary: view.vocabulary,
    snapshot: view.snapshot?.bind(view),
    basisOf: ({ path }) => traceOf(real(path)),
    mapImport(importer, specifier) {
      const mapped = view.mapImport(importer, specifier);
      if (!specifier.startsWith(".")) note(importer, ofMapping(real(importer), specifier, mapped));
      return mapped;
    },
    importFile(importer, specifier) {
      const [file, path] = [view.importFile(importer, specifier), resolver.resolve(real(importer), specifier)];
      note(importer, ofImport(real(importer), specifier, path));
      if (path !== undefined) reach(importer, path);
      return file;
    },
    filesWith(from, search, limit) {
      const [files, paths] = [view.filesWith(from, search, limit), index.find(real(from), search)];
      note(from, ofSearch(real(from), search, limit, paths));
      if (paths.length <= limit) for (const path of paths) reach(from, path);
      return files;
    },
    factsAbout(path, question) {
      const facts = view.factsAbout(path, question);
      note(path, ofFacts(real(path), question, facts));
      return facts;
    },
  };
}
