import { canReach } from "../../analysis/syntax/control.ts";
import {
  ancestorsOf,
  argumentsOf,
  callOn,
  callTaking,
  calleeName,
  isFunction,
  isLoop,
  unwrap,
} from "../../analysis/syntax/nodes.ts";
import type { FunctionNode, Node } from "../../analysis/syntax/nodes.ts";
import { bindingOf, referencesTo } from "../../analysis/syntax/scope.ts";
import { refTo, type Ref } from "../../analysis/values/frame.ts";
import { calleesOf } from "../../analysis/values/resolve.ts";
import { isRuntimeWrapper } from "../../catalog/index.ts";
import { RUN_TASK_ONCE } from "../../catalog/task-queues.ts";

const RUNS_CALLBACK_ONCE = /^(then|catch|finally|\$?transaction|Promise)$/;

/** Whether the call that takes this callback runs it at most once, as a lock, a tracer or a wrapper of errors does. */
export function isCalledAtMostOnce(callback: Ref, passed: readonly Node[] = []): boolean {
  if (callOn(callback.node)) return true;
  const call = callTaking(callback.node);
  const at = call ? argumentsOf(call).findIndex((argument) => unwrap(argument) === callback.node) : -1;
  if (!call || at < 0 || passed.includes(call)) return false;
  if (RUNS_CALLBACK_ONCE.test(calleeName(call) ?? "") || isRuntimeWrapper(calleeName(call))) return true;
  const runners = calleesOf(refTo(call, callback));
  return (
    runners.length > 0 &&
    runners.every((runner) =>
      runner.kind === "expression"
        ? runner.path.length === 0 &&
          isFunction(runner.ref.node) &&
          callsParameterOnce(refTo(runner.ref.node, runner.ref), at, [...passed, call])
        : runner.kind === "package" && RUN_TASK_ONCE.includes(runner.name) && calleeName(call) !== "map",
    )
  );
}

function callsParameterOnce(helper: Ref<FunctionNode>, at: number, passed: readonly Node[]): boolean {
  const [fn, { file }] = [helper.node, helper.frame];
  const parameter = fn.params[at];
  const binding = parameter?.type === "Identifier" ? bindingOf(file, parameter) : undefined;
  const uses = binding ? referencesTo(file, binding) : [];
  const isOnce = (node: Node): boolean => isCalledAtMostOnce(refTo(node, helper), passed);
  // `last.then(work, work)` runs one of the two.
  const excludes = (use: Node, other: Node): boolean => {
    const call = callTaking(use);
    return call && call === callTaking(other) ? calleeName(call) === "then" : !canReach(use, other);
  };
  const runsOnce = (use: Node): boolean =>
    isOnce(use) &&
    ancestorsOf(use, fn).every((outer) => (isFunction(outer) ? isOnce(outer) : !isLoop(outer))) &&
    uses.every((other) => other === use || excludes(use, other));
  return uses.length > 0 && uses.every(runsOnce);
}
