import { RETRIES, wordsIn } from "../../catalog/conventions.ts";
import { ancestorsOf, callTaking, calleeName, findAll, isFunction, isLoop, variablesIn } from "../syntax/nodes.ts";
import type { Node } from "../syntax/nodes.ts";
import { refTo, type Ref } from "../values/frame.ts";
import { TAKES_EACH_ELEMENT } from "../values/variables.ts";
import { handlerRegisteredBy } from "./declared.ts";

/** The retry loops, retry callbacks and workflow steps around `ref` in its own file, innermost first. */
export function repeatersAround(ref: Ref): Node[] {
  return [...ancestorsOf(ref.node)].filter(
    (outer) => isRetryLoop(outer) || repeaterKind(refTo(outer, ref)) !== undefined,
  );
}

/** Whether a function is a step, whose result is kept, or the callback of a retry helper. */
export function repeaterKind(fn: Ref): "step" | "retry" | undefined {
  const taker = isFunction(fn.node) ? callTaking(fn.node) : undefined;
  if (!taker) return undefined;
  const kind = handlerRegisteredBy(refTo(taker, fn))?.spec.kind;
  if (kind === "step" || kind === "retry") return kind;
  return RETRIES.test(calleeName(taker) ?? "") ? "retry" : undefined;
}

/** A loop, or a callback like `map`'s, each of whose turns is a new piece of work and not a retry. */
export function runsPerItem(node: Node): boolean {
  const taker = isFunction(node) ? callTaking(node) : undefined;
  return taker ? TAKES_EACH_ELEMENT.test(calleeName(taker) ?? "") : isLoop(node) && !isRetryLoop(node);
}

export function isRetryLoop(node: Node): boolean {
  if (node.type === "ForOfStatement") return [node.left, node.right].some(countsAttempts);
  if (node.type !== "ForStatement" && node.type !== "WhileStatement" && node.type !== "DoWhileStatement") return false;
  if (node.test && countsAttempts(node.test)) return true;
  // A loop that is left from inside a `try` goes round again only after a failure.
  const isExit = (inner: Node): inner is Node => inner.type === "ReturnStatement" || inner.type === "BreakStatement";
  const statements = node.body.type === "BlockStatement" ? node.body.body : [];
  return statements.some(
    (statement) => statement.type === "TryStatement" && findAll(statement.block, isExit).length > 0,
  );
}

export const countsAttempts = (node: Node): boolean =>
  variablesIn(node).some(({ name }) =>
    /attempt|\bretr(y|ies|ied)|\btries|back ?off|delay/.test(wordsIn(name).join(" ")),
  );
