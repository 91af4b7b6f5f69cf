import { RETRIES } from "../../catalog/conventions.ts";
import { PLAIN_RETRY_HELPER } from "../../catalog/repeats.ts";
import { handlerRegisteredBy } from "../handlers/declared.ts";
import { definedValues, type Handler } from "../handlers/handler.ts";
import { countsAttempts } from "../handlers/retries.ts";
import { functionOf, functionsCalledBy } from "../operations/callees.ts";
import type { KnownOperation } from "../operations/operation.ts";
import { isReturned } from "../syntax/control.ts";
import {
  argumentsOf,
  callOn,
  callTaking,
  calleeName,
  closest,
  contains,
  declaredName,
  functionAround,
  isFunction,
  isLoop,
  memberName,
  memberOn,
  variablesIn,
  withWrappers,
} from "../syntax/nodes.ts";
import type { CallNode, FunctionNode, Node } from "../syntax/nodes.ts";
import { bindingOf, lookup, referencesTo } from "../syntax/scope.ts";
import { enter, refTo, sourceOf, type Ref } from "../values/frame.ts";
import { resolve, soleExpression } from "../values/resolve.ts";
import { retryInClient } from "./client-retries.ts";
import { FailureFlow, type Course } from "./failure-flow.ts";
import { UNCLEAR_ENDINGS, truthOfFunction, type Ending } from "./failure-tests.ts";
import type { Retry } from "./retry.ts";

/** Through callbacks. The way back through callers ends by itself. */
const MAX_HOPS = 10;

export const retryOf = (operation: KnownOperation): Retry | undefined =>
  retryOfFailed(operation.end) ?? retryOfAnswer(operation) ?? retryInClient(operation);

/** The retry that a call meets when it throws. */
export function retryOfFailed(call: Ref): Retry | undefined {
  for (const ending of UNCLEAR_ENDINGS) {
    const retry = retryOfThrow(call, ending, 0);
    if (retry) return retry;
  }
  return undefined;
}

/** Where the client hands a server error back, and the code goes round again on seeing it. */
export function retryOfAnswer({ end, known }: KnownOperation): Retry | undefined {
  if (known.sdk.failure !== "status") return undefined;
  return afterFailedAnswer(end, 500, 0);
}

const afterFailedAnswer = (call: Ref, ending: Ending, hops: number): Retry | undefined =>
  onward(call, new FailureFlow(call, ending).after(call.node), ending, hops);

function retryOfThrow(call: Ref, ending: Ending, hops: number): Retry | undefined {
  const member = memberOn(call.node);
  const next = member && callOn(member);
  const link = next && member.object === call.node ? memberName(member) : undefined;
  if (next && link === "catch") {
    const [callback] = argumentsOf(next);
    const course = isFunction(callback) && new FailureFlow(refTo(callback.body, call), ending).run(callback.body);
    if (typeof course === "object") return { by: refTo(course, call), around: call, after: ending };
    if (course === "fails") return afterFailedAnswer(refTo(next, call), ending, hops);
    return course === "throws" ? retryOfThrow(refTo(next, call), ending, hops) : undefined;
  }
  if (next && link) return retryOfThrow(refTo(next, call), ending, hops);
  // A promise that is handed back unawaited passes by the `catch`.
  if (closest(call.node, ({ type }) => type === "AwaitExpression", functionAround(call.node)))
    return onward(call, new FailureFlow(call, ending).thrownAt(call.node), ending, hops);
  return isReturned(call.node) ? onward(call, "throws", ending, hops) : undefined;
}

function onward(call: Ref, course: Course, ending: Ending, hops: number): Retry | undefined {
  if (course === "ends" || hops > MAX_HOPS) return undefined;
  if (course === "fails") {
    const site = call.frame.call?.fn === functionAround(call.node) ? call.frame.call?.site : undefined;
    return site && afterFailedAnswer(site, ending, hops);
  }
  if (course !== "throws")
    return !isLoop(course) || endsOnSuccess(course, call)
      ? { by: refTo(course, call), around: call, after: ending }
      : undefined;
  const fn = functionAround(call.node);
  if (!fn) return undefined;
  if (call.frame.call?.fn === fn && !callTaking(fn)) return retryOfThrow(call.frame.call.site, ending, hops);
  for (const mention of [fn, ...mentionsOf(refTo(fn, call))]) {
    const retry = retryOfCallback(refTo(mention, call), ending, hops + 1);
    if (retry) return retry;
  }
  return call.frame.call?.fn === fn ? retryOfThrow(call.frame.call.site, ending, hops) : undefined;
}

/** The places where a function is named. */
export function mentionsOf({ node, frame: { file } }: Ref<FunctionNode>): Node[] {
  const binding = lookup(file, declaredName(node) ?? "", node.parent);
  return binding && (binding.declaration === node || binding.declaration === node.parent)
    ? referencesTo(file, binding)
    : [];
}

