import { PAUSE_NAMES } from "../heuristics/calls.ts";
import { isAwaited } from "../syntax/control.ts";
import { calleeName, isCall, isFunction, type CallNode } from "../syntax/nodes.ts";
import { remembered, type Ref } from "../values/frame.ts";
import { isEveryday } from "./callees.ts";
import { configuredOperation, operationOf, type Operation } from "./operation.ts";

/** What this very call does, leaving out the user's functions that it runs. */
export const ownOperationsAt = remembered((call: Ref<CallNode>): readonly Operation[] => {
  if (isTimer(call.node)) return [{ call, end: call, does: "wait", label: "setTimeout", movesMoney: false }];
  const operation = isEveryday(call.node) ? configuredOperation(call) && operationOf(call) : operationOf(call);
  return operation ? [operation] : [];
});

/** The pause that a call's name promises. It counts where nothing is found in the function itself. */
export function namedPauseAt(call: Ref<CallNode>): Operation | undefined {
  const label = calleeName(call.node) ?? "";
  const does = isAwaited(call.node) ? PAUSE_NAMES.find(([pattern]) => pattern.test(label))?.[1] : undefined;
  return does && { call, end: call, does, label, movesMoney: false };
}

/** `new Promise((resolve) => setTimeout(resolve, ms))` */
function isTimer(call: CallNode): boolean {
  const [executor] = call.type === "NewExpression" && calleeName(call) === "Promise" ? call.arguments : [];
  const timer = isFunction(executor) && executor.params.length === 1 ? executor.body : undefined;
  return isCall(timer) && calleeName(timer) === "setTimeout";
}
