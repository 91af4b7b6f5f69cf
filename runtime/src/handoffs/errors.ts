import { SurefootError } from "../core/surefoot-error.ts";

export class HandoffMissingError extends SurefootError {
  static {
    this.brand("HandoffMissingError");
  }

  readonly file: string;

  constructor(file: string) {
    super(`There is no handoff at ${file}. Check the path, and that its producer has run.`);
    this.file = file;
  }
}

export class HandoffCorruptError extends SurefootError {
  static {
    this.brand("HandoffCorruptError");
  }

  readonly file: string;

  constructor(file: string, reason: string) {
    super(
      `The handoff ${file} cannot be trusted: ${reason}. Do not treat it as empty; restore it or produce it again.`,
    );
    this.file = file;
  }
}

export class HandoffTooOldError extends SurefootError {
  static {
    this.brand("HandoffTooOldError");
  }

  readonly file: string;
  readonly ageMs: number;

  constructor(file: string, ageMs: number, maxAgeMs: number) {
    super(`The handoff ${file} is ${ageMs} ms old, and at most ${maxAgeMs} ms is allowed. Run its producer again.`);
    this.file = file;
    this.ageMs = ageMs;
  }
}

export class HandoffInvalidError extends SurefootError {
  static {
    this.brand("HandoffInvalidError");
  }

  readonly file: string;
  /** Each `path` is dotted, and empty for the whole value. */
  readonly issues: readonly { path: string; message: string }[];

  constructor(file: string, issues: readonly { path: string; message: string }[]) {
    const shown = issues.slice(0, 5).map(({ path, message }) => (path ? `${path}: ${message}` : message));
    super(`The handoff ${file} is not what its reader expects (${shown.join("; ")}). Make producer and reader agree.`);
    this.file = file;
    this.issues = issues;
  }
}
