import { isRuntimeWrapper } from "../../catalog/index.ts";
import { RUNS_LATER } from "../heuristics/calls.ts";
import { isDiscarded, isWaitedFor } from "../syntax/control.ts";
import { indexOf } from "../syntax/file-index.ts";
import { callGiven } from "../syntax/given.ts";
import {
  ancestorsOf,
  argumentsOf,
  callOn,
  callTaking,
  calleeName,
  endOf,
  functionAround,
  isFunction,
  receiverOf,
  stringOf,
} from "../syntax/nodes.ts";
import type { Body, CallNode, FunctionNode, Node } from "../syntax/nodes.ts";
import { referencesTo, variableHolding } from "../syntax/scope.ts";
import { refTo, remembered, type Ref } from "../values/frame.ts";
import { handlerRegisteredBy } from "./declared.ts";
import { standsAlone } from "./handler.ts";
import { toolOfBuilder, toolOfFactory } from "./home-made.ts";

/** Whether a function runs as part of the one that it is written in, like the callback of `map` or of `step.run`. */
export const isCallback = remembered((fn: Ref<FunctionNode>): boolean => {
  if (!functionAround(fn.node)) return false;
  if (callOn(fn.node)) return true;
  const outerCall = callGiven(fn.frame.file, fn.node);
  if (
    !outerCall ||
    RUNS_LATER.test(calleeName(outerCall) ?? "") ||
    stringOf(argumentsOf(outerCall)[0])?.startsWith("/")
  )
    return false;

  for (let call: typeof outerCall | undefined = outerCall; call; call = callTaking(call)) {
    const handler =
      handlerRegisteredBy(refTo(call, fn)) ?? toolOfFactory(refTo(call, fn)) ?? toolOfBuilder(refTo(call, fn));
    if (handler?.fn.node === fn.node) return !standsAlone(handler);
  }
  // A plain call whose result is kept, and not waited for, wraps the function for later.
  const runsNow =
    isWaitedFor(outerCall) ||
    isDiscarded(outerCall) ||
    callTaking(outerCall) !== undefined ||
    isRuntimeWrapper(calleeName(outerCall)) ||
    isKeptAsPromise(refTo(outerCall, fn));
  return runsNow || outerCall.type === "NewExpression" || receiverOf(outerCall) !== undefined;
});

/** `const sent = limit(() => …)`, which an async function then waits for or returns, and never calls. */
function isKeptAsPromise({ node, frame: { file } }: Ref): boolean {
  const holder = variableHolding(file, node.parent?.type === "ArrayExpression" ? node.parent : node);
  const uses = holder && functionAround(node)?.async ? referencesTo(file, holder) : [];
  const isJoined = (use: Node): boolean => {
    const join = callTaking(use);
    return !!join && calleeName(join) === "all" && isWaitedFor(join);
  };
  return uses.some((use) => isWaitedFor(use) || isJoined(use)) && !uses.some(callOn);
}

/** The function that some code runs as a part of. */
export function ownerOf(code: Ref): Ref<FunctionNode> | undefined {
  const node = ancestorsOf(code.node)
    .filter(isFunction)
    .find((one) => !isCallback(refTo(one, code)));
  return node && refTo(node, code);
}

/** The calls of a function and of its callbacks, in the order in which they finish. */
export const callsIn = remembered((body: Ref<Body>): readonly CallNode[] => {
  const index = indexOf(body.frame.file).bodies.get(body.node);
  const inCallbacks = index?.functions.flatMap((fn) => (isCallback(refTo(fn, body)) ? callsIn(refTo(fn, body)) : []));
  return [...(index?.calls ?? []), ...(inCallbacks ?? [])].sort((a, b) => endOf(a) - endOf(b));
});
