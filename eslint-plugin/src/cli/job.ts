import type { Preset } from "../rules/rule.ts";
import type { Target } from "./targets.ts";

/** Neighbouring files import the same helpers, so they are checked together. */
export const BATCH_SIZE = 32;

export interface RunOptions {
  readonly preset: Preset;
  readonly baseline: boolean;
  readonly reportUnusedDisableDirectives?: boolean;
  readonly threads?: number;
  /** Uses the results of earlier runs, and keeps those of this one. */
  readonly cache?: boolean;
  /** See `CheckOptions`. */
  readonly withReach?: boolean;
}

/** A run's work, as plain data that every thread gets. The typed array lies in shared memory. */
export interface Job {
  readonly files: readonly Omit<Target, "config">[];
  readonly options: RunOptions;
  readonly threads: number;
  /** For each batch, whether a thread has taken it. */
  readonly taken: Uint8Array;
}

export const jobFor = (targets: readonly Target[], options: RunOptions, threads: number): Job => ({
  files: targets.map(({ path, realPath, looseRoot }) => ({ path, realPath, looseRoot })),
  options,
  threads,
  taken: new Uint8Array(new SharedArrayBuffer(Math.ceil(targets.length / BATCH_SIZE))),
});
