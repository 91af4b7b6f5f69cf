import type { TSESTree } from "@typescript-eslint/utils";
import { DEADLINE_PACKAGE } from "../../catalog/outcome-words.ts";
import { TIMER_NAME } from "../../analysis/heuristics/outcomes.ts";
import { functionsCalledBy } from "../../analysis/operations/callees.ts";
import { codeOf } from "../../analysis/syntax/comments.ts";
import { isAwaited, isReturned } from "../../analysis/syntax/control.ts";
import {
  accessPath,
  argumentsOf,
  callOn,
  callTaking,
  calleeName,
  calleeOf,
  closest,
  contains,
  continuesPromise,
  findAll,
  functionAround,
  isCall,
  isFunction,
  memberOn,
  receiverOf,
  stringOf,
  unwrap,
  withWrappers,
} from "../../analysis/syntax/nodes.ts";
import type { CallNode, FunctionNode, Node } from "../../analysis/syntax/nodes.ts";
import { bindingOf, originalNames, referencesTo, variableHolding } from "../../analysis/syntax/scope.ts";
import { enter, refTo, sourceOf, type Ref } from "../../analysis/values/frame.ts";
import { callsIn, isCallStep } from "../../analysis/values/origin.ts";
import { calleesOf, resolve, select } from "../../analysis/values/resolve.ts";

/** A wait for a promise that ends after some time, whether or not the promise has settled. */
export interface Deadline {
  /** The race, or the call of the helper that holds it, beside the promise. */
  readonly call: Ref<CallNode>;
  /** The call that starts the timer. */
  readonly timer: Ref;
  readonly milliseconds: Ref | undefined;
  /** Whether it ends the wait with an error. Otherwise it gives a stand-in value. */
  readonly rejects: boolean;
}

const MAX_HELPERS = 2;

/** The deadline that a promise, or a function that makes one, is put under. */
export function deadlineOn(work: Ref, depth = 0): Deadline | undefined {
  const { node, frame } = work;
  const outer = withWrappers(node);
  const fn = functionAround(node);
  const isThunk = fn && fn !== frame.call?.fn && (isAwaited(node) || isReturned(node));
  if (isThunk) return settledByTimer(work) ?? deadlineOn(refTo(callOn(fn) ?? mapOver(fn) ?? fn, work), depth);
  if (isAwaited(node)) return settledByTimer(work);

  const member = memberOn(node);
  const next = callOn(member ?? node);
  if (next && (!member || continuesPromise(calleeName(next))))
    return settledByTimer(work) ?? deadlineOn(refTo(next, work), depth);

  const holder = variableHolding(frame.file, node);
  if (holder?.kind === "const") {
    const [use, ...others] = referencesTo(frame.file, holder).filter((reference) => !isMuted(reference));
    // Other code that holds the promise may wait for its end.
    return use && others.length === 0 ? deadlineOn(refTo(use, work), depth) : undefined;
  }

  const list = outer.parent?.type === "ArrayExpression" ? outer.parent : undefined;
  const outerCall = callTaking(list ?? node);
  if (!outerCall) return undefined;
  const call = refTo(outerCall, work);
  const name = accessPath(calleeOf(outerCall))?.names.join(".");
  if (name === "Promise.all") return deadlineOn(call, depth);
  if (list) {
    const rivals = name === "Promise.race" ? list.elements.flatMap((one) => (one && one !== outer ? one : [])) : [];
    const [timer] = rivals.flatMap((rival) => timerIn(refTo(rival, work)) ?? []);
    return timer && { ...timer, call };
  }
  return deadlineOfPackage(call) ?? (depth < MAX_HELPERS ? deadlineOfHelper(call, outer, depth) : undefined);
}

function mapOver(callback: Node): Node | undefined {
  const outerCall = callTaking(callback);
  return outerCall && calleeName(outerCall) === "map" ? outerCall : undefined;
}

/** `work.catch(() => {})`, which only keeps a late rejection from ending the process. */
function isMuted(reference: Node): boolean {
  const member = memberOn(reference);
  const call = member && callOn(member);
  return !!call && calleeName(call) === "catch" && call.parent.type === "ExpressionStatement";
}

function deadlineOfPackage(call: Ref<CallNode>): Deadline | undefined {
  if (!calleesOf(call).some((origin) => origin.kind === "package" && DEADLINE_PACKAGE.test(origin.name)))
    return undefined;
  const limit = argumentsOf(call.node)[1];
  const [option] = limit ? select(refTo(limit, call), ["milliseconds"]) : [];
  const rejects = !limit || !/\bfallback\b|message: false/.test(sourceOf(refTo(limit, call)));
  return { call, timer: call, milliseconds: option ?? (limit && refTo(limit, call)), rejects };
}

