import { errorMessage } from "../core/error-text.ts";
import { SurefootError } from "../core/surefoot-error.ts";

interface Effect {
  action: string;
  key: string;
}

/** Throw this from an effect when you can prove that nothing happened. The intent may then run again. */
export class NotAppliedError extends SurefootError {
  static {
    this.brand("NotAppliedError");
  }

  constructor(
    message = "The action was refused and nothing happened. It may be tried again.",
    options?: { cause?: unknown },
  ) {
    super(message, options);
  }
}

/** An earlier attempt threw or died, and may have had its effect. This call ran nothing. */
export class OutcomeUnknownError extends SurefootError {
  static {
    this.brand("OutcomeUnknownError");
  }

  readonly action: string;
  readonly key: string;

  constructor({ action, key }: Effect, reason: string, options?: { cause?: unknown }) {
    super(
      `"${action}" may already have happened (${reason}), so it was not run again. Do not work around this with ` +
        `other parameters: find out whether it happened, then call settleUnknown("${key}", …).`,
      options,
    );
    this.action = action;
    this.key = key;
  }
}

/** The effect ran and returned `value`, but the record does not say so. */
export class OutcomeNotRecordedError extends SurefootError {
  static {
    this.brand("OutcomeNotRecordedError");
  }

  readonly action: string;
  readonly key: string;
  readonly value: unknown;
  /** "store": the store failed. "superseded": the lease ran out, and the record was settled or taken over. */
  readonly reason: "store" | "superseded";

  constructor({ action, key }: Effect, value: unknown, storeFailure?: { cause: unknown }) {
    super(
      storeFailure
        ? `"${action}" did happen, but the store failed to record it: ${errorMessage(storeFailure.cause)}. Do not do ` +
            `it again; its result is this error's \`value\`. If ${key} stays unknown, settle it with settleUnknown.`
        : `"${action}" did happen, but so late that its record ${key} had been settled or taken over, and that was ` +
            `left as it is. Check whether it happened twice; this attempt's result is this error's \`value\`.`,
      storeFailure,
    );
    this.action = action;
    this.key = key;
    this.value = value;
    this.reason = storeFailure ? "store" : "superseded";
  }
}

/** The effect happened earlier, but what it returned could not be kept. This call ran nothing. */
export class ValueUnavailableError extends SurefootError {
  static {
    this.brand("ValueUnavailableError");
  }

  readonly action: string;
  readonly key: string;

  constructor({ action, key }: Effect, options?: { cause?: unknown }) {
    super(
      `"${action}" has already happened (${key}), so it was not run again, but its result could not be kept. ` +
        `Treat it as done, and look the result up at its source.`,
      options,
    );
    this.action = action;
    this.key = key;
  }
}
