import { precedes } from "../../analysis/decisions/round-trips.ts";
import type { Handler } from "../../analysis/handlers/handler.ts";
import { stepAround } from "../../analysis/keys/repeatable.ts";
import type { KeyUse } from "../../analysis/keys/repetition.ts";
import { startsOf } from "../../analysis/keys/starts.ts";
import { isInCatch, needsStep, writesBeside } from "../../analysis/keys/steps.ts";
import { isInStep } from "../../analysis/keys/workflows.ts";
import { harmOfCall, isOnOwnStore } from "../../analysis/model/consequence.ts";
import { footprintOf } from "../../analysis/model/footprint.ts";
import { isInferred } from "../../analysis/model/inferred.ts";
import { statedHarm } from "../../analysis/model/purpose.ts";
import type { KnownOperation } from "../../analysis/operations/operation.ts";
import { isAwaited } from "../../analysis/syntax/control.ts";
import { need, type Rewrite } from "../edit/rewrite.ts";
import { tellTurnsApart, writeStep } from "./step.ts";

const UNDONE = "If the code takes an effect back after a failure, the retry does not make it again.";

/** Makes a step of the effect, and of each other that its tool or job needs. False if they all were steps already. */
export function makeSteps(
  rewrite: Rewrite,
  operation: KnownOperation,
  handler: Handler,
  oldKeys: readonly KeyUse[],
): boolean {
  need(!stepAround(operation.call) && startsOf(operation.call).every(({ kind }) => kind !== "queue"), "noAdapter");
  const writes = writesBeside(operation, handler);
  need(!leavesPaymentOut(operation, handler) && !leavesMessageOut(operation, handler), "guessedEffect");
  const made = isInStep(operation) ? [] : [operation];
  if (made.length > 0) writeStep(rewrite, { operation, handler, oldKeys, isReported: true });
  for (const write of writes.filter(isInStep)) if (tellTurnsApart(rewrite, write, handler)) made.push(write);

  for (const write of writes) {
    const isMade = made.some(
      ({ call }) => call.node === write.call.node && (write === operation || !write.known.request),
    );
    if (isMade || !needsStep(write, handler)) continue;
    const step = { operation: write, handler, oldKeys: [], isReported: false };
    if (rewrite.tryTo(() => writeStep(rewrite, step))) made.push(write);
    else if (isOnOwnStore(write))
      rewrite.risks.add(`A retry still repeats \`${write.label}\`, although the rest then acts once.`);
  }
  if (writes.some((write) => (write.does === "delete" || write.movesMoney) && isInCatch(write)))
    rewrite.risks.add(UNDONE);
  return made.length > 0;
}

/** The tool is there to move money, and no call that is known to do so is in sight. A step would only guard what goes with that. */
function leavesPaymentOut(operation: KnownOperation, handler: Handler): boolean {
  if (statedHarm(handler, operation.call) !== "money") return false;
  const others = writesBeside(operation, handler).filter(({ call }) => call.node !== operation.call.node);
  const pays = (write: KnownOperation): boolean => !isInferred(write) && harmOfCall(write) === "money";
  const mayPay = (write: KnownOperation): boolean =>
    isInferred(write) && write.does !== "update" && write.does !== "delete";
  return ![operation, ...others].some(pays) && (others.some(mayPay) || harmOfCall(operation) === "message");
}

/** A row reaches nobody. If the tool then waits for a call that is out of sight, that one may be the message. */
const leavesMessageOut = (row: KnownOperation, handler: Handler): boolean =>
  isOnOwnStore(row) &&
  statedHarm(handler, row.call) === "message" &&
  writesBeside(row, handler).every(isOnOwnStore) &&
  footprintOf(handler.fn).untraced.some((call) => isAwaited(call.node) && precedes(row.call, call));
