import { handlerRegisteredBy } from "../handlers/declared.ts";
import { definedValues, type Handler } from "../handlers/handler.ts";
import { countsAttempts } from "../handlers/retries.ts";
import { PLAIN_RETRY_HELPER, RETRIES } from "../heuristics/attempts.ts";
import { PICKS_ERRORS } from "../heuristics/failures.ts";
import { courseAfter, courseThrough, type Course } from "../model/course.ts";
import { hopsFrom } from "../model/failure-path.ts";
import { UNCLEAR_ENDINGS, truthOfFunction, type Ending } from "../model/failure-tests.ts";
import { functionOf, functionsCalledBy } from "../operations/callees.ts";
import type { KnownOperation } from "../operations/operation.ts";
import { operationsAt } from "../operations/reach.ts";
import { isRuledOut } from "../operations/ruled-out.ts";
import {
  argumentsOf,
  callOn,
  callTaking,
  calleeName,
  contains,
  declaredName,
  findAll,
  functionAround,
  isCall,
  isFunction,
  isLoop,
  memberOn,
  spellingsIn,
  spells,
  variablesIn,
  withWrappers,
} from "../syntax/nodes.ts";
import type { CallNode, FunctionNode, Node } from "../syntax/nodes.ts";
import { bindingOf, lookup, referencesTo } from "../syntax/scope.ts";
import { enter, refTo, type Ref } from "../values/frame.ts";
import { resolve, soleExpression } from "../values/resolve.ts";
import { retryInClient } from "./client-retries.ts";
import type { Retry } from "./retry.ts";

/** Through callbacks. The way back through callers ends by itself. */
const MAX_CALLBACKS = 10;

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

function afterFailedAnswer(call: Ref, ending: Ending, depth: number): Retry | undefined {
  const course = courseAfter(call, ending);
  if (course !== "throws") return retryBy(course, call, ending, depth);
  return retryOfThrow(call, ending, depth, true);
}

function retryOfThrow(call: Ref, ending: Ending, depth: number, isThrown = false): Retry | undefined {
  for (const hop of depth > MAX_CALLBACKS ? [] : hopsFrom(call, isThrown)) {
    if (hop.is === "caught") {
      const course = courseThrough(hop.code, hop.at, ending);
      if (course === "fails" && isCall(hop.by.node)) return afterFailedAnswer(hop.by, ending, depth);
      if (course !== "throws") return retryBy(course, hop.at, ending, depth);
    } else if (hop.is === "left") {
      for (const mention of [hop.fn.node, ...mentionsOf(hop.fn)]) {
        const [place, around] = [refTo(mention, hop.fn), functionAround(mention)];
        const retry = around && isRuledOut(place, around) ? undefined : retryOfCallback(place, ending, depth + 1);
        if (retry) return retry;
      }
      if (isJudgedByItsRunner(hop.fn)) return undefined;
    }
  }
  return undefined;
}

/** A framework, a helper in sight or a retry with options of its own has decided what its callback's failure means. */
function isJudgedByItsRunner(callback: Ref<FunctionNode>): boolean {
  const node = callback.frame.call?.fn === callback.node ? undefined : callTaking(callback.node);
  if (!node) return false;
  const call = refTo(node, callback);
  return !!handlerRegisteredBy(call) || functionsCalledBy(call).length > 0 || RETRIES.test(calleeName(node) ?? "");
}

function retryBy(course: Exclude<Course, "throws">, call: Ref, ending: Ending, depth: number): Retry | undefined {
  if (course === "ends") return undefined;
  if (course === "fails") {
    const site = call.frame.call?.fn === functionAround(call.node) ? call.frame.call?.site : undefined;
    return site && afterFailedAnswer(site, ending, depth);
  }
  const isRetry = !isLoop(course) || (endsOnSuccess(course, call) && !hasOneTurn(refTo(course, call)));
  return isRetry ? { by: refTo(course, call), around: call, after: ending } : undefined;
}

