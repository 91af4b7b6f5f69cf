// What people call errors, and the things that they do about one.

/** A logger, or a function that only logs: `console.error`, `this.logger.warn`, `captureException`, but not `login`. */
export const LOGGER = /(^|\.|_)(console|log|logger|logging|Sentry|stderr|debug)(\.|$)|^(log|capture|report)[A-Z]\w*$/;

/** An error that tells a retry helper to stop: `AbortError`, `NonRetriableError`, but not `TypeError`. */
export const STOPS_RETRIES = /Abort|NonRetr|NoRetr|Unrecoverable|Permanent|Fatal|Terminal/;

/** A function that does the same: `bail`, `exit`, but not `sleep`. */
export const BAILS_OUT = /^(bail|exit|abort)$/;

/** An error that proves a refusal: `RateLimitError`, `ValidationError`, but not `ApiError`. */
export const PROVES_REFUSAL = /RateLimit|Validation|Auth/;

/** A timeout or a broken connection: `TimeoutError`, `ECONNRESET`, but not `UND_ERR_CONNECT_TIMEOUT`. */
export const LOST_REPLY = /(?<!connect_?)time ?d?_?out|ECONNRESET|ECONNABORTED|EPIPE|socket hang|network|fetch failed/i;

/** A value that is set only after a failure: `error`, `lastError`, `failed`, but not `errorRate`. */
export const SET_ON_FAILURE = /^(err|errors?|isError|failed)$|Error$/;

/** The error that a callback is given: `e`, `error`, but not `event`. */
export const GIVEN_ERROR = /^(e|err|error)$/;

/** A flag that is true after a success: `ok`, `success`, but not `status`. */
export const SUCCESS_FLAG = /^(ok|success|succeeded)$/;

/** A value that says which kind of failure it was: `statusCode`, `code`, but not `attempt`. */
export const KIND_OF_FAILURE = /status|code|^name$/i;

/** A function that waits for its callback, and fails with it: `run`, `$transaction`, but not `subscribe`. */
export const KEEPS_PROMISE = /^(forEach|map|run|do|\$?transaction)$/;

/** An option that says which errors to retry: `shouldRetry`, `retryOn`, but not `retries`. */
export const PICKS_ERRORS = /should|retry(If|On|able)|onFailedAttempt/i;

/** A test or a value that is about a timeout: `TimeoutError`, `"timed out"`, `aborted`, but not `timestamp`. */
export const SPEAKS_OF_TIME = /timed?[ _-]?out|deadline|abort/i;

/** A member or a value by which a reply's body tells of a refusal: `ok`, `errors`, `error_code`, but not `id`. */
export const VERDICT_IN_BODY = /^(ok|success|status|errors?|(err(or)?_?)?code)$/i;
