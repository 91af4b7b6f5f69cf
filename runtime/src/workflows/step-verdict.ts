// What a step makes of its effect's end. A step has no `notApplied` written for its client, so it knows the usual ones.
import { isObject } from "../core/arguments.ts";
import { isPlainObject, isResponse } from "../core/kinds.ts";
import { isRefusal, unlessInDoubt } from "../effects/refusal.ts";
import type { Verdict } from "../effects/verdict.ts";

/** The statement was turned down: SQLSTATE classes, then MySQL, SQLite, Prisma and MongoDB. */
const DATABASE_REFUSAL =
  /^((?!40003)(2[23]|4[02]|5[35])[\dA-Z]{3}|57014|ER_(DUP|NO_REF|BAD|DATA|LOCK)\w+|SQLITE_\w+|P20[0-2]\d|11000)$/;
/** Slack's client gives no status, and for a rate limit not even a code. */
const SLACK_REFUSAL = /^slack_webapi_(platform|rate_limited)_error$|^A rate limit was exceeded|^Retry header did not/;
const SLACK_MAY_HAVE_ACTED = /^(internal_error|fatal_error|request_timeout|service_unavailable)$/;

/** The client checked its arguments, and sent nothing. Some check the provider's answer too. */
const isInvalidInput = ({ name, message }: Record<string, unknown>): boolean =>
  /^(\w*Validation|Zod)Error$/.test(String(name)) && !/response|output/i.test(`${name} ${message}`);

export function isKnownRefusal(error: unknown): boolean {
  return isRefusal(error) || [error, isObject(error) && error.cause].filter(isObject).some(isClientsRefusal);
}

function isClientsRefusal(error: Record<string, unknown>): boolean {
  const { code, message, data } = error;
  if (isObject(data) && SLACK_MAY_HAVE_ACTED.test(String(data.error))) return false;
  // Twilio's codes have five digits too, but are numbers, and come with a status.
  const isFromDatabase = (typeof code === "string" || code === 11000) && DATABASE_REFUSAL.test(`${code}`);
  return isFromDatabase || SLACK_REFUSAL.test(String(code ?? message)) || isInvalidInput(error);
}

export async function stepVerdict(verdict: Verdict, evidence: unknown): Promise<Verdict> {
  if (verdict.state === "done") {
    const body = isResponse(evidence) ? await jsonOf(evidence) : bodyOf(evidence);
    if (!isObject(body) || !isNotOk(body)) return verdict;
    // A client that returns its errors also returns those of a request whose reply was lost.
    const causes = body === evidence ? [body, body.error, body.reason].filter(Boolean) : [];
    const isRefused = isKnownRefusal(body) || causes.every((cause) => isKnownRefusal(cause) || unlessInDoubt(cause));
    return isRefused && !SLACK_MAY_HAVE_ACTED.test(String(body.error))
      ? { state: "failed", error: NOT_OK, spendsKey: true }
      : { state: "unknown", error: NOT_OK };
  }
  // A provider keeps no answer to a request that it never took up, and a client's own earlier try may have acted.
  return verdict.state === "failed" ? { ...verdict, spendsKey: wasConsidered(evidence) } : verdict;
}

const NOT_OK = "an answer that is not ok";
/** What an answer may hold beside its `error`, and still hold no record that was made. */
const ABOUT_ERROR = /^(error\w*|message|reason|code|status(Code)?|details?|hint)$/;

function isNotOk(body: Record<string, unknown>): boolean {
  if (body.ok === false || body.success === false || [body.status, body.resultCode].some(saysRefused)) return true;
  const isEmpty = (name: string): boolean => body[name] === undefined || body[name] === null;
  return (
    isPlainObject(body) && !!body.error && Object.keys(body).every((name) => ABOUT_ERROR.test(name) || isEmpty(name))
  );
}

const saysRefused = (state: unknown): boolean =>
  typeof state === "string" && /^(error|failed|declined|re(fus|ject)ed)$/i.test(state);

const jsonOf = (response: Response): Promise<unknown> =>
  Promise.resolve()
    .then(() => response.clone().json())
    .catch(() => undefined);

/** axios keeps the body in `data`. */
const bodyOf = (value: unknown): unknown => (isObject(value) && isObject(value.headers) ? value.data : value);

function wasConsidered(evidence: unknown): boolean {
  if (!isObject(evidence)) return true;
  const layers = [evidence, evidence.error, evidence.response, evidence.cause, evidence.detail].filter(isObject);
  const status = layers.flatMap(({ status, statusCode }) => [status, statusCode]).find(Number.isInteger);
  if (status !== undefined) return status !== 429;
  return (
    !layers.some(({ code }) => /^E(CONNREFUSED|NOTFOUND|AI_AGAIN)$/.test(String(code))) && !isInvalidInput(evidence)
  );
}
