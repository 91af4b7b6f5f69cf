import { sameResource } from "../../analysis/decisions/relation.ts";
import { precedes } from "../../analysis/decisions/round-trips.ts";
import { isHarmfulTwice } from "../../analysis/keys/effects.ts";
import { lacksKey } from "../../analysis/keys/slots.ts";
import { isInCatch, writesBeside } from "../../analysis/keys/steps.ts";
import { isInStep, isInWorkflow } from "../../analysis/keys/workflows.ts";
import { operationsBehind, proofsOn } from "../../analysis/model/claims.ts";
import { footprintOf } from "../../analysis/model/footprint.ts";
import { isRead, type KnownOperation } from "../../analysis/operations/operation.ts";
import { columnsOf } from "../../analysis/operations/parts.ts";
import { changesOf, sameName } from "../../analysis/operations/written.ts";
import { isAwaited } from "../../analysis/syntax/control.ts";
import { spellingsIn } from "../../analysis/syntax/nodes.ts";
import { attempt, need } from "../../fixes/edit/rewrite.ts";
import { titleOf, type Repair } from "../../fixes/fix.ts";
import { refuse } from "../../fixes/refusals.ts";
import { writeStep } from "../../fixes/workflow/step.ts";
import { storeNear } from "../../fixes/workflow/store.ts";
import { addAdapters } from "../../fixes/workflow/workflow.ts";
import type { StrandedWork } from "./stranded-work.ts";

/**
 * The claim becomes a step, so that the retry of the run which won it is told so again, and no other run is. All that
 * the claim used to keep from a repeat must then be a step too.
 */
export function keepClaim({ handler, claim, work, at }: StrandedWork): Repair {
  if (!/^(tool|job)$/.test(handler.spec.kind)) return refuse("strandedWork");
  if (!storeNear([at.frame, handler.fn.frame])) return refuse("noStore");
  return attempt(at.frame, (rewrite) => {
    const isLater = ({ call }: Pick<KnownOperation, "call">): boolean => precedes(claim.call, call);
    const isHidden = footprintOf(handler.fn).untraced.some((call) => isAwaited(call.node) && isLater({ call }));
    need(!isHidden && !isTestedBefore(claim), "strandedWork");
    const bare = isInWorkflow(claim, handler) ? [] : [{ operation: claim, handler }];
    const guarded = addAdapters(rewrite, bare);
    const addsUp = (write: KnownOperation): boolean =>
      (write === work || isHarmfulTwice(write)) && lacksKey(write) && !isInStep(write) && !isInCatch(write);
    for (const operation of [claim, ...writesBeside(claim, handler).filter(isLater).filter(addsUp)])
      writeStep(rewrite, { operation, handler, oldKeys: [], isReported: operation === work });
    return { title: titleOf("make the claim and its work steps, so that a retry finishes the work", guarded) };
  });
}

/** An earlier look at the claimed column would turn the retry away before it came to the step. */
function isTestedBefore(claim: KnownOperation): boolean {
  const isClaimed = (name: string): boolean => changesOf(claim).some((change) => sameName(change.name, name));
  return proofsOn(claim.call).some(({ test }) =>
    operationsBehind(test)
      .filter(isRead)
      .some((read) => sameResource(read, claim) && [...spellingsIn(test.node), ...columnsOf(read)].some(isClaimed)),
  );
}
