import type { TSESTree } from "@typescript-eslint/utils";
import { isRuntimeWrapper } from "../../catalog/index.ts";
import { KEEPS_PROMISE } from "../heuristics/failures.ts";
import { catchesFor, isAwaited, isDiscarded, isReturned, leaves } from "../syntax/control.ts";
import { callGiven } from "../syntax/given.ts";
import {
  argumentsOf,
  callOn,
  callTaking,
  calleeName,
  closest,
  contains,
  findAll,
  functionAround,
  isCall,
  isFunction,
  memberName,
  memberOn,
  receiverOf,
  withWrappers,
} from "../syntax/nodes.ts";
import type { CallNode, FunctionNode, Node } from "../syntax/nodes.ts";
import { bindingOf, referencesTo, variableHolding } from "../syntax/scope.ts";
import { refTo, type Frame, type Ref } from "../values/frame.ts";
import { onlyLogs } from "./logging.ts";

// Where the failure of a call goes: along its promise, into `catch` clauses, and out through callbacks and callers.

interface Stop {
  /** The expression that fails here. */
  readonly at: Ref;
  /** The call, in the same function, by which the failure came into it. */
  readonly site: Ref;
}

export interface Caught extends Stop {
  readonly is: "caught";
  /** A clause, or a call of `catch`. */
  readonly by: Ref<TSESTree.CatchClause | CallNode>;
  /** The clause's block, or the callback, which may be only a name. */
  readonly code: Node;
}

export interface Dropped extends Stop {
  readonly is: "dropped";
  readonly at: Ref<CallNode>;
  /** `floating`: nobody waits. `each`: nobody waits for the callbacks of a loop. `settled`: nobody reads what
   * `allSettled` gives. `shelved`: it is put in a list that nobody waits for. */
  readonly how: "floating" | "each" | "settled" | "shelved";
}

export interface Left extends Stop {
  readonly is: "left";
  readonly fn: Ref<FunctionNode>;
}

export type Hop = Caught | Dropped | Left;

export interface FailurePath {
  /** `swallowed`: by a `catch` that only logs. `answered`: by one that does more. `unknown`: it cannot be followed. */
  readonly ends: "propagates" | "swallowed" | "answered" | "dropped" | "unknown";
  /** The `catch` that it ends in. */
  readonly caught: Caught | undefined;
  /** All that lies on its way, as if each `catch` threw it again. */
  readonly hops: readonly Hop[];
}

/** What becomes of a call's failure inside `within`. `isThrown` is for a call that gives no promise. */
export function failurePathOf(call: Ref, within: Node, isThrown = false): FailurePath {
  const hops: Hop[] = [];
  for (const hop of hopsFrom(call, isThrown)) {
    hops.push(hop);
    if (hop.is === "left" && hop.fn.node === within) break;
  }
  const caught = hops.find((hop): hop is Caught => hop.is === "caught" && !rethrows(hop));
  const last = hops.at(-1);
  const isOut = last?.is === "left" && last.fn.node === within;
  if (caught) return { ends: onlyLogs(caught.code) ? "swallowed" : "answered", caught, hops };
  return { ends: last?.is === "dropped" ? "dropped" : isOut ? "propagates" : "unknown", caught, hops };
}

function rethrows({ code }: Caught): boolean {
  const block = isFunction(code) ? code.body : code;
  return leaves(block) && findAll(block, (node) => node.type === "ReturnStatement").length === 0;
}

/** A failure on its way: thrown at `node`, or held by the promise that `node` gives. */
interface Failure {
  readonly node: Node;
  readonly isThrown: boolean;
  /** `node` is a loop over callbacks that fail. */
  readonly isOfEach?: boolean;
}

const MAX_STEPS = 200;

export function* hopsFrom(call: Ref, isThrown = false): Generator<Hop> {
  let site = call;
  let failure: Failure | undefined = { node: call.node, isThrown };
  for (let steps = 0; failure && steps < MAX_STEPS; steps++) {
    const at: Ref = refTo(failure.node, site);
    const fn = functionAround(at.node);
    if (failure.isThrown) {
      for (const clause of catchesFor(at.node, fn ?? at.frame.file.ast))
        yield { is: "caught", at, site, by: refTo(clause, at), code: clause.body };
    } else if (failure.isOfEach || !isReturned(choiceOf(at.node)) || isAwaited(choiceOf(at.node))) {
      const next = stepOfPromise(at, site, failure.isOfEach === true);
      if (next.hop) yield next.hop;
      failure = next.failure;
      continue;
    }
    if (!fn) return;
    yield { is: "left", at, site, fn: refTo(fn, at) };
    const isStillThrown: boolean = failure.isThrown && !fn.async;
    const entry: Frame["call"] = at.frame.call?.fn === fn ? at.frame.call : undefined;
    if (entry) site = entry.site;
    const node: Node | undefined = entry ? site.node : runnerOf(refTo(fn, at));
    const isGiven = entry ? entry.isPassed : node === callTaking(fn);
    const isOfEach = isCall(node) && isGiven && LOOPS.test(calleeName(node) ?? "");
    failure = node && { node, isThrown: isStillThrown, isOfEach };
  }
}

