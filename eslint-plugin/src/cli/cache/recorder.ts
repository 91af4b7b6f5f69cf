import { createManifests } from "../../project/manifests.ts";
import { createProject, type ProjectFiles, type ProjectOptions } from "../../project/project.ts";
import { withoutBom } from "../../project/read.ts";
import { createResolver } from "../../project/resolve.ts";
import { KeptIndex } from "./kept-index.ts";
import { digestOfText, numberOfQuestion, observedAgain } from "./observations.ts";
import { Records, type RecordsData } from "./records.ts";
import { observationsBehind, watched, type Trace, type Watch } from "./watched-view.ts";

/** What a result is filed under. */
export interface Subject {
  readonly kind: string;
  readonly path: string;
  readonly stamp: string;
}

/** A frozen project that notes what its results rest on, and knows which of an earlier run's still hold. */
export class Recorder {
  readonly project: ProjectFiles;
  /** The results of this run. */
  readonly records = new Records();
  readonly #watch: Watch;
  readonly #holds: (boolean | undefined)[];
  readonly #digests = new Map<string, string>();
  /** Those of the views that the work in hand has made. */
  #traces: Map<string, Trace>[] = [];

  constructor(
    options: ProjectOptions & Pick<Watch, "realPathOf">,
    private readonly earlier: RecordsData = new Records(),
  ) {
    const digestAt = (path: string): string => this.#digestAt(path);
    const [resolver, index] = [createResolver(), new KeptIndex(earlier, this.records, digestAt)];
    this.project = createProject({
      ...options,
      resolver,
      index,
      watch: (view, checked) => {
        const traces = new Map<string, Trace>();
        this.#traces.push(traces);
        return watched(view, checked, traces, this.#watch);
      },
      keep: (question, path, answer) => {
        const subject = { kind: `facts ${numberOfQuestion(question)}`, path, stamp: "" };
        if (numberOfQuestion(question) < 0) return answer();
        const facts = this.recall<ReturnType<typeof answer>["facts"]>(subject);
        return { facts: facts ?? this.record(subject, () => answer().facts), sources: [], asked: new Map() };
      },
    });
    const { project, records } = this;
    this.#watch = {
      project,
      resolver,
      index,
      manifests: createManifests(),
      digestAt,
      records,
      realPathOf: options.realPathOf,
    };
    this.#holds = new Array<undefined>(earlier.observations.length);
  }

  /** The earlier result, if each question behind it still gets the same answer. */
  recall<T>({ kind, path, stamp }: Subject): T | undefined {
    const entry = this.earlier.entries.get(`${kind} ${path}`);
    const holds = (at: number): boolean => (this.#holds[at] ??= this.#isConfirmed(this.earlier.observations[at] ?? ""));
    return entry?.stamp === stamp && entry.restsOn.every(holds) ? (entry.value as T) : undefined;
  }

  /** `work` may learn of the project only through views. Without one, nothing is known of what it rests on. */
  record<T>({ kind, path, stamp }: Subject, work: () => T, isLasting: (value: T) => boolean = () => true): T {
    const outer = this.#traces;
    this.#traces = [];
    try {
      const value = work();
      const restsOn = observationsBehind(this.#traces.flatMap((traces) => [...traces.values()]));
      if (restsOn.length > 0 && isLasting(value))
        this.records.entries.set(`${kind} ${path}`, { path, stamp, value, restsOn });
      return value;
    } finally {
      this.#traces = outer;
    }
  }

  #digestAt(path: string): string {
    let digest = this.#digests.get(path);
    if (digest === undefined) {
      const { text } = this.project.read(path);
      this.#digests.set(path, (digest = text === undefined ? "" : digestOfText(withoutBom(text))));
    }
    return digest;
  }

  #isConfirmed(observation: string): boolean {
    try {
      return observedAgain(observation, this.#watch) === observation;
    } catch {
      return false; // The check will meet the same failure, and report it.
    }
  }
}