/** `for (let attempt = 0; attempt <= retries; …)`, for a caller that passes 0. */
function hasOneTurn(loop: Ref): boolean {
  const { init, test } = loop.node.type === "ForStatement" ? loop.node : {};
  const first = init?.type === "VariableDeclaration" ? init.declarations[0]?.init : undefined;
  if (!first || test?.type !== "BinaryExpression" || !/^<=?$/.test(test.operator)) return false;
  const [from, to] = [numberGiven(refTo(first, loop)), numberGiven(refTo(test.right, loop))];
  return from !== undefined && to !== undefined && to - from + Number(test.operator === "<=") <= 1;
}

function numberGiven(value: Ref): number | undefined {
  const node = soleExpression(value)?.node;
  return node?.type === "Literal" && typeof node.value === "number" ? node.value : undefined;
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
  const isOverDelays = (list: Node): boolean => {
    const node = soleExpression(refTo(list, call))?.node;
    return (
      node?.type === "ArrayExpression" &&
      node.elements.length > 0 &&
      spellingsIn(node).every((text) => Number(text) >= 0)
    );
  };
  if (
    isOverItems &&
    // Another model is given the same turn.
    !(isCall(call.node) && operationsAt(refTo(call.node, call)).some(({ does }) => does === "model")) &&
    !ignoresItem(loop.left) &&
    ![loop.left, loop.right].some(countsAttempts) &&
    !isOverDelays(loop.right)
  )
    return false;
  let course = courseAfter(call, 200);
  // A loop inside it comes to an end too.
  while (typeof course === "object" && course !== loop && isLoop(course) && contains(loop, course))
    course = courseAfter(call, 200, course);
  return course !== loop;
}

/** What the function that is given `callback` does when that throws. */
function retryOfCallback(callback: Ref, ending: Ending, depth: number): Retry | undefined {
  const node = callTaking(callback.node);
  if (!node || depth > MAX_CALLBACKS) return undefined;
  const outerCall = refTo(node, callback);
  const handler = handlerRegisteredBy(outerCall);
  if (handler) {
    if (handler.spec.kind !== "retry") return undefined;
    return letsThrough(handler, ending) ? { by: outerCall, around: callback, after: ending, handler } : undefined;
  }
  // LangChain's way to retry a runnable.
  const member = memberOn(node);
  const wrapping = member && callOn(member);
  if (wrapping && calleeName(wrapping) === "withRetry" && !argumentsOf(wrapping).some(decidesItself))
    return { by: refTo(wrapping, outerCall), around: callback, after: ending };
  const [helper] = functionsCalledBy(outerCall);
  if (helper) {
    const retry = retryInHelper(
      helper,
      outerCall,
      argumentsOf(node).indexOf(withWrappers(callback.node)),
      ending,
      depth,
    );
    return retry && retry.by.frame.depth > outerCall.frame.depth
      ? { by: outerCall, around: callback, after: ending }
      : retry;
  }
  const name = calleeName(node) ?? "";
  const options = argumentsOf(node).filter((other) => other !== callback.node);
  const isPlain = (option: Node): boolean => {
    const value = soleExpression(refTo(option, outerCall));
    return value !== undefined && !decidesItself(value.node);
  };
  return PLAIN_RETRY_HELPER.test(name) && options.every(isPlain)
    ? { by: outerCall, around: callback, after: ending }
    : undefined;
}

/** Options with a function in them, or with parts that cannot be seen, may pick the errors to retry. */
const decidesItself = (options: Node): boolean =>
  spells(options, PICKS_ERRORS) ||
  findAll(options, (node): node is Node => isFunction(node) || node.type === "SpreadElement").length > 0;

function retryInHelper(
  helper: Ref<FunctionNode>,
  site: Ref<CallNode>,
  index: number,
  ending: Ending,
  depth: number,
): Retry | undefined {
  const [frame, parameter] = [enter(helper, site), helper.node.params[index]];
  const binding = frame && parameter?.type === "Identifier" ? bindingOf(frame.file, parameter) : undefined;
  if (!frame || !binding) return undefined;
  for (const node of referencesTo(frame.file, binding)) {
    const call = callOn(node);
    const retry = call
      ? retryOfThrow({ node: call, frame }, ending, depth + 1)
      : retryOfCallback({ node, frame }, ending, depth + 1);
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