const LOOPS = /^(forEach|map)$/;

/** The call that fails when a callback does. What an unknown function does with its promise is not known. */
function runnerOf({ node: callback, frame }: Ref<FunctionNode>): CallNode | undefined {
  const call = callGiven(frame.file, callback);
  const name = (call && calleeName(call)) ?? "";
  const waits = call && (isAwaited(call) || isReturned(call) || KEEPS_PROMISE.test(name) || isRuntimeWrapper(name));
  return waits ? call : callOn(callback);
}

/** The `a && promise` or `a ? promise : b` that may have this value. */
function choiceOf(node: Node): Node {
  const { parent } = node;
  const isBranch =
    (parent?.type === "LogicalExpression" && parent.right === node) ||
    (parent?.type === "ConditionalExpression" && parent.test !== node);
  return isBranch ? choiceOf(parent) : node;
}

function stepOfPromise(at: Ref, site: Ref, isOfEach: boolean): { hop?: Hop; failure?: Failure | undefined } {
  const [{ node }, { file }, value] = [at, at.frame, choiceOf(at.node)];
  const onTo = (next: Node | undefined): { failure: Failure | undefined } => ({
    failure: next && { node: next, isThrown: false },
  });
  const drop = (how: Dropped["how"], call = node): { hop?: Hop; failure?: Failure | undefined } => {
    const promise = promiseSettledIn(at);
    return promise || !isCall(call) ? onTo(promise) : { hop: { is: "dropped", how, at: refTo(call, at), site } };
  };
  // To await an array, or nothing, waits for no callback.
  const isUnawaitedLoop = isOfEach && isCall(node) && (calleeName(node) === "forEach" || isDiscarded(node));
  if (isUnawaitedLoop) return isReturned(node) && !isAwaited(node) ? {} : drop("each");
  if (isAwaited(value)) return { failure: { node, isThrown: true } };

  const member = memberOn(value);
  const link = member && callOn(member);
  if (link) {
    const [name, [first, second]] = [calleeName(link), argumentsOf(link)];
    const code = name === "catch" ? first : name === "then" ? second : undefined;
    return { ...onTo(link), ...(code && { hop: { is: "caught", at, site, by: refTo(link, at), code } }) };
  }

  const { parent } = withWrappers(value);
  const outerCall = callTaking(parent?.type === "ArrayExpression" ? parent : value);
  if (outerCall && calleeName(outerCall) === "allSettled")
    return isDiscarded(outerCall) ? drop("settled", outerCall) : {};
  if (outerCall && /^(all|race|any|resolve)$/.test(calleeName(outerCall) ?? "")) return onTo(outerCall);
  if (outerCall) return isShelved(refTo(outerCall, at)) ? drop("shelved") : {};

  const holder = variableHolding(file, value);
  const uses = holder?.kind === "const" ? referencesTo(file, holder) : undefined;
  if (isDiscarded(value) || uses?.length === 0) return drop(isOfEach ? "each" : "floating");
  return onTo(uses?.length === 1 && functionAround(uses[0] ?? node) === functionAround(node) ? uses[0] : undefined);
}

/** `pending.push(write())`, where nothing ever takes the promises out of that local list. */
function isShelved({ node: call, frame: { file } }: Ref<CallNode>): boolean {
  const list = calleeName(call) === "push" ? receiverOf(call) : undefined;
  const binding = list?.type === "Identifier" ? bindingOf(file, list) : undefined;
  const declaration = binding?.declaration;
  const isOwnList = declaration?.type === "VariableDeclarator" && declaration.init?.type === "ArrayExpression";
  if (!binding || !isOwnList || !functionAround(declaration)) return false;
  return referencesTo(file, binding).every((reference) => {
    const member = memberOn(reference);
    return member !== undefined && /^(push|length)$/.test(memberName(member) ?? "");
  });
}

/** The `new Promise` whose `resolve` this code calls, and which then stands for its work. */
export function promiseSettledIn({ node, frame: { file } }: Ref): Node | undefined {
  const isExecutor = (outer: Node): boolean =>
    isFunction(outer) && isCall(outer.parent) && calleeName(outer.parent) === "Promise";
  const executor = closest(node, isExecutor);
  const [resolve] = isFunction(executor) ? executor.params : [];
  const binding = resolve?.type === "Identifier" ? bindingOf(file, resolve) : undefined;
  return binding && referencesTo(file, binding).some((use) => contains(node, use)) ? executor?.parent : undefined;
}

/** Whether `fn` goes on as if nothing had happened when the call fails. */
export const failsUnheard = (call: Ref, fn: FunctionNode): boolean =>
  /^(swallowed|dropped)$/.test(failurePathOf(call, fn).ends);
