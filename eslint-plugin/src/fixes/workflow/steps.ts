import { branchAt } from "../../analysis/handlers/branches.ts";
import { handlersIn } from "../../analysis/handlers/find.ts";
import type { Handler } from "../../analysis/handlers/handler.ts";
import { isHarmfulTwice, isOutwardEffect, namesItsRequest } from "../../analysis/keys/effects.ts";
import { stepAround, type Effect } from "../../analysis/keys/repeatable.ts";
import type { KeyUse } from "../../analysis/keys/repetition.ts";
import { lacksKey } from "../../analysis/keys/slots.ts";
import { startsOf } from "../../analysis/keys/starts.ts";
import { isInStep } from "../../analysis/keys/workflows.ts";
import { operationsBehind } from "../../analysis/model/claims.ts";
import { harmOfCall, isOnOwnStore } from "../../analysis/model/consequence.ts";
import { inferredEffectsOf, isInferred } from "../../analysis/model/inferred.ts";
import { isProtectedBy } from "../../analysis/model/protection.ts";
import { isOnFile, isWrite, type KnownOperation } from "../../analysis/operations/operation.ts";
import { resourceOf } from "../../analysis/operations/parts.ts";
import { operationsIn } from "../../analysis/operations/reach.ts";
import { changesOf } from "../../analysis/operations/written.ts";
import { catchAround } from "../../analysis/syntax/control.ts";
import { refTo, routeTo } from "../../analysis/values/frame.ts";
import { soleExpression } from "../../analysis/values/resolve.ts";
import { accessesIn } from "../edit/callback.ts";
import { need, type Rewrite } from "../edit/rewrite.ts";
import { writeStep } from "./step.ts";

// Which effects of a tool or job become steps. An unfinished call runs again from its top, so all that adds up must.

const UNDONE = "If the code takes an effect back after a failure, the retry does not make it again.";

/** False if every effect was a step already. */
export function makeSteps(
  rewrite: Rewrite,
  { operation }: Effect,
  handler: Handler,
  oldKeys: readonly KeyUse[],
): boolean {
  need(!stepAround(operation.call) && startsOf(operation.call).every(({ kind }) => kind !== "queue"), "noAdapter");
  const writes = writesBeside(operation, handler);
  const made = isInStep(operation) ? [] : [operation];
  if (made.length > 0) writeStep(rewrite, { operation, handler, oldKeys, isReported: true });

  const add = (write: KnownOperation, owner: Handler): void => {
    if (made.some(({ call }) => call.node === write.call.node && !write.known.request) || !needsStep(write, owner))
      return;
    const step = { operation: write, handler: owner, oldKeys: [], isReported: false };
    if (rewrite.tryTo(() => writeStep(rewrite, step))) made.push(write);
    else if (isOnOwnStore(write))
      rewrite.risks.add(`A retry still repeats \`${write.label}\`, although the rest then acts once.`);
  };
  for (const write of writes) if (write !== operation) add(write, handler);
  // A step in a helper also protects its other callers, who then have no finding left to repair their books by.
  const sharers = handlersIn(rewrite.frame).filter(
    (other) => other.fn.node !== handler.fn.node && other.spec.kind === handler.spec.kind,
  );
  for (const other of sharers) {
    const shared = writesOf(other).find(
      ({ call, known }) => !known.request && made.some((one) => one.call.node === call.node),
    );
    const beside = shared ? writesBeside(shared, other) : [];
    for (const write of beside.filter(isOnOwnStore)) add(write, other);
    writes.push(...beside);
  }
  if (writes.some((write) => (write.does === "delete" || write.movesMoney) && isInCatch(write)))
    rewrite.risks.add(UNDONE);
  return made.length > 0;
}

const writesOf = (handler: Handler): KnownOperation[] =>
  [...operationsIn(handler.fn), ...inferredEffectsOf(handler)].filter(isWrite);

/** One function may hold many tools or kinds of job. */
function writesBeside({ call }: KnownOperation, handler: Handler): KnownOperation[] {
  const name = branchAt(handler, call)?.name;
  return writesOf(handler).filter((write) => [name, undefined].includes(branchAt(handler, write.call)?.name));
}

const isInCatch = ({ call }: KnownOperation): boolean =>
  routeTo(call).some(({ node, frame }) => catchAround(node, frame.call?.fn ?? frame.file.ast));

function needsStep(write: KnownOperation, handler: Handler): boolean {
  if (isOnFile(write) || isInCatch(write) || isInferred(write) || isProtectedBy(write, "guard", "claim")) return false;
  if (isOnOwnStore(write)) return isHarmfulTwice(write) || addsToWhatWasRead(write);
  const doesHarm = (harmOfCall(write) ?? "none") !== "none";
  return (
    isHarmfulTwice(write) && (doesHarm || isOutwardEffect(write)) && lacksKey(write) && !namesItsRequest(write, handler)
  );
}

/** `total: order.total + cents` adds twice if the order is read again. */
const addsToWhatWasRead = (write: KnownOperation): boolean =>
  changesOf(write).some(({ value }) => {
    const sum = value && (soleExpression(value) ?? value);
    if (sum?.node.type !== "BinaryExpression" || !/^[-+]$/.test(sum.node.operator)) return false;
    return accessesIn(sum.node).some((node) =>
      operationsBehind(refTo(node, sum)).some(
        (read) => read.known && resourceOf(read as KnownOperation) === resourceOf(write),
      ),
    );
  });