function deadlineOfHelper(call: Ref<CallNode>, argument: Node, depth: number): Deadline | undefined {
  for (const fn of functionsCalledBy(call)) {
    const parameter = fn.node.params[argumentsOf(call.node).indexOf(argument)];
    const frame = enter(fn, call);
    const binding = frame && parameter?.type === "Identifier" ? bindingOf(frame.file, parameter) : undefined;
    if (!frame || !binding) continue;
    const [inner] = referencesTo(frame.file, binding).flatMap((node) => deadlineOn({ node, frame }, depth + 1) ?? []);
    if (inner) return { ...inner, call };
  }
  return undefined;
}

type Timer = Omit<Deadline, "call">;

const isNewPromise = (node: Node): node is TSESTree.NewExpression =>
  node.type === "NewExpression" && calleeName(node) === "Promise";

/** `new Promise((resolve, reject) => { setTimeout(reject, ms); work.then(resolve, reject); })` */
function settledByTimer(work: Ref): Deadline | undefined {
  const promise = closest(work.node, isNewPromise, work.frame.call?.fn);
  const timer = promise && timerOfExecutor(refTo(promise, work));
  return timer?.rejects && promise && !contains(timer.timer.node, work.node)
    ? { ...timer, call: refTo(promise, work) }
    : undefined;
}

function timerOfExecutor(promise: Ref<CallNode>): Timer | undefined {
  const [executor] = argumentsOf(promise.node);
  if (!isFunction(executor)) return undefined;
  const timer = findAll(executor, isCall).find((call) => calleeName(call) === "setTimeout");
  if (!timer) return timerOfSignal(refTo(executor, promise));
  const [action, delay] = argumentsOf(timer);
  const reject = executor.params[1];
  const mentions = (name: string): boolean =>
    !!action && findAll(action, (node): node is Node => node.type === "Identifier" && node.name === name).length > 0;
  return {
    timer: refTo(timer, promise),
    milliseconds: delay && refTo(delay, promise),
    rejects: reject?.type === "Identifier" && mentions(reject.name),
  };
}

/** `(_, reject) => signal.addEventListener("abort", reject)`, where a timer aborts that signal. */
function timerOfSignal(executor: Ref<FunctionNode>): Timer | undefined {
  const listening = findAll(executor.node, isCall).find((call) => stringOf(argumentsOf(call)[0]) === "abort");
  const signal = listening && receiverOf(listening);
  return signal && isTimedSignal(refTo(signal, executor))
    ? { timer: refTo(listening, executor), milliseconds: undefined, rejects: executor.node.params.length > 1 }
    : undefined;
}

export const isTimedSignal = (signal: Ref): boolean =>
  resolve(signal).some(
    (origin) =>
      origin.kind === "global" &&
      (origin.name === "AbortSignal"
        ? origin.path[0] === "timeout"
        : origin.name === "AbortController" && /setTimeout\([^;]*abort/.test(codeOf(signal.frame.file))),
  );

/** `const { promise, reject } = Promise.withResolvers(); setTimeout(reject, ms);` */
function timerOfResolvers(maker: Ref): Timer | undefined {
  const timer = findAll(functionAround(maker.node) ?? maker.node, isCall).find(
    (call) => calleeName(call) === "setTimeout" && /\breject\b/.test(sourceOf(refTo(call, maker))),
  );
  const delay = timer && argumentsOf(timer)[1];
  return timer && { timer: refTo(timer, maker), milliseconds: delay && refTo(delay, maker), rejects: true };
}

/** The timer behind a rival in a race. */
function timerIn(rival: Ref): Timer | undefined {
  const isTimer = ({ node }: Ref): boolean => {
    const call = unwrap(node);
    return isCall(call) && (isNewPromise(call) || calleeName(call) === "then");
  };
  for (const origin of resolve(rival, [], { until: isTimer })) {
    const [maker] = origin.path[0] === "withResolvers" ? callsIn(origin.path) : [];
    if (maker) return timerOfResolvers(maker);
    const last = origin.path.at(-1);
    const call =
      origin.kind === "expression" ? refTo(unwrap(origin.ref.node), origin.ref) : isCallStep(last) ? last : undefined;
    const node = call?.node;
    if (!call || !isCall(node)) continue;
    if (isNewPromise(node)) return timerOfExecutor(refTo(node, call));
    const receiver = calleeName(node) === "then" ? receiverOf(node) : undefined;
    const inner = receiver && timerIn(refTo(receiver, call));
    if (inner) return { ...inner, rejects: /\b(throw|reject)\b/.test(sourceOf(call)) };
    const [delay] = argumentsOf(node);
    if (delay && TIMER_NAME.test(originalNames(call.frame.file, calleeOf(node)).at(-1) ?? ""))
      return { timer: call, milliseconds: refTo(delay, call), rejects: false };
  }
  return undefined;
}
