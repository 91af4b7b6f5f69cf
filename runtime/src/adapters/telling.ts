// What the model is told in place of a tool's own answer, or beside it.
import { isObject } from "../core/arguments.ts";
import { errorMessage } from "../core/error-text.ts";
import { isPlainObject } from "../core/kinds.ts";
import { toJsonValue } from "../results/json-value.ts";
import { failed, unknown, type ToolResult } from "../results/result.ts";
import { tellsOfFailure, textsOf } from "../workflows/answers.ts";
import type { Ending } from "../workflows/run.ts";
import type { StepEnd } from "../workflows/step.ts";

const LONGEST_QUOTE = 1000;

export function resultOf({ action, state, heldBackBy }: StepEnd, outcome: Ending["outcome"]): ToolResult {
  // The guard's own errors are for the developer, and may name the store's address.
  const error = heldBackBy === undefined ? ownWords(outcome) : undefined;
  const doubt = `It is not known whether "${action}" happened.`;
  switch (state) {
    case "resendable":
      return unknown({
        error,
        message: `${doubt} Call again with the same input: it will not act twice.`,
        safeToRetry: true,
      });
    case "blocked":
      return unknown({
        error,
        message: `${doubt} Do not call again, and do not work around it. Tell the user that someone must check.`,
      });
    case "done":
      return unknown({
        message: `"${action}" has happened, but its result is lost, so the rest was not done. Do not call again.`,
      });
    case "failed":
      return failed(`"${action}" was not run, because the record that stops duplicates cannot be kept. Tell the user.`);
  }
}

/** What the tool said of its failure. A claim of success is not passed on, nor OpenAI's request to try again. */
function ownWords(outcome: Ending["outcome"]): string | undefined {
  if (!outcome || !("answer" in outcome)) return outcome && errorMessage(outcome.error);
  if (!tellsOfFailure(outcome.answer)) return undefined;
  const text = textsOf(outcome.answer).join("\n") || JSON.stringify(toJsonValue(outcome.answer));
  return text.replace(/ Please try again\./, "").slice(0, LONGEST_QUOTE);
}

export function noticeOf(remark: NonNullable<Ending["remark"]>, hasTurns: boolean): string {
  const again = hasTurns ? "call it again" : 'call it again with "repeat": true';
  return remark === "repeated"
    ? `This was already done by an earlier call, so nothing was done now. Only if the user wants it a second time, or it has been undone since, ${again}.`
    : "An earlier call with other wording had an unknown outcome. That call has now been completed, as it was worded, " +
        `and this one was not sent. Only if the user wants both, ${again}.`;
}

/** For the answers that are text, or an object that may have any fields. */
export function withNotice(answer: unknown, notice: string): unknown {
  if (typeof answer === "string") return `${answer}\n\n${notice}`;
  return isObject(answer) && isPlainObject(answer) && !("notice" in answer) ? { ...answer, notice } : undefined;
}

/** For frameworks that show the model an error's text, so that a tool's answers keep their type. */
export function throwResult(result: ToolResult, cause: unknown): never {
  throw new Error(JSON.stringify(result), { cause });
}

/** A tool that returns its failures has callers that count on that. */
export function inOwnFailure(outcome: Ending["outcome"], result: ToolResult): unknown {
  const answer = outcome && "answer" in outcome && tellsOfFailure(outcome.answer) ? outcome.answer : undefined;
  if (typeof answer === "string") return JSON.stringify(result);
  return isObject(answer) && isPlainObject(answer) ? { ...answer, ...result } : undefined;
}
