/** One part of `surefoot init`, worked out before anything is changed. */
export interface Step {
  /** Absent when there is nothing to do. `make` throws a UsageError when it fails. */
  readonly change?: { readonly intent: string; make(): void };
  /** What to tell the user afterwards. */
  readonly outcome: string;
}
