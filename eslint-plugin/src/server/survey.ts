import { setImmediate as nextTurn } from "node:timers/promises";
import type { CancellationToken } from "vscode-languageserver";
import { hasNewAnswer, type Asked } from "../project/asked.ts";
import type { ConfigFinder } from "../project/config.ts";
import { realPath } from "../project/paths.ts";
import { walk } from "../project/walk.ts";
import type { Workspace } from "./workspace.ts";

const WORK_BETWEEN_TURNS_MS = 15;

interface Result<T> {
  readonly items: readonly T[];
  /** The real paths of the files that it was made from, its own included. */
  readonly sources: ReadonlySet<string>;
  readonly asked: Asked | undefined;
}

export type Examine<T> = (
  path: string,
  configIn: ConfigFinder,
) => { items: readonly T[]; imports: Iterable<string>; asked?: Asked };

export interface SurveyOptions {
  readonly token?: CancellationToken;
  readonly onProgress?: (done: number, total: number) => void;
}

/** One question, asked of every file in the workspace. It is asked again only of those that a change concerns. */
export class Survey<T> {
  /** By path as the user sees it. Plain data, which keeps no syntax tree alive. */
  readonly results = new Map<string, Result<T>>();
  readonly #due = new Set<string>();
  #files: ReadonlySet<string> | undefined;
  #isUsed = false;
  /** Whether what was read for earlier files may be out of date. */
  #hasNews = false;
  #known: ReadonlySet<string> = new Set();
  readonly #workspace: Workspace;
  readonly #examine: Examine<T>;
  readonly #onResult: (path: string, items: readonly T[]) => void;
  readonly #onUnreadable: (error: unknown) => void;

  constructor(
    workspace: Workspace,
    examine: Examine<T>,
    listener: { result?(path: string, items: readonly T[]): void; unreadable(error: unknown): void },
  ) {
    this.#workspace = workspace;
    this.#examine = examine;
    this.#onResult = listener.result ?? (() => undefined);
    this.#onUnreadable = listener.unreadable;
  }

  /** Whether it has been used, and a change has come since. */
  get isStale(): boolean {
    return this.#isUsed && (this.#due.size > 0 || !this.#files);
  }

  changed(path: string): void {
    this.#hasNews = true;
    for (const [file, { sources, asked }] of this.results)
      if (sources.has(path) || hasNewAnswer(asked)) this.#due.add(file);
  }

  /** For when files may have come or gone. */
  listAgain(): void {
    this.#hasNews = true;
    this.#files = undefined;
  }

  startOver(): void {
    this.listAgain();
    this.#known = new Set();
  }

  /** Leaves the outstanding files alone. Those with a result still follow changes. */
  giveUp(): void {
    this.#due.clear();
  }

  /** Gives way to other messages as it goes, and may be called again before it ends. */
  async update({ token, onProgress }: SurveyOptions = {}): Promise<void> {
    this.#isUsed = this.#hasNews = true;
    let [configIn, turnEnds] = [this.#workspace.configFinder(), 0];
    while (!token?.isCancellationRequested) {
      if (this.#hasNews) {
        this.#hasNews = false;
        this.#workspace.project.refresh();
        configIn = this.#workspace.configFinder();
      }
      const files = (this.#files ??= this.#list(configIn));
      const [path] = this.#due;
      if (path === undefined) return;
      if (performance.now() > turnEnds) {
        onProgress?.(files.size - this.#due.size, files.size);
        await nextTurn();
        turnEnds = performance.now() + WORK_BETWEEN_TURNS_MS;
        continue;
      }
      this.#due.delete(path);
      const { items, imports, asked } = this.#examine(path, configIn);
      this.results.set(path, { items, sources: new Set([realPath(path), ...imports]), asked });
      this.#onResult(path, items);
    }
  }

  #list(configIn: ConfigFinder): ReadonlySet<string> {
    const byRealPath = new Map<string, string>();
    for (const { path: root } of this.#workspace.folders.all) {
      try {
        for (const path of walk(root, { looseRoot: root, configIn })) {
          const real = realPath(path);
          if (path === real || !byRealPath.has(real)) byRealPath.set(real, path);
        }
      } catch (error) {
        this.#onUnreadable(error);
      }
    }
    const files = new Set([...byRealPath.values()].sort());
    for (const path of new Set([...this.results.keys(), ...this.#due])) {
      if (files.has(path)) continue;
      this.#due.delete(path);
      if (this.results.delete(path)) this.#onResult(path, []);
    }
    // A new file may be what any import was looking for.
    const isSame = files.size === this.#known.size && [...files].every((path) => this.#known.has(path));
    if (!isSame) for (const path of files) this.#due.add(path);
    return (this.#known = files);
  }
}
