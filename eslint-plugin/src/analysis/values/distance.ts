import { isRuntimeWrapper } from "../../catalog/index.ts";
import { attached } from "../attached.ts";
import { isAwaited, isReturned } from "../syntax/control.ts";
import {
  awaitsIn,
  callOn,
  calleeName,
  contains,
  functionAround,
  isCall,
  withWrappers,
  type FunctionNode,
  type Node,
} from "../syntax/nodes.ts";
import { wrapperRunning } from "../syntax/wrappers.ts";
import type { Frame, Ref } from "./frame.ts";

/** How many helpers with work of their own lie between a frame and `ref`. A layer that passes the call on is none. */
export function distanceTo({ node, frame: { call, depth } }: Ref, from: Frame): number {
  return call && depth > from.depth ? Number(!passesOn(call.fn, node)) + distanceTo(call.site, from) : 0;
}

const isAlwaysRun = (statement: Node | undefined, fn: FunctionNode): boolean => {
  const { parent: block } = statement ?? {};
  return (
    block === fn.body ||
    (block?.parent?.type === "TryStatement" && block.parent.block === block && isAlwaysRun(block.parent, fn))
  );
};

const awaitsOf = attached(awaitsIn);

/** It always makes the call, and waits for that and for nothing else. It may check its input, log or shape the result. */
function passesOn(fn: FunctionNode, call: Node): boolean {
  const inner = functionAround(call);
  const wrapper = inner && inner !== fn ? wrapperRunning(inner) : undefined;
  if (inner && wrapper) return passesOn(inner, call) && passesOn(fn, wrapper);
  const member = call.parent?.type === "MemberExpression" && call.parent.object === call ? call.parent : undefined;
  const link = member && callOn(member);
  // `post(…).json()` is one request.
  if (link && /^(json|text)$/.test(calleeName(link) ?? "")) return passesOn(fn, link);
  const { parent } = withWrappers(call);
  const statement = parent?.type === "VariableDeclarator" ? parent.parent : parent;
  return (
    (isAwaited(call) || isReturned(call)) &&
    (statement === fn || isAlwaysRun(statement, fn)) &&
    awaitsOf(fn).every(
      (one) => contains(one, call) || (isCall(call) && isRuntimeWrapper(calleeName(call)) && contains(call, one)),
    )
  );
}
