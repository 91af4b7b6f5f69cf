import { attached } from "../attached.ts";
import { isCallback, ownerOf } from "../handlers/callbacks.ts";
import { handlersIn } from "../handlers/find.ts";
import { standsAlone, type Handler } from "../handlers/handler.ts";
import { RUNS_ON_EVENTS } from "../heuristics/races.ts";
import { callSitesOf } from "../links/call-sites.ts";
import { usesOfFunction } from "../links/function-uses.ts";
import { isGivenToLock, isUnderLock } from "../model/locks.ts";
import { canReach, conditionsOn } from "../syntax/control.ts";
import { testsIn } from "../syntax/named-values.ts";
import {
  awaitsIn,
  bodyAround,
  callTaking,
  calleeName,
  closest,
  contains,
  declaredName,
  functionAround,
  isLoop,
  type Body,
  type FunctionNode,
  type Node,
} from "../syntax/nodes.ts";
import { mentionsIn } from "../syntax/scope.ts";
import { fileFrame, refTo, routeTo, type Ref } from "../values/frame.ts";
import { keptChangesIn, mentionsOf } from "./kept-values.ts";

const MAX_CALLERS_UP = 2;
const MAX_CALLERS = 8;

/** The tool, job or route that runs a function, directly or through a few others. */
export function handlerRunning(fn: Ref<FunctionNode>): Handler | undefined {
  const handlers = withCallers(fn).flatMap(({ node, frame }) =>
    handlersIn(frame).filter((one) => one.fn.node === node),
  );
  return handlers.find(standsAlone);
}

/** Whether a timer or an event starts the function, whether or not its last run has ended. */
export const runsOnEvents = (fn: Ref<FunctionNode>): boolean => isGivenTo(RUNS_ON_EVENTS, fn);

/** Whether a `map` starts it for all of a list at once. */
export const runsSideBySide = (fn: Ref<FunctionNode>): boolean => isGivenTo(/^map$/, fn);

const isGivenTo = (runner: RegExp, fn: Ref<FunctionNode>): boolean =>
  withCallers(fn).some(({ node, frame }) => {
    const mentions = mentionsIn(frame.file, declaredName(node) ?? "", frame.file.ast);
    return [node, ...mentions].map(callTaking).some((call) => call && runner.test(calleeName(call) ?? ""));
  });

/** The function, those that it is a callback in, and those that call these. */
function withCallers(fn: Ref<FunctionNode>, depth = 0): Ref<FunctionNode>[] {
  const inlineIn = isCallback(fn) ? functionAround(fn.node) : undefined;
  if (inlineIn) return [fn, ...withCallers(refTo(inlineIn, fn), depth)];
  const sites = depth < MAX_CALLERS_UP ? callSitesOf(fn).slice(0, MAX_CALLERS) : [];
  const callers = sites.flatMap((site) => {
    const node = functionAround(site.node);
    return node ? withCallers({ node, frame: fileFrame(site.frame.world, site.frame.file) }, depth + 1) : [];
  });
  return [fn, ...callers];
}

const MAX_LOCKED_CALLERS_UP = 3;

/** Whether the code, or `some` or `every` call that leads to it, holds a lock or has set a busy flag. */
export function takesTurns(code: Ref, callers: "some" | "every", depth = 0): boolean {
  if (isUnderLock(code, code.node) || routeTo(code).some(isBehindBusyFlag)) return true;
  const start = routeTo(code)[0] ?? code;
  const fn = ownerOf(start);
  if (!fn || depth >= MAX_LOCKED_CALLERS_UP) return false;
  const sites = callSitesOf(fn).slice(0, MAX_CALLERS);
  const isQueued = usesOfFunction(fn).some((use) => callTaking(use.node) && isGivenToLock(use));
  if (isQueued && (callers === "some" || sites.length === 0)) return true;
  return sites.length > 0 && sites[callers]((site) => takesTurns(site, callers, depth + 1));
}

/** `if (saving) return; saving = true;`, with no `await` between the two. */
function isBehindBusyFlag(code: Ref): boolean {
  const body = bodyAround(code.node);
  const tests = conditionsOn(code.node, body).flatMap(({ test }) => testsIn(test));
  return keptChangesIn(code.frame).some(
    (change) =>
      change.does === "sets" &&
      bodyAround(change.node) === body &&
      canReach(change.node, code.node) &&
      tests.some(
        (test) =>
          mentionsOf(change.state, test).length > 0 &&
          canReach(test, change.node) &&
          waitsBetween(test, change.node).length === 0,
      ),
  );
}

/** The `await`s that lie between two places in one function. One in a loop that tests again does not count. */
export function waitsBetween(first: Node, second: Node): Node[] {
  const body = bodyAround(second);
  return ownWaitsIn(body).filter((wait) => {
    const loop = closest(wait, isLoop, body);
    const testsAgain = loop && contains(loop, first) && !contains(loop, second);
    return !testsAgain && !contains(wait, first) && canReach(first, wait) && canReach(wait, second);
  });
}

export const ownWaitsIn = attached((body: Body): Node[] => awaitsIn(body).filter((wait) => bodyAround(wait) === body));
