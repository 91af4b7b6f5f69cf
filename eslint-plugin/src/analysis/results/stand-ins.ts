import type { Handler } from "../handlers/handler.ts";
import { functionsCalledBy } from "../operations/callees.ts";
import { isInFile } from "../ownership.ts";
import { returnedBy } from "../syntax/file-index.ts";
import { argumentsOf, callTaking, calleeName, isCall, isFunction, unwrap, type FunctionNode } from "../syntax/nodes.ts";
import { enter, refTo, type Frame, type Ref } from "../values/frame.ts";

// The functions that answer in a tool's place.

/** `return handleRefund(args)`: the helper's answers are the tool's. */
export function helperHandedTo(exit: Ref): Ref<FunctionNode> | undefined {
  const call = unwrap(exit.node);
  const [helper, ...others] = isCall(call) ? functionsCalledBy(refTo(call, exit)) : [];
  const frame =
    helper?.node.async && others.length === 0 && isCall(call) ? enter(helper, refTo(call, exit)) : undefined;
  return helper && frame && { node: helper.node, frame };
}

/** The callback of `return work().catch(…)`. */
export function rejectionHandlerOf(exit: Ref): Ref<FunctionNode> | undefined {
  const call = unwrap(exit.node);
  const [callback] = isCall(call) && calleeName(call) === "catch" ? argumentsOf(call) : [];
  return isFunction(callback) ? refTo(callback, exit) : undefined;
}

/** What `safely` returns in `safely(async (input) => …)`. One in another file would be reported at every tool. */
export function wrappersOf({ fn }: Handler, checked: Frame): Ref<FunctionNode>[] {
  const call = callTaking(fn.node);
  const [wrapper] = call ? functionsCalledBy(refTo(call, fn)) : [];
  const frame = call && wrapper && isInFile(checked, wrapper) ? enter(wrapper, refTo(call, fn)) : undefined;
  if (!wrapper || !frame) return [];
  return returnedBy(frame.file, wrapper.node)
    .map(unwrap)
    .flatMap((node) => (isFunction(node) ? { node, frame } : []));
}
