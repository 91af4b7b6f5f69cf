import { RUNTIME_PACKAGE } from "../../catalog/index.ts";
import { LOCK_PACKAGE, TRACING_PACKAGE } from "../../catalog/outcome-words.ts";
import { functionsCalledBy } from "../operations/callees.ts";
import {
  callTaking,
  calleeName,
  calleeOf,
  continuesPromise,
  findAll,
  functionAround,
  isCall,
  receiverOf,
  type CallNode,
  type Node,
} from "../syntax/nodes.ts";
import { bindingOf, referencesTo } from "../syntax/scope.ts";
import type { Ref } from "../values/frame.ts";
import { refTo } from "../values/frame.ts";
import { callsIn, namesIn, type Origin } from "../values/origin.ts";
import { calleesOf, resolve } from "../values/resolve.ts";
import { isLogger } from "./logging.ts";

export interface Evidence {
  readonly by: "catalog" | "config" | "flow" | "name";
  /** The key, the test, or the call that takes the lock or runs the callback. */
  readonly at: Ref;
}

export interface Protection extends Evidence {
  /**
   * Against a repeat: a `key`, a `guard` that keeps a record, a `claim` that one run wins, a `lookup` for earlier work,
   * or a `refusal` by the service. Against a race: a `lock`, a `transaction`, a `precondition` or a `recheck`.
   */
  readonly kind: "key" | "guard" | "claim" | "lookup" | "refusal" | "lock" | "transaction" | "precondition" | "recheck";
}

/** Which of the runtime's functions a call runs, under whatever name it was imported. */
export function runtimeFunctionOf(call: Ref<CallNode>): string | undefined {
  const origins = calleesOf(call);
  const own = origins.find((origin) => origin.kind === "package" && origin.name === RUNTIME_PACKAGE);
  if (own) return namesIn(own.path).at(-1);
  return origins.some(({ kind }) => kind === "expression" || kind === "package") ? undefined : calleeName(call.node);
}

/** Whether all that a call runs is in sight, and at most logs or calls what it is given. Its name then means nothing. */
export function isIdle(call: Ref<CallNode>): boolean {
  const functions = functionsCalledBy(call);
  return (
    functions.length > 0 &&
    functions.every(({ node: fn, frame }) => {
      const { file } = frame;
      const isGiven = (callee: Node): boolean =>
        callee.type === "Identifier" && bindingOf(file, callee)?.declaration === fn;
      const doesWork = (node: Node): node is Node =>
        isCall(node)
          ? !isLogger(calleeOf(node)) &&
            !isGiven(calleeOf(node)) &&
            !onlyWatches({ node, frame }) &&
            !makesOrUsesOwnLock({ node, frame })
          : /^(Assignment|Update)Expression$|^(If|While)Statement$/.test(node.type);
      return findAll(fn.body, doesWork).length === 0;
    })
  );
}

/** A tracer's call, one on the span that it gives, or what follows the work's promise. */
function onlyWatches(call: Ref<CallNode>): boolean {
  const isTracer = (at: Ref<CallNode>): boolean =>
    calleesOf(at).some((origin) => origin.kind === "package" && TRACING_PACKAGE.test(origin.name));
  const isOnSpan = (origin: Origin): boolean => {
    const tracer = origin.kind === "parameter" && origin.path.length > 0 ? callTaking(origin.fn.node) : undefined;
    return !!tracer && isTracer(refTo(tracer, call));
  };
  const follows = continuesPromise(calleeName(call.node)) && isCall(receiverOf(call.node));
  return follows || isTracer(call) || calleesOf(call).some(isOnSpan);
}

/** `new Mutex().runExclusive(…)`: a lock that is made for one call keeps nobody out. */
export function isOnOwnObject(call: Ref<CallNode>): boolean {
  const [fn, receiver] = [functionAround(call.node), receiverOf(call.node)];
  const isMadeHere = (origin: Origin): boolean => {
    const [making, other] = origin.kind === "package" && LOCK_PACKAGE.test(origin.name) ? callsIn(origin.path) : [];
    return !!making && !other && making.frame === call.frame && functionAround(making.node) === fn;
  };
  const binding = receiver?.type === "Identifier" ? bindingOf(call.frame.file, receiver) : undefined;
  const isKept = !!binding && referencesTo(call.frame.file, binding).length > 1;
  return !!fn && !!receiver && !isKept && resolve(refTo(receiver, call)).every(isMadeHere);
}

const makesOrUsesOwnLock = (call: Ref<CallNode>): boolean =>
  isOnOwnObject(call) ||
  (call.node.type === "NewExpression" &&
    calleesOf(call).some((one) => one.kind === "package" && LOCK_PACKAGE.test(one.name)));
