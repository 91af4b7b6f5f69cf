import { canBeRaced, checksNear } from "../../analysis/decisions/check-then-act.ts";
import type { Check } from "../../analysis/decisions/check.ts";
import { isFilled } from "../../analysis/decisions/gates.ts";
import { isOutward } from "../../analysis/decisions/marks.ts";
import { handlerRunning, runsOnEvents } from "../../analysis/decisions/overlap.ts";
import { waitsLong } from "../../analysis/decisions/pauses.ts";
import {
  hasSameKey,
  isKeptApart,
  isLimitOn,
  isMarker,
  placeIn,
  precedes,
  roundTripsIn,
  takenFrom,
  type RoundTrip,
} from "../../analysis/decisions/round-trips.ts";
import type { Handler } from "../../analysis/handlers/handler.ts";
import { STILL_TO_DO } from "../../analysis/heuristics/accessors.ts";
import { CLOCK, SEQUENCE, TROUBLE_COUNT } from "../../analysis/heuristics/limits.ts";
import { CLAIM, UNDER_WAY } from "../../analysis/heuristics/records.ts";
import { proofsOn, type Proof } from "../../analysis/model/claims.ts";
import { forwardUsesOf } from "../../analysis/model/forward-uses.ts";
import { isProtectedBy } from "../../analysis/model/protection.ts";
import { isWrite } from "../../analysis/operations/operation.ts";
import { operationsAt } from "../../analysis/operations/reach.ts";
import { oncePerPlace } from "../../analysis/ownership.ts";
import { argumentsOf, calleeName, dottedCalleeName, endOf, spells, stringOf } from "../../analysis/syntax/nodes.ts";
import type { CallNode } from "../../analysis/syntax/nodes.ts";
import { refTo, type Frame, type Ref } from "../../analysis/values/frame.ts";
import { constantString, resolve, soleExpression } from "../../analysis/values/resolve.ts";
import { piecesOf, sketch } from "../../analysis/values/text.ts";

/** A store is asked whether some work is taken or a limit is reached, and is told so in a second step. */
export interface SplitClaim extends RoundTrip {
  readonly test: Ref;
  /** The first of the work that the test allows. Undefined for a limit. */
  readonly work: Ref | undefined;
  readonly handler: Handler | undefined;
  readonly at: Ref;
  /** Nothing shows that two runs overlap, or that the work matters. */
  readonly isDoubtful: boolean;
}

export const splitClaimsIn = (frame: Frame): SplitClaim[] =>
  oncePerPlace(
    roundTripsIn(frame).flatMap((trip) =>
      proofsOn(trip.write)
        .filter(({ test }) => test.node === trip.read.node || precedes(trip.read, test))
        .flatMap((proof) => limitBy(trip, proof) ?? claimBy(trip, proof) ?? []),
    ),
  );

function limitBy(trip: RoundTrip, { test }: Proof): SplitClaim | undefined {
  if (!isLimitOn(trip, test) || operationsAt(trip.write).some(isWrite) || isKeptApart(trip)) return undefined;
  const handler = handlerRunning(trip.fn);
  const isRaced = !!handler || trip.steps.flatMap(operationsAt).some(waitsLong);
  const isDoubtful = !isRaced || [TROUBLE_COUNT, SEQUENCE, CLOCK].some((guess) => spells(test.node, guess));
  return { ...trip, test, work: undefined, handler, at: placeIn(trip.write), isDoubtful };
}

function claimBy(trip: RoundTrip, { test, holds }: Proof): SplitClaim | undefined {
  const { fn, read, write, steps } = trip;
  const [members] = takenFrom(read, test);
  const isNote = members?.length === 0 && isFilled(test.node, holds) === false && notesAsSeen(trip);
  const compared = test.node.type === "BinaryExpression" ? constantString(refTo(test.node.right, test)) : undefined;
  const state = members && compared !== undefined ? stateTakenBy(trip, members) : undefined;
  if (!isNote && state === undefined) return undefined;

  const allowed = steps.filter(
    (call) =>
      (precedes(write, call) || (isNote && precedes(call, write))) &&
      proofsOn(call).some((proof) => proof.test.node === test.node),
  );
  const [work] = allowed;
  if (!work) return undefined;
  const acts = allowed
    .flatMap(operationsAt)
    .filter(isWrite)
    .filter((one) => isOutward(one, fn));
  const isKeyed = acts.length > 0 && acts.every((one) => isProtectedBy(one, "key", "guard", "refusal"));
  const [handler, at] = [handlerRunning(fn), placeIn(write)];
  const isJudged = (check: Check): boolean =>
    check.mark.site.call.node === at.node && !!check.effect && canBeRaced(check, handler);
  if (isKeyed || checksNear(fn, at.node).some(isJudged) || isKeptApart(trip)) return undefined;

  // Code that claims first, or that tests for the very state which it sets, expects a second run.
  const claimsFirst = precedes(write, work);
  const expectsOverlap = isNote
    ? claimsFirst && (acts.length > 0 || CLAIM.test(describeKey(read)))
    : compared === state;
  const isDoubtful = !expectsOverlap && !((claimsFirst || acts.length > 0) && (!!handler || runsOnEvents(fn)));
  return { ...trip, test, work, handler, at, isDoubtful };
}

const describeKey = (read: Ref<CallNode>): string =>
  [dottedCalleeName(read.node), ...argumentsOf(read.node).map((key) => sketch(piecesOf(refTo(key, read))))].join();

/** The write stores a mere mark under the key that was asked for. A cache would use what it reads. */
function notesAsSeen(trip: RoundTrip): boolean {
  const { read, write } = trip;
  const rest = argumentsOf(write.node).slice(argumentsOf(read.node).length);
  const value = /setex$/i.test(calleeName(write.node) ?? "") ? rest.at(-1) : rest[0];
  return (
    argumentsOf(read.node).length > 0 &&
    !STILL_TO_DO.test(calleeName(read.node) ?? "") &&
    isMarker(value && (soleExpression(refTo(value, write))?.node ?? value)) &&
    hasSameKey(trip) &&
    !forwardUsesOf(read).some(({ kind }) => kind === "return" || kind === "member")
  );
}

/** The state, such as `running`, to which the write sets the field that was tested. */
function stateTakenBy({ write }: RoundTrip, members: readonly string[]): string | undefined {
  const field = members.at(-1);
  const paths = field === undefined ? [[]] : [[], [field], ["data", field]];
  return argumentsOf(write.node)
    .flatMap((value) => paths.flatMap((path) => resolve(refTo(value, write), path)))
    .flatMap((origin) => (origin.kind === "expression" && origin.path.length === 0 ? origin.ref : []))
    .filter(({ node, frame }) => frame !== write.frame || endOf(node) <= endOf(write.node))
    .map(({ node }) => stringOf(node))
    .find((word) => UNDER_WAY.test(word ?? ""));
}
