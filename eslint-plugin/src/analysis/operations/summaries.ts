import { callsIn, isCallback } from "../handlers/callbacks.ts";
import { isUnresolved } from "../links/linked-callees.ts";
import { shared, type Shared } from "../shared.ts";
import type { CallNode, FunctionNode } from "../syntax/nodes.ts";
import { fileFrame, refTo, remembered, type Ref } from "../values/frame.ts";
import { functionsInSight, functionsPassedTo, isEveryday, isPickedFromTable, runsByName } from "./callees.ts";
import { configuredOperation, takesItsOperation, type Operation } from "./operation.ts";
import { namedPauseAt, ownOperationsAt } from "./own-operations.ts";

/** What a caller is after: payments and messages, all operations, or also the calls that the project may turn into one. */
export type Interest = "outward" | "operations" | "open calls";

const byInterest = <T>(): Record<Interest, Shared<T>> => ({
  outward: shared(),
  operations: shared(),
  "open calls": shared(),
});

const leadingToOne = byInterest<boolean>();
/** The places, among `callsIn`, of the calls that lead to one. */
const placesThatMatter = byInterest<readonly number[]>();

/** A search that has met this many functions says "perhaps", and leaves the rest to the caller's own bound. */
const MAX_FUNCTIONS_SEARCHED = 200;

const alone = ({ node, frame }: Ref<FunctionNode>): Ref<FunctionNode> => ({
  node,
  frame: fileFrame(frame.world, frame.file),
});

const isSkipped = (call: Ref<CallNode>): boolean => isEveryday(call.node) && !configuredOperation(call);

export const isOutward = ({ movesMoney, does }: Operation): boolean => movesMoney || does === "send";

function isOne(call: Ref<CallNode>, interest: Interest): boolean {
  if (interest === "outward") return ownOperationsAt(call).some(isOutward);
  if (ownOperationsAt(call).length > 0) return true;
  if (isSkipped(call)) return false;
  return (
    namedPauseAt(call) !== undefined ||
    takesItsOperation(call) ||
    (interest === "open calls" && (isUnresolved(call) || isPickedFromTable(call)))
  );
}

/** A callback's calls count where it is written. */
function helpersOf(call: Ref<CallNode>): Ref<FunctionNode>[] {
  const run = runsByName(call.node) ? functionsPassedTo(call) : isSkipped(call) ? [] : functionsInSight(call);
  return run.flatMap((fn) => (isCallback(fn) ? [] : alone(fn)));
}

/** Breadth first, and only until one is found: in most programs that is a step or two away. */
function leadsToOne(start: Ref<FunctionNode>, interest: Interest): boolean {
  const known = leadingToOne[interest];
  const callers = new Map<FunctionNode, Ref<FunctionNode> | undefined>([[start.node, undefined]]);
  const queue = [start];
  for (const fn of queue) {
    const leads = known.get(fn);
    if (leads === false) continue;
    const calls = leads ? [] : callsIn(fn).map((node) => refTo(node, fn));
    if (leads || queue.length > MAX_FUNCTIONS_SEARCHED || calls.some((call) => isOne(call, interest))) {
      for (let on = leads ? callers.get(fn.node) : fn; on; on = callers.get(on.node)) known.set(on, true);
      return true;
    }
    for (const helper of calls.flatMap(helpersOf)) {
      if (callers.has(helper.node)) continue;
      callers.set(helper.node, fn);
      queue.push(helper);
    }
  }
  for (const fn of queue) if (known.get(fn) !== false) known.set(fn, false);
  return false;
}

const callsOfInterest = remembered((): Partial<Record<Interest, readonly CallNode[]>> => ({}));

/** The calls in a function that matter to any caller, at whatever depth. Each caller looks only at those. */
export function callsThatMatter(fn: Ref<FunctionNode>, interest: Interest): readonly CallNode[] {
  const own = alone(fn);
  return (callsOfInterest(own)[interest] ??= placesIn(own, interest).map((at) => callsIn(own)[at] as CallNode));
}

function placesIn(fn: Ref<FunctionNode>, interest: Interest): readonly number[] {
  if (leadingToOne[interest].get(fn) === false) return [];
  const matters = (call: Ref<CallNode>): boolean =>
    isOne(call, interest) || helpersOf(call).some((helper) => leadsToOne(helper, interest));
  const known = placesThatMatter[interest];
  return (
    known.get(fn) ??
    known.set(
      fn,
      callsIn(fn).flatMap((node, at) => (matters(refTo(node, fn)) ? at : [])),
    )
  );
}
