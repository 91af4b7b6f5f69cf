export interface Change {
  readonly intent: string;
  /** Throws a UsageError when it fails. */
  make(): void;
}

/** One part of `surefoot init`, worked out before anything is changed. */
export interface Step {
  /** Absent when there is nothing to do. */
  readonly change?: Change;
  /** The folder of tarballs that package.json then refers to. */
  readonly tarballs?: string;
  /** What to tell the user afterwards. */
  readonly outcome: string;
  /** What is tried after the change, and may fail without harm. It gives a sentence for the user. */
  readonly followUp?: () => Promise<string>;
}
