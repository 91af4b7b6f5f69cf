import { hasNewAnswer } from "../project/asked.ts";
import type { ConfigFinder } from "../project/config.ts";
import { realPath } from "../project/paths.ts";
import { examine, type Examined } from "./examine.ts";
import { listFiles, type Listing } from "./listing.ts";
import type { Progress } from "./protocol.ts";
import type { Resolved, Workspace } from "./workspace.ts";

interface Result extends Examined {
  readonly realPath: string;
  readonly resolved: readonly Resolved[];
}

/** What is known of every file in the workspace. A file is examined again only when a change concerns it. */
export class Survey {
  /** By path as the user sees it. */
  readonly results = new Map<string, Result>();
  listing: Listing = { files: new Set(), ignored: new Set(), unreadable: [] };
  readonly #due = new Set<string>();
  /** Due only if the index now answers differently, or, where this says true, if an import leads elsewhere. */
  readonly #suspects = new Map<string, boolean>();
  /** Due when the work was given up. */
  readonly #skipped = new Set<string>();
  /** Real paths. Noting one takes no time from the next keystroke. */
  readonly #changed = new Set<string>();
  #toList: "all" | "news" | undefined = "all";
  #configIn: ConfigFinder;
  readonly #workspace: Workspace;
  readonly #onResult: (path: string, result: Examined | undefined) => void;

  constructor(workspace: Workspace, onResult: (path: string, result: Examined | undefined) => void) {
    this.#workspace = workspace;
    this.#onResult = onResult;
    this.#configIn = workspace.configFinder();
  }

  get progress(): Progress {
    const total = this.listing.files.size;
    return { done: total - this.#due.size, total };
  }

  /** Whether the next step makes every file due. */
  get startsOver(): boolean {
    return this.#toList === "all";
  }

  get isPartial(): boolean {
    return this.#skipped.size > 0;
  }

  changed(path: string): void {
    this.#changed.add(path);
  }

  /** For when files may have come or gone. */
  listAgain(): void {
    this.#toList ??= "news";
  }

  startOver(): void {
    this.#toList = "all";
  }

  /** Leaves the outstanding files alone. Those with a result still follow changes. */
  giveUp(): void {
    this.#takeInNews();
    for (const path of this.#due) this.#skipped.add(path);
    this.#due.clear();
  }

  /** Does a little of the work, and tells whether there was any. */
  step(): boolean {
    if (this.#takeInNews()) return true;
    const [path] = this.#due;
    const [suspect] = this.#suspects;
    if (path !== undefined) this.#examine(path);
    else if (suspect) this.#question(...suspect);
    return path !== undefined || suspect !== undefined;
  }

  #takeInNews(): boolean {
    if (!this.#toList && this.#changed.size === 0) return false;
    this.#workspace.project.refresh();
    this.#configIn = this.#workspace.configFinder();
    const hasOtherFiles = !!this.#toList && this.#list();
    const changed = this.#changed;
    for (const [path, { realPath: own, imports }] of this.results) {
      if (changed.has(own) || [...imports.keys()].some((one) => changed.has(one))) this.#due.add(path);
      else if (hasOtherFiles || changed.size > 0) this.#suspects.set(path, hasOtherFiles || !!this.#suspects.get(path));
    }
    this.#toList = undefined;
    changed.clear();
    return true;
  }

  /** Tells whether files have come or gone. */
  #list(): boolean {
    const before = this.listing.files;
    const { files } = (this.listing = listFiles(this.#workspace.folders, this.#configIn));
    const gone = [...before].filter((path) => !files.has(path));
    for (const path of gone) {
      for (const waiting of [this.#due, this.#suspects, this.#skipped]) waiting.delete(path);
      if (this.results.delete(path)) this.#onResult(path, undefined);
    }
    const added = [...files].filter((path) => this.startsOver || !before.has(path));
    for (const path of added) this.#due.add(path);
    return gone.length + added.length > 0;
  }

  #question(path: string, withImports: boolean): void {
    this.#suspects.delete(path);
    const { asked = [], resolved = [] } = this.results.get(path) ?? {};
    if (asked.some(hasNewAnswer) || (withImports && this.#workspace.leadsElsewhere(resolved))) this.#due.add(path);
  }

  #examine(path: string): void {
    for (const waiting of [this.#due, this.#suspects, this.#skipped]) waiting.delete(path);
    const [examined, resolved] = this.#workspace.notingImports(() => examine(this.#workspace, path, this.#configIn));
    this.results.set(path, { ...examined, resolved, realPath: realPath(path) });
    this.#onResult(path, examined);
  }
}
