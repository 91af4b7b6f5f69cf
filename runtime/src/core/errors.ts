import { SurefootError } from "./surefoot-error.ts";

/** A key or guard has no scope, so it cannot tell a retry from somebody's new request. Nothing ran. */
export class MissingScopeError extends SurefootError {
  static {
    this.brand("MissingScopeError");
  }

  constructor(action: string) {
    super(
      `"${action}" has no scope, so a retry cannot be told from a new request, and nothing was run. Where the job or ` +
        "turn starts, add: withIntentScope(`${userId}:${messageId}`, () => …), with ids that are the same on a retry. " +
        `Or pass { scope } to this call; { scope: null } means once ever, for all users.`,
    );
  }
}

/** A guard or lock has no store to keep its record in. Nothing ran. */
export class MissingStoreError extends SurefootError {
  static {
    this.brand("MissingStoreError");
  }

  constructor(user: string) {
    super(
      `${user} needs a store, and none is set, so nothing was run. Where the program starts, add: ` +
        `configure({ store: fileStore("guards") }), with fileStore from "surefoot-runtime/file". On several ` +
        `machines use postgresStore or redisStore. memoryStore() protects one process until it ends.`,
    );
  }
}

/** The store failed, did not answer in time, could lose a write, or holds something that this release cannot read. */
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

  constructor(what: string, waitMs: number, advice?: string) {
    super(
      `Gave up after waiting ${waitMs} ms for ${what}. This call ran nothing. ` +
        `Try again later or raise waitMs, and check that the holder is not itself waiting for this call.` +
        (advice ? ` ${advice}` : ""),
    );
  }
}
