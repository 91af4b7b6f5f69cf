import { isObject } from "../core/arguments.ts";

/** No connection was made, or the mail server turned the sender or the recipients down. */
const NEVER_SENT = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UND_ERR_CONNECT_TIMEOUT|EDNS|EAUTH|EENVELOPE)$/;
/** Not 408 or 409: the first is a timeout, and the second may mean that an earlier try is under way. */
const REFUSING_STATUSES: readonly unknown[] = [400, 401, 402, 403, 404, 405, 410, 413, 415, 422, 429];
/** Where clients keep the error that they wrap, or the server's answer. */
const INNER = ["cause", "error", "original", "response"];
const DEEPEST = 4;

/**
 * Whether an error proves that its request had no effect: it never left, or the server refused it. A timeout, a broken
 * connection and a server error prove nothing. Nor does any error of a client that retries by itself.
 */
export function isRefusal(error: unknown): boolean {
  let layer = [error].filter(isObject);
  for (let depth = 0; depth < DEEPEST && layer.length > 0; depth++) {
    const status = layer.flatMap((one) => [one.status, one.statusCode, one.error_code]).find(Number.isInteger);
    if (status !== undefined) return REFUSING_STATUSES.includes(status);
    if (
      layer.some(({ code }) => REFUSING_STATUSES.includes(code) || (typeof code === "string" && NEVER_SENT.test(code)))
    )
      return true;
    layer = layer.flatMap((one) => INNER.map((name) => one[name])).filter(isObject);
  }
  return false;
}
