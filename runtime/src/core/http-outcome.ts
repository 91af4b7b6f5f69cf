// The one table of what an HTTP answer proves about a write.
import { isObject } from "./arguments.ts";

/** "accepted": the server has the request, but may not have carried out all of it. */
export type HttpOutcome = "applied" | "accepted" | "stale" | "failed" | "unknown";

/**
 * Any other 4xx proves nothing. Frameworks send 406 after the handler has run, 408 and 499 are timeouts, 409 may mean
 * that an earlier try is under way or done, and 424 blames a later step.
 */
const REFUSALS = [
  400, 401, 402, 403, 404, 405, 407, 410, 411, 413, 414, 415, 416, 417, 421, 422, 423, 425, 426, 428, 429, 431, 451,
];

export function httpOutcome(status: number, answer: object): HttpOutcome {
  if (status === 202 || status === 207) return "accepted";
  if (status >= 200 && status < 300) return "applied";
  if (followsAnotherRequest(answer)) return "unknown";
  if (status === 412) return "stale";
  return REFUSALS.includes(status) ? "failed" : "unknown";
}

export function provesNothingHappened(outcome: HttpOutcome): boolean {
  return outcome === "failed" || outcome === "stale";
}

/** Whether a response or error comes after a redirect or a client's own retry. The first request may have acted. */
export function followsAnotherRequest(answer: object): boolean {
  const count = (...path: string[]): number =>
    Number(path.reduce<unknown>((owner, name) => (isObject(owner) ? owner[name] : undefined), answer));
  const signs = [
    count("redirected"), // fetch
    count("redirects", "length"), // superagent
    count("$metadata", "attempts") - 1, // AWS
    count("redirectUrls", "length"), // got
    count("request", "redirectUrls", "length"),
    count("retryCount"),
    count("request", "retryCount"),
    count("request", "_redirectCount"), // axios
    count("request", "_redirectable", "_redirectCount"),
    count("config", "axios-retry", "retryCount"),
  ];
  return signs.some((sign) => sign > 0);
}
