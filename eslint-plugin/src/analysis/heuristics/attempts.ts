import { wordsIn } from "../../catalog/conventions.ts";

// Flow shows most retries. These speak where a count is kept out of sight, as in an option or a library's callback.

/** `attempt`, `triesLeft` and `delays`, but not `entries`. */
export const namesAttempts = (name: string): boolean =>
  /attempt|\bretr(y|ies|ied)|\btries|back ?off|delay/.test(wordsIn(name).join(" "));

/** `options.maxRetries` and `elapsed > limit`, but not `error.retryable`. */
export const isAboutAttempts = (code: string): boolean =>
  /attempt|retr(y|ies)(?!able)|(?<!en|coun)tries|count|max|limit|left|remaining|deadline|elapsed|delay|aborted/i.test(
    code,
  );
