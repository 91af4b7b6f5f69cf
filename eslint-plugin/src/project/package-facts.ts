import type { FactAbout, PackageQuestion } from "../analysis/source.ts";
import { hasNewAnswer, type Asked } from "./asked.ts";
import type { WordIndex } from "./word-index.ts";

/** What one file's answer was made from. */
export interface Sourced {
  readonly facts: readonly FactAbout[];
  /** Real paths. */
  readonly sources: readonly string[];
  readonly asked: Asked;
}

type Question = PackageQuestion<FactAbout>;
type ByPath<T> = Map<string, T>;

/** Answers that take a whole package to give. A file is asked again only when something behind its answer has changed. */
export class PackageFacts {
  readonly #answers = new Map<Question, ByPath<Sourced & { readonly stamps: readonly string[] }>>();
  readonly #sorted = new Map<Question, Map<object, ByPath<(FactAbout & { readonly from: string })[]>>>();

  constructor(
    private readonly index: WordIndex,
    private readonly answer: (question: Question, path: string) => Sourced,
  ) {}

  /** What the other files of its package say about a real path. */
  about(path: string, question: Question): FactAbout[] {
    const byPackage = this.#sorted.get(question) ?? new Map<object, ByPath<(FactAbout & { from: string })[]>>();
    this.#sorted.set(question, byPackage);
    let bySubject = byPackage.get(this.index.packageOf(path));
    if (!bySubject) {
      bySubject = new Map();
      for (const from of new Set(question.asks.flatMap((search) => this.index.find(path, search))))
        for (const fact of this.#answerOf(question, from))
          bySubject.set(fact.path, [...(bySubject.get(fact.path) ?? []), { ...fact, from }]);
      byPackage.set(this.index.packageOf(path), bySubject);
    }
    return (bySubject.get(path) ?? []).filter(({ from }) => from !== path);
  }

  /** Tells the questions apart in a key. */
  numberOf(question: Question): number {
    if (!this.#answers.has(question)) this.#answers.set(question, new Map());
    return [...this.#answers.keys()].indexOf(question);
  }

  refresh(): void {
    this.#sorted.clear();
  }

  #answerOf(question: Question, path: string): readonly FactAbout[] {
    const answers = this.#answers.get(question) ?? new Map<string, Sourced & { stamps: readonly string[] }>();
    this.#answers.set(question, answers);
    const known = answers.get(path);
    const isUnchanged = (source: string, at: number): boolean => this.index.stampOf(source) === known?.stamps[at];
    if (known?.sources.every(isUnchanged) && !hasNewAnswer(known.asked)) return known.facts;
    const fresh = this.answer(question, path);
    answers.set(path, { ...fresh, stamps: fresh.sources.map((source) => this.index.stampOf(source)) });
    return fresh.facts;
  }
}
