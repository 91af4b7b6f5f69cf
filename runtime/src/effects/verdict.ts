// What the end of an attempt proves.
import { isObject } from "../core/arguments.ts";
import { errorLabel, errorMessage } from "../core/error-text.ts";
import { httpOutcome, provesNothingHappened } from "../core/http-outcome.ts";
import { isResponse } from "../core/kinds.ts";
import { warn } from "../core/warn.ts";
import { failureIn, type Failure } from "../results/failure-in.ts";
import { NotAppliedError } from "./errors.ts";
import type { Intent } from "./intent.ts";
import { encodeValue, plainJsonText } from "./stored-value.ts";

export type Verdict =
  | { state: "done"; jsonText: string }
  | { state: "done"; value: string | null }
  | { state: "failed" | "unknown"; error: string; spendsKey?: boolean };

export function verdictOnError(intent: Intent, error: unknown): Verdict {
  return notDone(error instanceof NotAppliedError || isRefusal(intent, error), errorLabel(error));
}

/** Some clients report a failure by returning it, and that must not be recorded as done. */
export function verdictOnValue(intent: Intent, value: unknown): Verdict | Promise<Verdict> {
  const status = statusOf(value);
  if (status !== undefined) return verdictOnResponse(intent, value as object, status);
  if (isObject(value) && value.error) {
    const { data, error, response } = value;
    if (isResponse(response) && (data === null || data === undefined)) {
      const refused = provesNothingHappened(httpOutcome(response.status, response));
      // `notApplied` sees only the body, which does not show a redirect.
      return notDone(refused || (!response.redirected && isRefusal(intent, error)), errorLabel(error));
    }
    if (data === null) return notDone(isRefusal(intent, error), errorLabel(error));
  }
  return verdictOnResult(failureIn(value)) ?? done(intent, value);
}

/** The status of a response of fetch, axios or got. */
function statusOf(value: unknown): number | undefined {
  if (isResponse(value)) return value.status;
  if (!isObject(value) || !isObject(value.headers)) return undefined;
  const status = isObject(value.config) ? value.status : Array.isArray(value.redirectUrls) && value.statusCode;
  return typeof status === "number" ? status : undefined;
}

async function verdictOnResponse(intent: Intent, response: object, status: number): Promise<Verdict> {
  const outcome = httpOutcome(status, response);
  if (outcome !== "applied" && outcome !== "accepted") {
    return notDone(provesNothingHappened(outcome) || isRefusal(intent, response), `HTTP ${status}`);
  }
  // An accepted request is done as far as sending goes, and a repeat gets the same status to judge.
  return verdictOnResult(failureIn(await jsonTextOf(response), true)) ?? done(intent, response);
}

async function jsonTextOf(response: object): Promise<string | undefined> {
  try {
    const isJson = isResponse(response) && response.headers.get("content-type")?.includes("json");
    return isJson ? await response.clone().text() : undefined;
  } catch {
    return undefined;
  }
}

function verdictOnResult(failure: Failure | undefined): Verdict | undefined {
  return failure && notDone(failure !== "unknown", failure === "unknown" ? "an unknown result" : `a ${failure} result`);
}

/** Whatever is wrong with its value, an effect that happened is recorded as done. */
export function done({ action }: { action: string }, value: unknown): Verdict | Promise<Verdict> {
  const withoutValue = (error: unknown): Verdict => {
    warn(
      `The result of "${action}" cannot be kept, so a repeat will get an error in its place: ${errorMessage(error)}`,
    );
    return { state: "done", value: null };
  };
  try {
    const jsonText = plainJsonText(value);
    if (jsonText !== undefined) return { state: "done", jsonText };
  } catch (error) {
    return withoutValue(error);
  }
  return encodeValue(value).then((text) => ({ state: "done", value: text }), withoutValue);
}

function notDone(refused: boolean, error: string): Verdict {
  return { state: refused ? "failed" : "unknown", error };
}

function isRefusal({ action, notApplied }: Intent, failure: unknown): boolean {
  try {
    return notApplied?.(failure) === true;
  } catch (error) {
    warn(`notApplied of "${action}" threw, so the outcome counts as unknown: ${errorMessage(error)}`);
    return false;
  }
}
