import { entriesIn } from "../handlers/find.ts";
import type { Handler } from "../handlers/handler.ts";
import { callOfSite, nearby, sitesNear } from "../model/nearby.ts";
import { isRead, isWrite, type KnownOperation } from "../operations/operation.ts";
import { operationsIn, sitesIn, type Site } from "../operations/reach.ts";
import { isInFile, oncePerPlace, showsInOtherFile } from "../ownership.ts";
import { canReach } from "../syntax/control.ts";
import type { Body } from "../syntax/nodes.ts";
import { distanceTo } from "../values/distance.ts";
import { callersOf, remembered, routeTo, type Frame, type Ref } from "../values/frame.ts";
import { mayDecide, namesStakes } from "./candidates.ts";
import { waitsLong } from "./pauses.ts";
import { sameResource } from "./relation.ts";
import type { Act } from "./uses.ts";

/** A function that may read and then act, with the handler that runs it. */
export interface DecidingFunction {
  readonly body: Ref<Body>;
  readonly handler: Handler | undefined;
}

export const decidingFunctionsIn = remembered(({ frame }: Ref): DecidingFunction[] =>
  entriesIn(frame).flatMap(({ body, handler }): DecidingFunction[] => {
    if (handler) return withHelpers(body).map((one) => ({ body: one, handler }));
    return mayDecide(body) ? [{ body, handler }] : [];
  }),
);

/** Any function that waits on a model or a person can be raced. The others need a handler, a store that runs share, or much at stake. */
export const racedFunctionsIn = remembered((program: Ref): DecidingFunction[] =>
  decidingFunctionsIn(program).filter(
    ({ body, handler }) =>
      handler ??
      (namesStakes(body) ||
        operationsIn(body).some((one) => waitsLong(one) || (isWrite(one) && one.known.sdk.isSharedByRuns))),
  ),
);

/** Deeper helpers are the plumbing that every tool shares, and one fault there would be reported at each of them. */
const MAX_DISTANCE_IN_OTHER_FILE = 2;

/** The function, and each one on the way to its writes. */
function withHelpers(body: Ref<Body>): Ref<Body>[] {
  const frames = new Set(
    operationsIn(body).flatMap((operation) => (isWrite(operation) ? callersOf(operation.call.frame) : [])),
  );
  const isNear = ({ file, depth, call }: Frame): boolean =>
    depth > body.frame.depth &&
    (file === body.frame.file || (!!call && distanceTo(call.site, body.frame) < MAX_DISTANCE_IN_OTHER_FILE));
  return [body, ...[...frames].flatMap((frame) => (frame.call && isNear(frame) ? { node: frame.call.fn, frame } : []))];
}

/** What a helper writes around its own model call is its own business, such as usage, unless its caller has read that. */
function writesAt(body: Ref<Body>, { call, operations }: Site): KnownOperation[] {
  const pause = operations.findIndex(waitsLong);
  if (pause < 0) return operations.filter(isWrite);
  const reads = sitesNear(body, call.node).flatMap((site) =>
    canReach(site.end.node, call.node) ? site.operations.filter(isRead) : [],
  );
  const isOwn = (write: KnownOperation): boolean => operations.some((one) => isRead(one) && sameResource(one, write));
  return operations
    .slice(pause)
    .filter(isWrite)
    .filter(
      (write) =>
        distanceTo(write.call, body.frame) <= 1 && !isOwn(write) && reads.some((read) => sameResource(read, write)),
    );
}

export const actsIn = remembered((body: Ref<Body>): Act[] =>
  sitesIn(body)
    .flatMap((site) => writesAt(body, site).map((operation) => ({ site, operation })))
    .filter(({ operation }) => !operation.known.spec.isSerialised),
);

export const actsNear = nearby(actsIn, callOfSite);

/** Where to report a call: at itself, or at the last call in the checked file that leads to it. */
export const placeFor = (checked: Frame, call: Ref, handler: Handler | undefined): Ref | undefined =>
  routeTo(call).findLast((stop) => isInFile(checked, stop)) ?? handler?.declaration;

/** The faults that this file answers for: those that no check of a helper's file would report, one for each place. */
export function ownFaults<T extends { readonly at: Ref }>(
  frame: Frame,
  foundIn: (program: Ref) => T[],
  callOf: (fault: T) => Ref,
): T[] {
  const callsIn = (program: Ref): Ref[] => foundIn(program).map(callOf);
  const found = foundIn({ node: frame.file.ast, frame });
  return oncePerPlace(found.filter((fault) => !showsInOtherFile(frame, callOf(fault), callsIn)));
}
