import { isRuntimeWrapper } from "../../catalog/index.ts";
import { isToolOfDispatcher } from "../handlers/branches.ts";
import { callsIn, isCallback } from "../handlers/callbacks.ts";
import { isUnresolved } from "../links/linked-callees.ts";
import { linksAfter } from "../operations/api.ts";
import { constructorsRunBy, functionsCalledBy, functionsPassedTo } from "../operations/callees.ts";
import { mayAct, passesForeignFunction, worksOnData } from "../operations/may-act.ts";
import { isWrite, operationOf, type KnownOperation } from "../operations/operation.ts";
import { operationsIn } from "../operations/reach.ts";
import { isRuledOut } from "../operations/ruled-out.ts";
import { shared } from "../shared.ts";
import {
  argumentsOf,
  calleeName,
  contains,
  isFunction,
  unwrap,
  type CallNode,
  type FunctionNode,
  type Node,
} from "../syntax/nodes.ts";
import { enter, fileFrame, isUnderWay, refTo, remembered, type Ref } from "../values/frame.ts";
import { isTakenForPromise } from "./waiting.ts";

/** All that running a function can do. It also holds what is not known. */
export interface Footprint {
  readonly operations: KnownOperation[];
  /** Calls that may change something, for all that the code shows. */
  readonly untraced: Ref<CallNode>[];
  /** The function itself, then each one that it runs. */
  readonly functions: Ref<FunctionNode>[];
}

const MAX_CALLS_PER_SITE = 300;

export const footprintOf = remembered((root: Ref<FunctionNode>): Footprint => {
  const footprint: Footprint = { operations: [], untraced: [], functions: [] };
  const links = new Set<Node>();
  let remaining = 0;

  function visitFunction(fn: Ref<FunctionNode>, isResultAwaited: boolean): void {
    footprint.functions.push(fn);
    for (const node of fn === root ? callsIn(fn) : callsThatMayAct(fn)) {
      const call = refTo(node, fn);
      if (fn === root || isToolOfDispatcher(call)) remaining = MAX_CALLS_PER_SITE;
      if (links.has(node) || (fn !== root && isRuledOut(call, fn.node))) continue;
      if (node.type === "NewExpression") {
        if (writesAsItIsMade(call)) footprint.untraced.push(call);
        continue;
      }
      remaining--;
      visitCall(call, isTakenForPromise(call, fn.node, isResultAwaited));
    }
  }

  function visitCall(call: Ref<CallNode>, isAwaited: boolean): void {
    const operation = worksOnData(call.node) ? undefined : operationOf(call);
    if (operation) {
      for (const link of linksAfter(call)) links.add(link.call.node);
      // Another program's work, or a request whose method is not known, could be anything.
      const isOpaque = operation.does === undefined || (operation.does === "work" && !operation.known.request);
      return void (isOpaque ? footprint.untraced.push(call) : footprint.operations.push(operation));
    }
    const called = worksOnData(call.node) ? [] : functionsCalledBy(call);
    let isComplete = !mayAct(call, isAwaited, called.length > 0) && !guardsByName(call.node);
    // A callback's calls count where it is written, which may be in code that this run does not pass.
    const isOnTheWay = ({ node, frame }: Ref): boolean =>
      footprint.functions.some((one) => one.frame.file === frame.file && contains(one.node, node));
    if (isAwaited && called.some((fn) => isCallback(fn) && !isOnTheWay(fn))) isComplete = false;
    for (const fn of [...called, ...functionsPassedTo(call)].filter((one) => !isCallback(one))) {
      if (isUnderWay(fn, call.frame)) continue;
      const frame = remaining > 0 ? enter(fn, call, !called.includes(fn)) : undefined;
      if (frame) visitFunction({ node: fn.node, frame }, isAwaited);
      else isComplete = false;
    }
    if (!isComplete) footprint.untraced.push(call);
  }

  visitFunction(root, true);
  return footprint;
});

/** The rules do not look into a constructor, so a `new` that writes is not traced. */
const writesAsItIsMade = (call: Ref<CallNode>): boolean =>
  constructorsRunBy(call).some(({ node, frame }) =>
    operationsIn({ node, frame: fileFrame(frame.world, frame.file) }).some(isWrite),
  );

/** The rules look into a guard's work only where that is written in place. */
function guardsByName(call: CallNode): boolean {
  const values = argumentsOf(call);
  return isRuntimeWrapper(calleeName(call)) && values.length > 1 && !values.some((value) => isFunction(unwrap(value)));
}

/** For each of `callsIn`, whether it can. */
const placesThatMayAct = shared<readonly boolean[]>();
const summaries = remembered((): { calls?: readonly CallNode[] } => ({}));

/** The calls in a function that can matter to some caller. Worked out once, so that each caller looks only at those. */
function callsThatMayAct(fn: Ref<FunctionNode>): readonly CallNode[] {
  const alone = { node: fn.node, frame: fileFrame(fn.frame.world, fn.frame.file) };
  const summary = summaries(alone);
  if (!summary.calls) {
    const all = (summary.calls = callsIn(alone)); // The answer for a recursion that comes back here.
    const mayMatter = (node: CallNode): boolean => matters(refTo(node, alone), fn.node);
    const mattering = placesThatMayAct.get(alone) ?? placesThatMayAct.set(alone, all.map(mayMatter));
    summary.calls = all.filter((_, at) => mattering[at]);
  }
  return summary.calls;
}

function matters(call: Ref<CallNode>, fn: FunctionNode): boolean {
  if (call.node.type === "NewExpression") return writesAsItIsMade(call);
  if (worksOnData(call.node))
    return passesForeignFunction(call) || functionsPassedTo(call).some((passed) => !isCallback(passed));
  if (operationOf(call) || isUnresolved(call) || guardsByName(call.node)) return true;
  const called = functionsCalledBy(call);
  return (
    mayAct(call, isTakenForPromise(call, fn, true), called.length > 0) ||
    [...called, ...functionsPassedTo(call)].some((inner) => !isCallback(inner) && callsThatMayAct(inner).length > 0)
  );
}
