import { SurefootError } from "./surefoot-error.ts";

/** The store failed, did not answer in time, or holds something that this release cannot read. */
export class StoreError extends SurefootError {
  static {
    this.brand("StoreError");
  }
}

/** Another caller still had the effect or the lock after `waitMs`. This call ran nothing. */
export class WaitTimeoutError extends SurefootError {
  static {
    this.brand("WaitTimeoutError");
  }

  constructor(what: string, waitMs: number) {
    super(
      `Gave up after waiting ${waitMs} ms for ${what}. This call ran nothing. ` +
        `Try again later or raise waitMs, and check that the holder is not itself waiting for this call.`,
    );
  }
}
