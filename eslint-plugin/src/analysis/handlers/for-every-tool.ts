import { functionsCalledBy, isEveryday } from "../operations/callees.ts";
import { argumentsOf, contains, type CallNode } from "../syntax/nodes.ts";
import { derivesFrom } from "../values/flow.ts";
import { refTo, routeTo, type Ref } from "../values/frame.ts";
import { isParameterOf, type Origin } from "../values/origin.ts";
import { calleesOf } from "../values/resolve.ts";
import { branchAt } from "./branches.ts";
import { callsIn } from "./callbacks.ts";
import type { Handler } from "./handler.ts";

/** Whether a handler that serves many tools makes the call whichever of them it runs. To lack a name is not to serve many. */
export function isForEveryTool(handler: Handler, call: Ref): boolean {
  const { fn, spec, name } = handler;
  if (spec.kind !== "tool" || name || branchAt(handler, call)) return false;
  const route = routeTo(call).map(({ node }) => node);
  const others = callsIn(fn).filter((node) => !isEveryday(node) && !route.some((stop) => contains(stop, node)));
  return others
    .map((node) => refTo(node, fn))
    .some((other) => branchAt(handler, other) ?? runsSomeTool(handler, other));
}

/** It passes the input on, to a function that the handler's maker was given or that a table holds. */
function runsSomeTool({ fn, spec }: Handler, call: Ref<CallNode>): boolean {
  const isOwn = (origin: Origin): boolean => isParameterOf(origin, fn.node);
  const isOpen = (origin: Origin): boolean => origin.kind === "parameter" && !isOwn(origin);
  return (
    argumentsOf(call.node).some((node) => derivesFrom(refTo(node, call), isOwn)) &&
    (spec.onlyNamed !== undefined || calleesOf(call).some(isOpen) || functionsCalledBy(call).length > 1)
  );
}
