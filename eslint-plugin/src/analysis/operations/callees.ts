import { linkedCalleesOf } from "../links/linked-callees.ts";
import { isAwaited, isReturned } from "../syntax/control.ts";
import { argumentsOf, calleeName, isCall, isClass, isFunction, memberOn, receiverOf } from "../syntax/nodes.ts";
import type { CallNode, ClassNode, FunctionNode, Node } from "../syntax/nodes.ts";
import { constructorOf } from "../values/classes.ts";
import { refTo, type Ref } from "../values/frame.ts";
import { isCallStep, isUntraced, type Origin } from "../values/origin.ts";
import { calleesOf, resolve } from "../values/resolve.ts";

/** A callee that can be more functions than this is picked from a table at run time, and is none of them. */
const MAX_ALTERNATIVES = 3;

/** The user's own functions that a call can run. */
export function functionsCalledBy(call: Ref<CallNode>): Ref<FunctionNode>[] {
  const linked = functionsLinkedTo(call);
  return linked.length > 0 ? linked : functionsInSight(call);
}

/** The same, where only the whole project tells. */
export const functionsLinkedTo = (call: Ref<CallNode>): Ref<FunctionNode>[] =>
  isEveryday(call.node) ? [] : functionsAmong(linkedCalleesOf(call));

/** The same, as far as the file and its imports tell. */
export const functionsInSight = (call: Ref<CallNode>): Ref<FunctionNode>[] => functionsAmong(calleesOf(call));

/** The constructors that a `new` of the user's own class runs: the class's, and those of its bases. */
export function constructorsRunBy(call: Ref<CallNode>): Ref<FunctionNode>[] {
  const classes = new Map<Node, Ref<ClassNode>>();
  const add = (origins: readonly Origin[]): void => {
    for (const origin of origins) {
      if (origin.kind !== "expression" || origin.path.length > 0) continue;
      const { node } = origin.ref;
      if (!isClass(node) || classes.has(node)) continue;
      classes.set(node, refTo(node, origin.ref));
      if (node.superClass) add(resolve(refTo(node.superClass, origin.ref)));
    }
  };
  add(calleesOf(call));
  return [...classes.values()].flatMap((cls) => {
    const fn = constructorOf(cls.node);
    return fn ? [refTo(fn, cls)] : [];
  });
}

const RUNS_ITS_ARGUMENT = /^(map|flatMap|forEach|then|catch|finally|setTimeout|setImmediate|queueMicrotask)$/;
const RUNS_IT_AS_ITS_WORK = /^(map|flatMap|forEach|then)$/;

/** The `refund` of `orders.map(refund)`. */
export function functionsPassedTo(call: Ref<CallNode>): Ref<FunctionNode>[] {
  const [first] = argumentsOf(call.node);
  if (!first || !RUNS_ITS_ARGUMENT.test(calleeName(call.node) ?? "")) return [];
  return resolve(refTo(first, call)).flatMap((origin) => functionOf(origin) ?? []);
}

/** Whether a call runs a function that it is given by name, now and on its usual path. */
export function runsByName(call: CallNode): boolean {
  const [first] = argumentsOf(call);
  return !!first && !isFunction(first) && !!receiverOf(call) && RUNS_IT_AS_ITS_WORK.test(calleeName(call) ?? "");
}

/** Whether it can run too many functions to follow, unless a caller's argument picks one. */
export const isPickedFromTable = (call: Ref<CallNode>): boolean =>
  calleesOf(call).some(functionOf) && functionsInSight(call).length === 0;

function functionsAmong(origins: readonly Origin[]): Ref<FunctionNode>[] {
  const distinct: Ref<FunctionNode>[] = [];
  for (const origin of origins) {
    const fn = functionOf(origin);
    if (fn && !distinct.some(({ node }) => node === fn.node)) distinct.push(fn);
  }
  return distinct.length > (origins.some(isUntraced) ? 1 : MAX_ALTERNATIVES) ? [] : distinct;
}

/** The function that a value is, also when a library wraps it, as in `traceable(async () => …)`. */
export function functionOf(origin: Origin): Ref<FunctionNode> | undefined {
  if (origin.kind === "expression") {
    return origin.path.length === 0 && isFunction(origin.ref.node) ? refTo(origin.ref.node, origin.ref) : undefined;
  }
  const wrapping = origin.path.at(-1);
  const inner = isCallStep(wrapping) ? argumentsOf(wrapping.node).find(isFunction) : undefined;
  return inner && isCallStep(wrapping) ? refTo(inner, wrapping) : undefined;
}

/** Methods of strings, arrays, promises and loggers. They are most of all calls, and never an operation. */
const EVERYDAY_METHOD =
  /^(map|flatMap|forEach|filter|reduce|some|every|includes|indexOf|slice|splice|concat|join|split|sort|reverse|push|pop|shift|has|keys|values|entries|trim|replace|replaceAll|startsWith|endsWith|substring|match|test|toString|toFixed|to(Lower|Upper)Case|toISOString|getTime|stringify|then|catch|finally|log|warn|error|info|debug|describe|optional|string|number|object|json|text)$/;

/** Later links of a query or a schema. The call that starts the chain speaks for them. */
const CHAIN_LINK =
  /^(where|andWhere|orderBy|groupBy|having|limit|offset|returning|values|(inner|left|right)Join|eq|in|is|order|single|maybeSingle|lean|as|onConflict\w+|min|max|int|positive|nullable|nullish|default|array|enum|extend|refine|transform|url|email)$/;

export const mayBeWaitedFor = (call: CallNode): boolean =>
  (isAwaited(call) || isReturned(call) || memberOn(call) !== undefined) && !isEveryday(call);

export function isEveryday(call: CallNode): boolean {
  const [name = "", receiver] = [calleeName(call), receiverOf(call)];
  const [, second] = argumentsOf(call);
  // A body's `text` takes nothing, and a response's at most a text and its status.
  if (name === "text" && second && second.type !== "Literal" && second.type !== "ObjectExpression") return false;
  return (
    call.type === "NewExpression" ||
    (receiver !== undefined && (EVERYDAY_METHOD.test(name) || (isCall(receiver) && CHAIN_LINK.test(name))))
  );
}
