import { wordsIn } from "../../catalog/words.ts";

// Flow shows most retries. These speak where a count is kept out of sight, as in an option or a library's callback.

/** `attempt`, `triesLeft` and `delays`, but not `entries`. */
export const namesAttempts = (name: string): boolean =>
  /attempt|\bretr(y|ies|ied)|\btries|back ?off|delay/.test(wordsIn(name).join(" "));

/** `options.maxRetries` and `elapsed > limit`, but not `error.retryable`. */
export const isAboutAttempts = (code: string): boolean =>
  /attempt|retr(y|ies)(?!able)|(?<!en|coun)tries|count|max|limit|left|remaining|deadline|elapsed|delay|aborted/i.test(
    code,
  );

/** A function that tries its callback again: `withRetry`, `backoff`, but not `entries`. */
export const RETRIES = /retr(y|ies)|backoff/i;

/** A count of tries: `attempt`, `retryCount`, but not `count`. */
export const ATTEMPT_NAME = /^(attempts?|retry|retries|tries)(Count|Num|Number|No|Index)?$/i;

/** A helper out of sight that says that it retries, and not on what: `withRetry`, but not `retryOnRateLimit`. */
export const PLAIN_RETRY_HELPER = /^(with)?(retry|retries|backoff)(With(Exponential)?Backoff|Async)?$/i;
