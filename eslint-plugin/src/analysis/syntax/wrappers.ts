// Code that a repair, a tracer or an error handler has moved into a callback means the same there, and must be judged the same.
import { isRuntimeWrapper } from "../../catalog/index.ts";
import { isAwaited, isReturned } from "./control.ts";
import { TAKES_EACH_ELEMENT } from "./given.ts";
import {
  callTaking,
  calleeName,
  continuesPromise,
  functionAround,
  withWrappers,
  type CallNode,
  type FunctionNode,
  type Node,
} from "./nodes.ts";

/** The `withLock(name, fn)` or `guardStep(step, fn)` that runs a function, or the `return traced(name, fn)` that ends another. */
export function wrapperRunning(fn: FunctionNode): CallNode | undefined {
  const call = callTaking(fn);
  return call && (isRuntimeWrapper(calleeName(call)) || runsRestOfFunction(call, fn)) ? call : undefined;
}

function runsRestOfFunction(call: CallNode, fn: FunctionNode): boolean {
  const [outer, { parent }, name] = [functionAround(call), withWrappers(call), calleeName(call) ?? ""];
  if (!outer || !fn.async || call.type !== "CallExpression" || !(isReturned(call) || isAwaited(call))) return false;
  const isLast = parent === outer || (outer.body.type === "BlockStatement" && outer.body.body.at(-1) === parent);
  // A factory also returns a call that is given a function, but that one takes an input.
  const runsNow = fn.params.length === 0 || (outer.async && fn.params.length === 1);
  return isLast && runsNow && !TAKES_EACH_ELEMENT.test(name) && !continuesPromise(name);
}

/** The function around a node, as its author wrote it. */
export function writtenIn(node: Node): FunctionNode | undefined {
  const fn = functionAround(node);
  const wrapper = fn && wrapperRunning(fn);
  return (wrapper && writtenIn(wrapper)) ?? fn;
}
