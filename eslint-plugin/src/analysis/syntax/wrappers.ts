// A repair moves code into a callback of the runtime. It means the same there, and must be judged the same.
import { isRuntimeWrapper } from "../../catalog/index.ts";
import { callTaking, calleeName, functionAround, type CallNode, type FunctionNode, type Node } from "./nodes.ts";

/** The `withLock(name, fn)` or `guardStep(step, fn)` that runs a function. */
export function wrapperRunning(fn: FunctionNode): CallNode | undefined {
  const call = callTaking(fn);
  return call && isRuntimeWrapper(calleeName(call)) ? call : undefined;
}

/** The function around a node, as its author wrote it. */
export function writtenIn(node: Node): FunctionNode | undefined {
  const fn = functionAround(node);
  const wrapper = fn && wrapperRunning(fn);
  return (wrapper && writtenIn(wrapper)) ?? fn;
}
