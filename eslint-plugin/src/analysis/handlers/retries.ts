import { STATUS_MEMBERS } from "../../catalog/outcome-words.ts";
import { RETRIES, namesAttempts } from "../heuristics/attempts.ts";
import { statementsOf } from "../syntax/control.ts";
import { TAKES_EACH_ELEMENT, callGiven } from "../syntax/given.ts";
import { testMeantBy } from "../syntax/named-values.ts";
import {
  ancestorsOf,
  callTaking,
  calleeName,
  findAll,
  isFunction,
  isLoop,
  memberName,
  variablesIn,
} from "../syntax/nodes.ts";
import type { Node } from "../syntax/nodes.ts";
import { refTo, type Ref } from "../values/frame.ts";
import { handlerRegisteredBy } from "./declared.ts";

/** The retry loops, retry callbacks and workflow steps around `ref` in its own file, innermost first. */
export function repeatersAround(ref: Ref): Node[] {
  return ancestorsOf(ref.node).filter((outer) => isRetryLoop(outer) || repeaterKind(refTo(outer, ref)) !== undefined);
}

/** Whether a function is a step, whose result is kept, or the callback of a retry helper. */
export function repeaterKind(fn: Ref): "step" | "retry" | undefined {
  const outerCall = isFunction(fn.node) ? callGiven(fn.frame.file, fn.node) : undefined;
  if (!outerCall) return undefined;
  const kind = handlerRegisteredBy(refTo(outerCall, fn))?.spec.kind;
  if (kind === "step" || kind === "retry") return kind;
  return RETRIES.test(calleeName(outerCall) ?? "") ? "retry" : undefined;
}

/** A loop, or a callback like `map`'s, each of whose turns is a new piece of work and not a retry. */
export function runsPerItem(node: Node): boolean {
  const outerCall = isFunction(node) ? callTaking(node) : undefined;
  return outerCall ? TAKES_EACH_ELEMENT.test(calleeName(outerCall) ?? "") : isLoop(node) && !isRetryLoop(node);
}

/** A loop that goes round again only after a failure. */
export function isRetryLoop(node: Node): boolean {
  if (node.type === "ForOfStatement") return [node.left, node.right].some(countsAttempts);
  if (node.type !== "ForStatement" && node.type !== "WhileStatement" && node.type !== "DoWhileStatement") return false;
  if (node.test && countsAttempts(node.test)) return true;
  const statements = statementsOf(node.body) ?? [node.body];
  const tested = node.test ? variablesIn(node.test).map(({ name }) => name) : [];
  const endsLoop = (inner: Node): inner is Node =>
    inner.type === "ReturnStatement" ||
    inner.type === "BreakStatement" ||
    (inner.type === "AssignmentExpression" &&
      inner.left.type === "Identifier" &&
      inner.right.type === "Literal" &&
      inner.operator === "=" &&
      tested.includes(inner.left.name));
  const looksAtStatus = (test: Node): boolean =>
    findAll(test, (inner) => inner.type === "MemberExpression").some((member) =>
      STATUS_MEMBERS.includes(memberName(member) ?? ""),
    );
  const last = statements.at(-1);
  const endsAtBottom = last !== undefined && endsLoop(last);
  return statements.some((statement) => {
    if (statement.type === "TryStatement") return endsAtBottom || findAll(statement.block, endsLoop).length > 0;
    if (statement.type !== "IfStatement") return false;
    const test = testMeantBy(statement.test);
    if (!looksAtStatus(test)) return false;
    const isOk = test.type === "MemberExpression" && memberName(test) === "ok";
    return endsAtBottom || (isOk && findAll(statement.consequent, endsLoop).length > 0);
  });
}

export const countsAttempts = (node: Node): boolean => variablesIn(node).some(({ name }) => namesAttempts(name));
