import { SUCCESS_FLAG } from "../../analysis/heuristics/failures.ts";
import { catchesFor, isAwaited } from "../../analysis/syntax/control.ts";
import { returnedBy } from "../../analysis/syntax/file-index.ts";
import {
  accessPath,
  closest,
  functionAround,
  isLoop,
  keyName,
  propertyNamed,
  stringOf,
  unwrap,
} from "../../analysis/syntax/nodes.ts";
import type { Ref } from "../../analysis/values/frame.ts";
import { throughGuards } from "./outcome.ts";

// How a function that does not throw tells its callers of a failure.

/** `{ ok: false, error: text }` */
export interface FailureAnswer {
  readonly flag: string;
  readonly reason: string;
  /** Whether the function already hands a client's own message to its callers. */
  readonly showsCause: boolean;
}

/** The form in which the function around a call returns its failures, if no `catch` of its own would take a throw. */
export function failureAnswerAround({ node, frame }: Ref): FailureAnswer | undefined {
  const call = throughGuards(node);
  const fn = functionAround(call);
  if (!fn || !isAwaited(call) || catchesFor(call, fn).length > 0 || closest(call, isLoop, fn)) return undefined;
  const answers = returnedBy(frame.file, fn).flatMap((exit): FailureAnswer[] => {
    const value = unwrap(exit);
    const [flag, reason] = [propertyNamed(value, SUCCESS_FLAG), propertyNamed(value, /^(error|message|reason)$/)];
    if (value.type !== "ObjectExpression" || value.properties.length !== 2 || !flag || !reason) return [];
    const showsCause = accessPath(reason.value)?.names.at(-1) === "message";
    // A single word is a code, and its type may allow no other.
    const isText = showsCause || !!stringOf(reason.value)?.includes(" ");
    const isFailure = flag.value.type === "Literal" && flag.value.value === false;
    return isFailure && isText ? [{ flag: keyName(flag) ?? "", reason: keyName(reason) ?? "", showsCause }] : [];
  });
  return answers.find(({ showsCause }) => showsCause) ?? answers[0];
}
