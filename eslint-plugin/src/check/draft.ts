import { realPath } from "../project/paths.ts";
import { createProject, type ProjectFiles } from "../project/project.ts";
import { WordIndex } from "../project/word-index.ts";

/** The new text of a file, and the text that the first fix found. Neither has a byte-order mark. */
export interface TextChange {
  readonly before: string;
  readonly after: string;
}

/** The project as it would be after some fixes. Nothing is written. */
export class Draft {
  readonly project: ProjectFiles;
  /** By real path. */
  readonly changes = new Map<string, TextChange>();
  readonly #index: WordIndex;

  /** `unsavedText` is what lies over the disk already, such as an editor's documents. */
  constructor(unsavedText?: (path: string) => string | undefined) {
    const textOf = (path: string): string | undefined =>
      (this.changes.size > 0 ? this.changes.get(realPath(path))?.after : undefined) ?? unsavedText?.(path);
    this.#index = new WordIndex(textOf);
    this.project = createProject({ unsavedText: textOf, index: this.#index });
  }

  /** A change back to the first text is no change. */
  edit(path: string, { before, after }: TextChange): void {
    const real = realPath(path);
    const first = this.changes.get(real)?.before ?? before;
    if (after === first) this.changes.delete(real);
    else this.changes.set(real, { before: first, after });
    this.#index.changed(real);
    this.project.refresh();
  }
}
