// What the end of an attempt proves.
import { isObject } from "../core/arguments.ts";
import { errorLabel, errorMessage } from "../core/error-text.ts";
import { httpOutcome } from "../core/http-outcome.ts";
import { isResponse } from "../core/kinds.ts";
import { warn } from "../core/warn.ts";
import { NotAppliedError } from "./errors.ts";
import type { Intent } from "./intent.ts";
import { encodeValue, plainJsonText } from "./stored-value.ts";

export type Verdict =
  | { state: "done"; jsonText: string }
  | { state: "done"; value: string | null }
  | { state: "failed" | "unknown"; error: string };

export function verdictOnError(intent: Intent, error: unknown): Verdict {
  return notDone(error instanceof NotAppliedError || isRefusal(intent, error), errorLabel(error));
}

/** Some clients report a failure by returning it, and that must not be recorded as done. */
export function verdictOnValue(intent: Intent, value: unknown): Verdict | Promise<Verdict> {
  if (isResponse(value)) {
    const outcome = httpOutcome(value.status);
    if (outcome === "applied") return done(intent, value);
    // After a redirect the status is that of a later request, and the first may have had its effect.
    const refused = outcome !== "unknown" && !value.redirected;
    return notDone(refused || isRefusal(intent, value), `HTTP ${value.status}`);
  }
  if (!isObject(value)) return done(intent, value);
  if (value.error && (value.data === null || (value.data === undefined && isResponse(value.response)))) {
    return notDone(isRefusal(intent, value.error), errorLabel(value.error));
  }
  if (value.ok === false && typeof value.outcome === "string") {
    if (value.outcome === "unknown") return notDone(false, "an unknown result");
    const mayRunAgain = value.outcome === "stale" || (value.outcome === "failed" && value.safeToRetry === true);
    if (mayRunAgain) return notDone(true, `a ${value.outcome} result`);
  }
  return done(intent, value);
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
