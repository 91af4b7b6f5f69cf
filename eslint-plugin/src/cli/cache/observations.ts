import { hash } from "node:crypto";
import { dirname, sep } from "node:path";
import { REGISTRATIONS } from "../../analysis/handlers/by-flow.ts";
import type { FactAbout, PackageQuestion, TextSearch } from "../../analysis/source.ts";
import type { createManifests } from "../../project/manifests.ts";
import type { ProjectFiles } from "../../project/project.ts";
import type { Resolver } from "../../project/resolve.ts";
import type { WordIndex } from "../../project/word-index.ts";

// An observation is a question about the project with the answer that it got, as one string. A later run asks again,
// and so need not know which files, folders and settings lie behind an answer.

export type Manifests = ReturnType<typeof createManifests>;

export interface Sources {
  readonly project: ProjectFiles;
  readonly resolver: Resolver;
  readonly index: WordIndex;
  readonly manifests: Manifests;
  /** Of a file's text, without a byte-order mark. Empty if it cannot be read. */
  readonly digestAt: (path: string) => string;
}

/** What rests on a question that is missing here is never used again. */
const QUESTIONS: readonly PackageQuestion<FactAbout>[] = [REGISTRATIONS];
export const numberOfQuestion = (question: PackageQuestion<FactAbout>): number => QUESTIONS.indexOf(question);

export const digestOfText = (text: string): string => hash("sha256", text, "base64");

const spelledOut = (_key: string, value: unknown): unknown =>
  value instanceof RegExp ? String(value) : value instanceof Map || value instanceof Set ? [...value] : value;

export const digestOf = (value: unknown): string => digestOfText(JSON.stringify(value, spelledOut));

/** No path holds this, and `quoted` keeps it out of all else. */
const APART = "\0";
const quoted = JSON.stringify;

/** One that no run confirms. */
export const UNREPEATABLE = "";

export const ofText = (path: string, digest: string): string => ["text", path, digest].join(APART);

// The files of one folder get the same answers, and so share an observation.

export const ofImport = (importer: string, specifier: string, found = ""): string =>
  ["import", dirname(importer), quoted(specifier), found].join(APART);

export const ofMapping = (importer: string, specifier: string, mapped: string): string =>
  ["map", dirname(importer), quoted(specifier), quoted(mapped)].join(APART);

/** Of too many files, it matters only that they are too many. */
export function ofSearch(from: string, search: TextSearch, limit: number, found: readonly string[]): string {
  const patterns = search.patterns?.map(({ source, flags }) => [source, flags]) ?? [];
  const answer = found.length > limit ? "many" : digestOfText(found.join(APART));
  return ["search", dirname(from), quoted([search.words, patterns, String(limit)]), answer].join(APART);
}

export const ofFacts = (path: string, question: PackageQuestion<FactAbout>, facts: readonly FactAbout[]): string =>
  ["facts", path, numberOfQuestion(question), facts.length > 0 ? digestOf(facts) : ""].join(APART);

export const ofManifests = (path: string, method: string, args: readonly unknown[], answer: unknown): string =>
  ["manifests", path, quoted([method, args]), quoted(answer)].join(APART);

/** What the same question gives today. */
export function observedAgain(observation: string, sources: Sources): string | undefined {
  const { project, resolver, index, manifests, digestAt } = sources;
  const [kind, path = "", asked = ""] = observation.split(APART, 3);
  const inFolder = `${path}${path.endsWith(sep) ? "" : sep}file`;
  switch (kind) {
    case "text":
      return ofText(path, digestAt(path));
    case "import": {
      const specifier = JSON.parse(asked) as string;
      return ofImport(inFolder, specifier, resolver.resolve(inFolder, specifier));
    }
    case "map": {
      const specifier = JSON.parse(asked) as string;
      return ofMapping(inFolder, specifier, project.mapImport(inFolder, specifier));
    }
    case "search": {
      const [words, patterns, limit] = JSON.parse(asked) as [string[], [string, string][], string];
      const search = { words, patterns: patterns.map(([source, flags]) => new RegExp(source, flags)) };
      return ofSearch(inFolder, search, Number(limit), index.find(inFolder, search));
    }
    case "facts": {
      const question = QUESTIONS[Number(asked)];
      return question && ofFacts(path, question, project.factsAbout(path, question));
    }
    case "manifests": {
      const [method, args] = JSON.parse(asked) as [keyof Manifests, unknown[]];
      return ofManifests(path, method, args, Reflect.apply(manifests[method], undefined, [path, ...args]));
    }
    default:
      return undefined;
  }
}
