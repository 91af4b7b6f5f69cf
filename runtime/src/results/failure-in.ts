// Finds a result that is not ok in what a tool returns, under the wrappers that tools put around it.
import { isObject } from "../core/arguments.ts";
import { isPlainObject } from "../core/kinds.ts";

export type Failure = "failed" | "stale" | "unknown";

const FAILURES: unknown[] = ["failed", "stale", "unknown"];
const RESULT_FIELDS = ["ok", "outcome", "delta", "message", "error", "safeToRetry"];
const MCP_FIELDS = ["content", "structuredContent", "isError", "_meta"];
const DEEPEST = 5;

/**
 * `foreign`: the value may be a record that the effect wrote and the other side echoed. Taking that for a failure would
 * run the effect again, so only a result with no other fields counts.
 */
export function failureIn(value: unknown, foreign = false, depth = 0): Failure | undefined {
  if (depth > DEEPEST) return undefined;
  if (typeof value === "string") return failureIn(parsed(value), foreign, depth + 1);
  if (!isObject(value)) return undefined;
  if (value.ok === false && FAILURES.includes(value.outcome)) {
    return foreign && !hasOnly(value, RESULT_FIELDS) ? undefined : (value.outcome as Failure);
  }
  if (Array.isArray(value.content) && (value.isError === true || hasOnly(value, MCP_FIELDS))) {
    const [first] = value.content as unknown[];
    const inner =
      failureIn(value.structuredContent, foreign, depth + 1) ??
      (isObject(first) ? failureIn(first.text, foreign, depth + 1) : undefined);
    // A server also passes on a throw as `isError`, which says nothing of what happened.
    return inner ?? (value.isError === true ? "unknown" : undefined);
  }
  return failureIn(soleMemberOf(value), true, depth + 1);
}

/** What `[result]` or `{ result }` holds. Beside other members, a failure may be one part of work that was done. */
function soleMemberOf(value: object): unknown {
  if (Array.isArray(value)) return value.length === 1 ? value[0] : undefined;
  const [name, other] = isPlainObject(value) ? Object.keys(value) : [];
  // A getter is not run: it could throw, and the effect is over.
  return name === undefined || other !== undefined ? undefined : Object.getOwnPropertyDescriptor(value, name)?.value;
}

function parsed(text: string): unknown {
  if (!text.includes("outcome") && !text.includes("isError")) return undefined;
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function hasOnly(value: object, fields: string[]): boolean {
  return Object.keys(value).every((name) => fields.includes(name));
}
