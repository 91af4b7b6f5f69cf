import { isObject } from "../core/arguments.ts";
import { isPlainObject, kindOf } from "../core/kinds.ts";
import { encodeValue } from "../effects/stored-value.ts";
import { failureIn } from "../results/failure-in.ts";

const SAYS_FAILED =
  /^\W*(an error occurred|error(:| \w+ing\b| while\b)|failed(:| to\b)|could ?n[o']t\b|cannot\b|unable to\b|sorry,|something went wrong)/i;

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

/** The answer if it is text, or the texts of one in MCP's shape. */
export function textsOf(answer: unknown): string[] {
  const blocks: unknown[] = isObject(answer) && Array.isArray(answer.content) ? answer.content : [{ text: answer }];
  return blocks.flatMap((block) => (isObject(block) && typeof block.text === "string" ? [block.text] : []));
}

export function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** The value encoded, if its copy is as good. That of a framework's own class, such as a `Command`, is not. */
export const kept = async (value: unknown): Promise<string | undefined> =>
  isPlainData(value, new Set()) ? await encodeValue(value).catch(() => undefined) : undefined;

function isPlainData(value: unknown, seen: Set<object>): boolean {
  if (!isObject(value)) return typeof value !== "function" && typeof value !== "symbol";
  if (kindOf(value) === "Date" || seen.has(value)) return true;
  seen.add(value);
  const isContainer = Array.isArray(value) || isPlainObject(value);
  return isContainer && Object.values(value).every((part) => isPlainData(part, seen));
}
