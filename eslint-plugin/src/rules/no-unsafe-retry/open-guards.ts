import { isHarmfulTwice } from "../../analysis/keys/effects.ts";
import { optionOf, runtimeCallsIn, soleGuardOf, writesInside } from "../../analysis/keys/runtime-calls.ts";
import { UNCLEAR_ENDINGS, truthOfFunction } from "../../analysis/model/failure-tests.ts";
import { functionOf } from "../../analysis/operations/callees.ts";
import type { KnownOperation } from "../../analysis/operations/operation.ts";
import { conditionsOn } from "../../analysis/syntax/control.ts";
import { returnedBy } from "../../analysis/syntax/file-index.ts";
import { accessPath, isFunction, unwrap, type CallNode, type Node } from "../../analysis/syntax/nodes.ts";
import type { Frame, Ref } from "../../analysis/values/frame.ts";
import type { Origin } from "../../analysis/values/origin.ts";
import { resolve, soleExpression } from "../../analysis/values/resolve.ts";

/** A guard whose `notApplied` takes a lost reply for proof that nothing happened, and so lets each retry through. */
export interface OpenGuard {
  readonly guard: Ref<CallNode>;
  readonly test: Ref;
  readonly writes: readonly KnownOperation[];
}

export const openGuardsIn = (frame: Frame): OpenGuard[] =>
  runtimeCallsIn(frame, "guardEffect").flatMap((guard) => {
    const test = optionOf(guard, "notApplied");
    if (!test || !resolve(test).every((origin) => takesAnyError(origin) || takesDoubt(origin))) return [];
    const all = writesInside(guard);
    const writes = all.filter((write) => isHarmfulTwice(write) && soleGuardOf(write));
    // A call that the catalog does not know does harm twice, or it would have no guard.
    return all.length === 0 || writes.length > 0 ? { guard, test, writes } : [];
  });

function takesDoubt(origin: Origin): boolean {
  const fn = origin.kind === "expression" ? functionOf(origin) : undefined;
  return !!fn && UNCLEAR_ENDINGS.some((ending) => truthOfFunction(fn, ending) === true);
}

function takesAnyError(origin: Origin): boolean {
  if (origin.kind === "global") return origin.name === "Boolean" && origin.path.length === 0;
  if (origin.kind !== "expression" || !isFunction(origin.ref.node)) return false;
  const { node: fn, frame } = origin.ref;
  const isError = (node: Node): boolean =>
    resolve({ node, frame }).every((one) => one.kind === "parameter" && one.fn.node === fn && one.path.length === 0);
  const isTrue = (value: Node): boolean => {
    const node = value.type === "Identifier" ? soleExpression({ node: value, frame })?.node : unwrap(value);
    if (node?.type === "Literal") return node.value === true;
    if (node?.type === "LogicalExpression") return node.operator === "||" && [node.left, node.right].some(isTrue);
    if (node?.type === "UnaryExpression" && node.operator === "!" && node.argument.type === "UnaryExpression")
      return node.argument.operator === "!" && isError(node.argument.argument);
    const isInstance = node?.type === "BinaryExpression" && node.operator === "instanceof";
    return isInstance && isError(node.left) && accessPath(node.right)?.names.join() === "Error";
  };
  const answers = returnedBy(frame.file, fn);
  const isConditional = answers.length === 1 && answers.some((answer) => conditionsOn(answer, fn).length > 0);
  return answers.length > 0 && answers.every(isTrue) && !isConditional;
}
