import { isObject } from "../core/arguments.ts";
import { isPlainObject, kindOf } from "../core/kinds.ts";
import { failureIn } from "../results/failure-in.ts";

const SAYS_FAILED = /^\W*(an error|error|failed|failure|could ?n[o']t|cannot|unable|sorry)\b/i;

/** Whether a tool's answer tells of a failure, in any of the usual ways. Such an answer is never given again. */
export function tellsOfFailure(answer: unknown): boolean {
  if (failureIn(answer)) return true;
  if (typeof answer === "string")
    return SAYS_FAILED.test(answer) || (answer.startsWith("{") && tellsOfFailure(parsed(answer)));
  if (!isObject(answer)) return false;
  const { ok, success, error, status, content } = answer;
  const [first] = Array.isArray(content) ? (content as unknown[]) : [];
  if (ok === false || success === false || error || status === "error" || status === "failed") return true;
  return isObject(first) && tellsOfFailure(first.text);
}

export function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

const DEEPEST = 20;

/** Whether a stored copy is as good as the value. That of a framework's own class, such as a `Command`, is not. */
export function isPlainData(value: unknown, depth = 0): boolean {
  if (!isObject(value)) return typeof value !== "function" && typeof value !== "symbol";
  if (kindOf(value) === "Date") return true;
  const isContainer = depth < DEEPEST && (Array.isArray(value) || isPlainObject(value));
  return isContainer && Object.values(value).every((part) => isPlainData(part, depth + 1));
}
