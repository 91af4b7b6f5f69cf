import { RUNS_LATER } from "../heuristics/calls.ts";
import { canReach, isAwaited, isDiscarded, isReturned } from "../syntax/control.ts";
import { indexOf } from "../syntax/file-index.ts";
import { callGiven } from "../syntax/given.ts";
import {
  ancestorsOf,
  argumentsOf,
  callOn,
  callTaking,
  calleeName,
  closest,
  endOf,
  functionAround,
  isFunction,
  isLoop,
  receiverOf,
  stringOf,
  unwrap,
} from "../syntax/nodes.ts";
import type { Body, CallNode, FunctionNode, Node } from "../syntax/nodes.ts";
import { bindingOf, referencesTo } from "../syntax/scope.ts";
import { refTo, remembered, type Ref } from "../values/frame.ts";
import { calleesOf } from "../values/resolve.ts";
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
    isAwaited(outerCall) || isReturned(outerCall) || isDiscarded(outerCall) || callTaking(outerCall) !== undefined;
  return runsNow || outerCall.type === "NewExpression" || receiverOf(outerCall) !== undefined;
});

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

/** Whether the project's own helper that takes this callback calls it at most once, as one that words errors does. */
export function isCalledOnceBy(callback: Ref, passed: readonly Node[] = []): boolean {
  const call = callTaking(callback.node);
  const at = call ? argumentsOf(call).findIndex((argument) => unwrap(argument) === callback.node) : -1;
  if (!call || at < 0 || passed.includes(call)) return false;
  const helpers = calleesOf(refTo(call, callback));
  return (
    helpers.length > 0 &&
    helpers.every((helper) => {
      if (helper.kind !== "expression" || helper.path.length > 0 || !isFunction(helper.ref.node)) return false;
      const [fn, { file }] = [helper.ref.node, helper.ref.frame];
      const parameter = fn.params[at];
      const binding = parameter?.type === "Identifier" ? bindingOf(file, parameter) : undefined;
      const uses = binding ? referencesTo(file, binding) : [];
      const runsOnce = (use: Node): boolean =>
        functionAround(use) === fn &&
        !closest(use, isLoop, fn) &&
        uses.every((other) => other === use || !canReach(use, other)) &&
        (callOn(use) !== undefined || isCalledOnceBy(refTo(use, helper.ref), [...passed, call]));
      return uses.length > 0 && uses.every(runsOnce);
    })
  );
}
