import type { TextSearch } from "../../analysis/source.ts";
import { byName } from "../../catalog/by-name.ts";
import { WordIndex, keyOf, matching, type Package } from "../../project/word-index.ts";
import { digestOf } from "./observations.ts";
import type { Records, RecordsData } from "./records.ts";

/** A package's files, each with a mark of its text, and what some searches found among those texts. */
interface Searched {
  readonly marks: ReadonlyMap<string, string>;
  readonly answers: Map<string, readonly string[]>;
}

interface Comparison {
  readonly before: Searched | undefined;
  readonly now: Searched;
  readonly changed: Package["files"];
}

const shortened = byName(digestOf);

/** A frozen index that repeats an earlier run's search only in the files that have changed since. */
export class KeptIndex extends WordIndex {
  readonly #comparisons = new Map<Package, Comparison>();

  constructor(
    private readonly earlier: RecordsData,
    private readonly records: Records,
    private readonly markOf: (path: string) => string,
  ) {
    super(undefined, true);
  }

  protected override search(within: Package, search: TextSearch): readonly string[] {
    const { before, now, changed } = this.#comparisons.get(within) ?? this.#compare(within);
    const key = shortened(keyOf(search));
    const kept = before?.answers.get(key)?.filter((path) => now.marks.get(path) === before.marks.get(path));
    const found = kept ? [...kept, ...matching(changed, search)].sort() : super.search(within, search);
    now.answers.set(key, found);
    return found;
  }

  #compare(within: Package): Comparison {
    const { folder, files } = within;
    const before = this.earlier.entries.get(`index ${folder}`)?.value as Searched | undefined;
    const marks = new Map(files.map(({ path, text }) => [path, text ? `${text.length} ${this.markOf(path)}` : ""]));
    const changed = files.filter(({ path }) => marks.get(path) !== before?.marks.get(path));
    const comparison = { before, now: { marks, answers: new Map() }, changed };
    // A run that has nothing to add writes no file.
    if (changed.length > 0) {
      const entry = { path: folder, stamp: "", value: comparison.now, restsOn: [] };
      this.records.entries.set(`index ${folder}`, entry);
    }
    this.#comparisons.set(within, comparison);
    return comparison;
  }
}
