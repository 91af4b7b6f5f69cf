import { branchAt } from "../handlers/branches.ts";
import type { Handler } from "../handlers/handler.ts";
import { claimsBefore, operationsBehind } from "../model/claims.ts";
import { harmOfCall, isOnOwnStore } from "../model/consequence.ts";
import { inferredEffectsOf, isInferred } from "../model/inferred.ts";
import { protectionAround } from "../model/locks.ts";
import { isProtectedBy } from "../model/protection.ts";
import { isOnFile, isWrite, type KnownOperation } from "../operations/operation.ts";
import { resourceOf } from "../operations/parts.ts";
import { operationsIn } from "../operations/reach.ts";
import { changesOf } from "../operations/written.ts";
import { catchAround } from "../syntax/control.ts";
import { argumentsOf, calleeName, isCall, variablesIn, type CallNode } from "../syntax/nodes.ts";
import { bindingOf, writesTo } from "../syntax/scope.ts";
import { refTo, routeTo, type Ref } from "../values/frame.ts";
import { soleExpression } from "../values/resolve.ts";
import { isHarmfulTwice, isOutwardEffect, namesItsRequest } from "./effects.ts";
import { lacksKey } from "./slots.ts";
import { isInStep, isInWorkflow } from "./workflows.ts";

// Which effects of a tool or job have to be steps. An unfinished call runs again from its top, so all that add up do.

/** One function may hold many tools or kinds of job. */
export function writesBeside({ call }: KnownOperation, handler: Handler): KnownOperation[] {
  const name = branchAt(handler, call)?.name;
  return [...operationsIn(handler.fn), ...inferredEffectsOf(handler)]
    .filter(isWrite)
    .filter((write) => [name, undefined].includes(branchAt(handler, write.call)?.name));
}

export const isInCatch = ({ call }: KnownOperation): boolean =>
  routeTo(call).some(({ node, frame }) => catchAround(node, frame.call?.fn ?? frame.file.ast));

/** What a `catch` does is mostly to undo or to report. The same effect again is another way to the work itself. */
const isFallback = (write: KnownOperation, handler: Handler): boolean =>
  !isOnOwnStore(write) &&
  writesBeside(write, handler).some((other) => other.label === write.label && !isInCatch(other));

/** Whether a claim turns the retry away before this write. One that is a step lets the retry of its own run through. */
export const isClaimedOnce = (write: KnownOperation): boolean =>
  isProtectedBy(write, "claim") && !claimsBefore(write.call).some(isInStep);

export function needsStep(write: KnownOperation, handler: Handler): boolean {
  if (
    (isInCatch(write) && !isFallback(write, handler)) ||
    isInferred(write) ||
    isProtectedBy(write, "guard") ||
    isClaimedOnce(write)
  )
    return false;
  if (isOnFile(write)) return savingOfLongerList(write) !== undefined;
  if (isOnOwnStore(write)) return (isHarmfulTwice(write) || addsToWhatWasRead(write)) && !isTakenBack(write, handler);
  const doesHarm = (harmOfCall(write) ?? "none") !== "none";
  return (
    isHarmfulTwice(write) && (doesHarm || isOutwardEffect(write)) && lacksKey(write) && !namesItsRequest(write, handler)
  );
}

/** Whether a write to the program's own books is made again while the effects beside it act once. */
export const isLeftOutOfSteps = (write: KnownOperation, handler: Handler | undefined): boolean =>
  handler !== undefined &&
  isOnOwnStore(write) &&
  isInWorkflow(write, handler) &&
  needsStep(write, handler) &&
  writesBeside(write, handler).some((other) => !isOnOwnStore(other) && isInStep(other));

/** A transaction that also holds the outward effects takes its writes back if one of those fails. */
function isTakenBack(write: KnownOperation, handler: Handler): boolean {
  const transaction = protectionAround(write.call, "transaction")?.at.node;
  const isInside = (other: KnownOperation): boolean =>
    protectionAround(other.call, "transaction")?.at.node === transaction;
  return (
    transaction !== undefined && writesBeside(write, handler).some((other) => !isOnOwnStore(other) && isInside(other))
  );
}

const isReadBack = (value: Ref, write: KnownOperation): boolean =>
  operationsBehind(value).some((read) => resourceOf(read) === resourceOf(write));

/** `total: order.total + cents` adds twice if the order is read again. */
const addsToWhatWasRead = (write: KnownOperation): boolean =>
  changesOf(write).some(({ value }) => {
    const sum = value && (soleExpression(value) ?? value);
    return sum?.node.type === "BinaryExpression" && /^[-+]$/.test(sum.node.operator) && isReadBack(sum, write);
  });

/** The call that saves a list which its function has loaded, and pushed to. */
export const savingOfLongerList = (write: KnownOperation): Ref<CallNode> | undefined =>
  routeTo(write.call).find(
    (stop): stop is Ref<CallNode> =>
      isCall(stop.node) &&
      argumentsOf(stop.node)
        .flatMap(variablesIn)
        .some((name) => isPushedTo(refTo(name, stop)) && operationsBehind(refTo(name, stop)).some(isOnFile)),
  );

function isPushedTo({ node, frame: { file } }: Ref): boolean {
  const binding = node.type === "Identifier" ? bindingOf(file, node) : undefined;
  const writes = binding?.kind === "const" && binding.scope !== file.ast ? writesTo(file, binding) : [];
  return writes.some(({ node: write }) => isCall(write) && /^(push|unshift)$/.test(calleeName(write) ?? ""));
}
