import { functionsInSight } from "../operations/callees.ts";
import { isAwaited, isReturned } from "../syntax/control.ts";
import type { Binding } from "../syntax/file-index.ts";
import {
  argumentsOf,
  callTaking,
  calleeName,
  continuesPromise,
  endOf,
  functionAround,
  isCall,
  memberName,
  memberOn,
  startOf,
  withWrappers,
  withoutCasts,
} from "../syntax/nodes.ts";
import type { FunctionNode, Node } from "../syntax/nodes.ts";
import { bindingOf, referencesTo } from "../syntax/scope.ts";
import { refTo, type Ref } from "../values/frame.ts";

const GATHERS = /^(all|allSettled|race|any|resolve|waitUntil)$/;
const PASSES_ON = /^(ArrayExpression|SpreadElement|LogicalExpression)$/;
const MAX_STEPS = 12;

/** Whether the code treats a value as a promise. `fn` is the function being read, and its caller may await it. */
export function isTakenForPromise({ node: start, frame }: Ref, fn: FunctionNode, isFnAwaited: boolean): boolean {
  const { file } = frame;
  const followed = new Set<Binding>();

  function throughVariable(id: Node, from: Node, steps: number): boolean {
    const binding = id.type === "Identifier" ? bindingOf(file, id) : undefined;
    if (!binding || followed.size === followed.add(binding).size) return false;
    // What is only returned later is most often data, so here it takes a real `await`.
    const later = referencesTo(file, binding).filter((use) => startOf(use) > endOf(from));
    return later.some((reference) => follow(reference, steps, false));
  }

  function follow(node: Node, steps: number, countsReturn: boolean): boolean {
    const { parent } = node;
    if (!parent || steps > MAX_STEPS) return false;
    const onward = (next: Node): boolean => follow(next, steps + 1, countsReturn);
    if (parent.type === "AwaitExpression" || parent.type === "YieldExpression") return true;
    if (parent.type === "ForOfStatement") return parent.await;
    if (parent.type === "MemberExpression") return continuesPromise(memberName(parent));
    if (parent.type === "ConditionalExpression") return parent.test !== node && onward(parent);
    if (PASSES_ON.test(parent.type) || withoutCasts(parent) !== parent) return onward(parent);
    if (parent.type === "VariableDeclarator") return throughVariable(parent.id, node, steps + 1);
    if (parent.type === "AssignmentExpression") return throughVariable(parent.left, node, steps + 1);
    if (parent.type === "CallExpression" && parent.callee !== node) {
      const name = calleeName(parent) ?? "";
      if (name !== "push" || parent.callee.type !== "MemberExpression")
        return GATHERS.test(name) || isAwaitedByHelper({ node, frame });
      return throughVariable(parent.callee.object, node, steps + 1);
    }
    const isResult = parent.type === "ReturnStatement" || parent.type === "ArrowFunctionExpression";
    const owner = isResult && countsReturn ? functionAround(node) : undefined;
    if (!owner) return false;
    if (owner === fn) return isFnAwaited || fn.async;
    return owner.async || (isCall(owner.parent) && onward(owner.parent));
  }

  return follow(start, 0, true);
}

/** `respond(client.post(…))`, where the user's `respond` awaits its parameter. */
export function isAwaitedByHelper(value: Ref): boolean {
  const call = callTaking(value.node);
  if (!call || !(isAwaited(call) || isReturned(call))) return false;
  const at = argumentsOf(call).indexOf(withWrappers(value.node));
  return functionsInSight(refTo(call, value)).some(({ node: { params }, frame: { file } }) => {
    const parameter = params[at];
    const binding = parameter?.type === "Identifier" ? bindingOf(file, parameter) : undefined;
    const waitsFor = (use: Node): boolean => {
      const member = memberOn(use);
      return member ? continuesPromise(memberName(member)) : isAwaited(use);
    };
    return !!binding && referencesTo(file, binding).some(waitsFor);
  });
}
