import { ownFaults } from "../../analysis/decisions/deciding-functions.ts";
import { sameResource } from "../../analysis/decisions/relation.ts";
import { standsAlone, type Handler } from "../../analysis/handlers/handler.ts";
import { UNDER_WAY } from "../../analysis/heuristics/records.ts";
import { stepAround } from "../../analysis/keys/repeatable.ts";
import { runsOnce } from "../../analysis/keys/retrying.ts";
import { isInCatch, writesBeside } from "../../analysis/keys/steps.ts";
import { isInStep } from "../../analysis/keys/workflows.ts";
import { claimsBefore } from "../../analysis/model/claims.ts";
import { harmOfCall, isOnOwnStore } from "../../analysis/model/consequence.ts";
import { failurePathOf } from "../../analysis/model/failure-path.ts";
import { protectionAround } from "../../analysis/model/locks.ts";
import { isWrite, type KnownOperation } from "../../analysis/operations/operation.ts";
import { operationsIn } from "../../analysis/operations/reach.ts";
import { changesOf, guardedChanges } from "../../analysis/operations/written.ts";
import { answeringHandlersIn, lastStopIn } from "../../analysis/results/effects.ts";
import { followsFailure } from "../../analysis/results/ways-out.ts";
import { closest, functionAround } from "../../analysis/syntax/nodes.ts";
import type { Frame, Ref } from "../../analysis/values/frame.ts";
import { remembered, routeTo } from "../../analysis/values/frame.ts";
import { isCleanUp } from "./early-marks.ts";

/** Work that a conditional write has claimed for good, so that after a failure the retry finds it taken. */
export interface StrandedWork {
  readonly handler: Handler;
  readonly claim: KnownOperation;
  readonly work: KnownOperation;
  readonly at: Ref;
  /** The claim only says that work is under way, and a sweep may put such records back. */
  readonly isDoubtful: boolean;
}

export const strandedWorkIn = (frame: Frame): StrandedWork[] => ownFaults(frame, foundIn, ({ claim }) => claim.call);

const foundIn = remembered(({ frame }: Ref): StrandedWork[] => {
  const found = answeringHandlersIn(frame)
    .filter(isRunAgain)
    .flatMap((handler) =>
      operationsIn(handler.fn)
        .filter(isWrite)
        .filter(paysOrSends)
        .flatMap((work) => strandedBy(handler, work).map((claim) => ({ handler, claim, work }))),
    );
  return found.map((one) => ({
    ...one,
    at: lastStopIn(frame, one.claim.call, one.handler),
    isDoubtful: changesOf(one.claim).some(({ constant }) => UNDER_WAY.test(constant ?? "")),
  }));
});

const isRunAgain = (handler: Handler): boolean =>
  standsAlone(handler) && !runsOnce(handler) && !handler.spec.neverRepeats && !handler.spec.seldomRetried;

const paysOrSends = (write: KnownOperation): boolean =>
  !isOnOwnStore(write) && /^(money|message)$/.test(harmOfCall(write) ?? "") && !isInCatch(write);

function strandedBy(handler: Handler, work: KnownOperation): KnownOperation[] {
  const claims = claimsBefore(work.call).filter(
    (claim) =>
      guardedChanges(claim).some(({ isRelative }) => !isRelative) && !isInStep(claim) && !stepAround(claim.call),
  );
  return claims.filter(
    (claim) => leadsToRetry(handler, claim, work) && !isRolledBack(claim, work) && !isReleased(handler, claim, work),
  );
}

/** A queue tries again after a throw. A model also does after an answer that a `catch` around the whole tool gives. */
function leadsToRetry({ fn, spec }: Handler, claim: KnownOperation, work: KnownOperation): boolean {
  const [ofClaim, ofWork] = [failurePathOf(claim.end, fn.node), failurePathOf(work.end, fn.node)];
  return (
    ofWork.ends === "propagates" ||
    (spec.kind === "tool" && ofWork.ends === "answered" && ofWork.caught?.by.node === ofClaim.caught?.by.node)
  );
}

function isRolledBack(claim: KnownOperation, work: KnownOperation): boolean {
  const [own, other] = [claim, work].map(({ call }) => protectionAround(call, "transaction")?.at.node);
  return own !== undefined && own === other;
}

/** Some write that follows a failure of the work changes the claimed record again. */
const isReleased = (handler: Handler, claim: KnownOperation, work: KnownOperation): boolean =>
  writesBeside(work, handler).some(
    (write) => write.call.node !== claim.call.node && sameResource(write, claim) && isOnFailure(write),
  );

const isOnFailure = ({ call }: KnownOperation): boolean =>
  routeTo(call).some(({ node }) => {
    const fn = functionAround(node);
    return !!fn && (closest(node, isCleanUp) !== undefined || followsFailure(node, fn));
  });
