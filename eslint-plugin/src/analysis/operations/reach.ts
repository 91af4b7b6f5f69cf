import { isToolOfDispatcher } from "../handlers/branches.ts";
import { callsIn, isCallback } from "../handlers/callbacks.ts";
import { isRunByHandler } from "../links/linked-callees.ts";
import { catchAround } from "../syntax/control.ts";
import type { Body, CallNode } from "../syntax/nodes.ts";
import { distanceTo } from "../values/distance.ts";
import { enter, fileFrame, refTo, remembered, routeTo, type Ref } from "../values/frame.ts";
import { functionsCalledBy, functionsPassedTo, isEveryday, runsByName } from "./callees.ts";
import type { Operation } from "./operation.ts";
import { namedPauseAt, ownOperationsAt } from "./own-operations.ts";
import { leftIn, possibleIn } from "./ruled-out.ts";
import { callsThatMatter, isOutward, type Interest } from "./summaries.ts";

// The work for one call is bounded, and not its distance. What is nearest is found first.
const MAX_OPERATIONS_PER_CALL = 24;
const MAX_CALLS_FOLLOWED = 300;
/** Outside a handler, a call on a parameter is followed this far only: in code made of classes, nearly every call is one. */
const MAX_DISTANCE_BY_PARAMETER = 2;

/** What lies deeper than this, behind several helpers with work of their own, is their plumbing unless it goes outward. */
const PLUMBING = { depth: 4, distance: 2 };

/** A call in a function, with all that happens because of it, in order. */
export interface Site {
  readonly call: Ref<CallNode>;
  /** The expression whose value is the result: the end of the chain that the call starts. */
  readonly end: Ref<CallNode>;
  readonly operations: readonly Operation[];
}

/** A call, and those in the user's functions that it runs. */
interface Expansion {
  readonly call: Ref<CallNode>;
  readonly inner: Expansion[];
  own: readonly Operation[];
}

/** All that happens because of a call, in order. */
export const operationsAt = remembered((start: Ref<CallNode>): readonly Operation[] => {
  const own = ownOperationsAt(start);
  if (own.length > 0 || (isEveryday(start.node) && !runsByName(start.node))) return own;
  const root: Expansion = { call: start, inner: [], own };
  const [queue, isInHandler] = [[root], isRunByHandler(start)];
  let found = 0;
  for (const [at, expansion] of queue.entries()) {
    if (at >= MAX_CALLS_FOLLOWED || found >= 2 * MAX_OPERATIONS_PER_CALL) break;
    // Many reads nearby must not hide a payment further down.
    const isFull = found >= MAX_OPERATIONS_PER_CALL;
    const { call, inner } = expansion;
    expansion.own = ownOperationsAt(call).filter((one) => !isFull || isOutward(one));
    found += expansion.own.length;
    if (ownOperationsAt(call).length > 0) continue;
    const interest = isFull ? "outward" : interestBelow(call, isInHandler);
    if (interest === "outward" && routeTo(call).some(reportsError)) continue;
    const isPassed = runsByName(call.node);
    for (const fn of isPassed ? functionsPassedTo(call) : functionsCalledBy(call)) {
      // A callback's calls count where it is written.
      const calls = isCallback(fn) ? [] : callsThatMatter(fn, interest);
      const frame = calls.length > 0 ? enter(fn, call, isPassed) : undefined;
      if (!frame) continue;
      for (const node of leftIn(frame, fn.node, calls)) {
        const next = { node, frame };
        const isApart = isInHandler && isToolOfDispatcher(next);
        const part: Expansion = { call: next, inner: [], own: isApart ? operationsAt(next) : [] };
        inner.push(part);
        if (!isApart) queue.push(part);
      }
    }
  }
  return inOrder(root);
});

/** What is sent from a helper's `catch` tells of its trouble, and is not what its caller is for. */
const reportsError = ({ node, frame: { call } }: Ref): boolean => !!call && catchAround(node, call.fn) !== undefined;

function interestBelow(call: Ref<CallNode>, isInHandler: boolean): Interest {
  const { depth, world, file } = call.frame;
  if (depth >= PLUMBING.depth && distanceTo(call, fileFrame(world, file)) >= PLUMBING.distance) return "outward";
  return isInHandler || depth < MAX_DISTANCE_BY_PARAMETER ? "open calls" : "operations";
}

function inOrder({ call, own, inner }: Expansion): readonly Operation[] {
  const operations = own.length > 0 ? own : inner.flatMap(inOrder);
  const pause = operations.length > 0 ? undefined : namedPauseAt(call);
  return pause ? [pause] : operations;
}

/** The calls in a function, its callbacks included, that lead to an operation. In the order in which they finish. */
export const sitesIn = remembered((body: Ref<Body>): Site[] =>
  possibleIn(body, callsIn).flatMap((node) => {
    const call = refTo(node, body);
    const operations = operationsAt(call);
    const own = operations.find((operation) => operation.call.node === node);
    return operations.length > 0 ? [{ call, end: own?.end ?? call, operations }] : [];
  }),
);

export const operationsIn = (body: Ref<Body>): Operation[] => sitesIn(body).flatMap((site) => site.operations);