/** Tells a loop of attempts from one over pieces of work, which goes on after a success too. */
function endsOnSuccess(loop: Node, call: Ref): boolean {
  const isOverItems = loop.type === "ForOfStatement" || loop.type === "ForInStatement";
  if (!isOverItems && "test" in loop && loop.test && countsAttempts(loop.test)) return true;
  const ignoresItem = (item: Node): boolean => variablesIn(item).every(({ name }) => name.startsWith("_"));
  const isOverDelays = (list: Node): boolean =>
    /^\[[\d\s,_*e]+\]/.test(sourceOf(soleExpression(refTo(list, call)) ?? call));
  if (
    isOverItems &&
    !ignoresItem(loop.left) &&
    ![loop.left, loop.right].some(countsAttempts) &&
    !isOverDelays(loop.right)
  )
    return false;
  const flow = new FailureFlow(call, 200);
  let course = flow.after(call.node);
  // A loop inside it comes to an end too.
  while (typeof course === "object" && course !== loop && isLoop(course) && contains(loop, course))
    course = flow.after(course);
  return course !== loop;
}

/** What the function that is given `callback` does when that throws. */
function retryOfCallback(callback: Ref, ending: Ending, hops: number): Retry | undefined {
  const node = callTaking(callback.node);
  if (!node || hops > MAX_HOPS) return undefined;
  const outerCall = refTo(node, callback);
  const handler = handlerRegisteredBy(outerCall);
  if (handler) {
    if (handler.spec.kind !== "retry") return undefined;
    return letsThrough(handler, ending) ? { by: outerCall, around: callback, after: ending, handler } : undefined;
  }
  // LangChain's way to retry a runnable.
  const member = memberOn(node);
  const wrapping = member && callOn(member);
  if (
    wrapping &&
    calleeName(wrapping) === "withRetry" &&
    !sourceOf(refTo(wrapping, outerCall)).includes("onFailedAttempt")
  )
    return { by: refTo(wrapping, outerCall), around: callback, after: ending };
  const [helper] = functionsCalledBy(outerCall);
  if (helper) {
    const retry = retryInHelper(
      helper,
      outerCall,
      argumentsOf(node).indexOf(withWrappers(callback.node)),
      ending,
      hops,
    );
    return retry && retry.by.frame.depth > outerCall.frame.depth
      ? { by: outerCall, around: callback, after: ending }
      : retry;
  }
  const name = calleeName(node) ?? "";
  if (!RETRIES.test(name)) return isFunction(callback.node) ? retryOfThrow(outerCall, ending, hops) : undefined;
  const options = argumentsOf(node).filter((other) => other !== callback.node);
  const isPlain = (option: Node): boolean => {
    const value = soleExpression(refTo(option, outerCall));
    return value !== undefined && !/=>|function|should|retry(If|On|able)|\.\.\./i.test(sourceOf(value));
  };
  return PLAIN_RETRY_HELPER.test(name) && options.every(isPlain)
    ? { by: outerCall, around: callback, after: ending }
    : undefined;
}

function retryInHelper(
  helper: Ref<FunctionNode>,
  site: Ref<CallNode>,
  index: number,
  ending: Ending,
  hops: number,
): Retry | undefined {
  const [frame, parameter] = [enter(helper, site), helper.node.params[index]];
  const binding = frame && parameter?.type === "Identifier" ? bindingOf(frame.file, parameter) : undefined;
  if (!frame || !binding) return undefined;
  for (const node of referencesTo(frame.file, binding)) {
    const call = callOn(node);
    const retry = call
      ? retryOfThrow({ node: call, frame }, ending, hops + 1)
      : retryOfCallback({ node, frame }, ending, hops + 1);
    if (retry) return retry;
  }
  return undefined;
}

/** Whether the handler's own definition turns its retries off. */
export function runsOnce(handler: Handler): boolean {
  const [path = "", once] = handler.spec.runsOnceWith ?? [];
  return (path ? definedValues(handler, ...path.split(".")) : []).some((value) => {
    const node = soleExpression(value)?.node;
    return node?.type === "Literal" && node.value === once;
  });
}

function letsThrough(handler: Handler, ending: Ending): boolean {
  const filters = (handler.spec.retryFilter ?? []).flatMap((name) =>
    handler.definitions.flatMap((options) => resolve(options, [name]).map((origin) => ({ name, origin }))),
  );
  return (
    !runsOnce(handler) &&
    filters.every(({ name, origin }) => {
      const fn = functionOf(origin);
      if (!fn) return origin.kind === "absent";
      // A listener stops the retries by throwing.
      const truth = truthOfFunction(fn, ending, 0, name.startsWith("on"));
      return truth === true || truth === "either";
    })
  );
}
