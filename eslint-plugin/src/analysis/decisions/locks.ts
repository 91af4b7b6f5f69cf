import { RUNS_EXCLUSIVELY, TAKES_LOCK } from "../../catalog/conventions.ts";
import { isWrite, type KnownOperation } from "../operations/operation.ts";
import { isOwnGuard } from "../operations/own-names.ts";
import { operationsAt } from "../operations/reach.ts";
import {
  ancestorsOf,
  argumentsOf,
  callTaking,
  calleeName,
  contains,
  declaredName,
  dottedCalleeName,
  endOf,
  functionAround,
  isFunction,
  startOf,
  stringOf,
} from "../syntax/nodes.ts";
import type { Body, CallNode, Node } from "../syntax/nodes.ts";
import { refTo, routeTo, sourceOf, type Ref } from "../values/frame.ts";
import { resolve } from "../values/resolve.ts";
import { textOf } from "./filters.ts";
import { callsNear } from "./nearby.ts";
import type { Act, Read } from "./uses.ts";
import { setsIfAbsent } from "./written.ts";

const LOCKS_ROWS = /\bfor (no key )?(update|share)\b|forUpdate|\.for\(|advisory|\block table\b/i;
const STARTS_TRANSACTION = /transaction|Tx$|(^|\.)begin$/i;

export const locksRows = (read: KnownOperation): boolean => LOCKS_ROWS.test(textOf(read));

/** Whether a lock is held from the read to the act. `isolates` says whether a transaction counts as one. */
export function isLocked(body: Ref<Body>, { site, operation }: Read, act: Act, isolates?: Isolates): boolean {
  return locksRows(operation) || isUnderLock(body, site.call, act.site.call.node, isolates);
}

type Isolates = (transaction: Ref) => boolean;

export function isUnderLock(body: Ref<Body>, from: Ref, to: Node, isolates: Isolates = () => true): boolean {
  const isExclusive = (callback: Ref): boolean => {
    const outerCall = outerCallOf(callback.node);
    if (!outerCall) return false;
    if (calleeName(outerCall) === "guardDecision")
      return argumentsOf(outerCall)
        .slice(0, 1)
        .some((options) => resolve(refTo(options, callback), ["lock"]).some(({ kind }) => kind !== "absent"));
    if (isOwnGuard(refTo(outerCall, callback), "races")) return true;
    const name = dottedCalleeName(outerCall);
    if (STARTS_TRANSACTION.test(name)) return isolates(refTo(outerCall, callback));
    return RUNS_EXCLUSIVELY.test(name) || /(queue|chain|pending|tail)\w*\.then$/i.test(name);
  };
  const locksBefore = (fn: Body, place: Ref): boolean =>
    callsNear(refTo(fn, place), place.node).some((node) => {
      const call = refTo(node, place);
      if (endOf(node) > startOf(place.node) || argumentsOf(node).some(isFunction)) return false;
      return beginsTransaction(node) ? isolates(call) : takesLock(call);
    });

  if (/[a-z](Locked|UnderLock|WithLock)$/.test(declaredName(body.node) ?? "")) return true;
  const around = [...ancestorsOf(from.node)].filter((outer) => contains(outer, to));
  if (around.some((outer) => isExclusive(refTo(outer, body))) || locksBefore(body.node, from)) return true;
  return routeTo(body)
    .slice(0, -1)
    .some((caller) => {
      const fn = functionAround(caller.node);
      const isInside = [...ancestorsOf(caller.node)].some((outer) => isExclusive(refTo(outer, caller)));
      return isInside || (fn !== undefined && locksBefore(fn, caller));
    });
}

/** The call that runs a function: as its argument, or as the `run` of `withLock({ key, run })`. */
function outerCallOf(node: Node): CallNode | undefined {
  if (!isFunction(node)) return undefined;
  const outerCall = callTaking(node.parent.type === "Property" ? node.parent.parent : node);
  return node.parent.type === "Property" && outerCall && calleeName(outerCall) === "guardDecision"
    ? undefined
    : outerCall;
}

export const beginsTransaction = (call: CallNode): boolean =>
  /^(begin(Transaction)?|startTransaction|transaction)$/.test(calleeName(call) ?? "") ||
  /^\s*(begin|start transaction)\b/i.test(stringOf(argumentsOf(call)[0]) ?? "");

function takesLock(call: Ref<CallNode>): boolean {
  const name = calleeName(call.node) ?? "";
  if (
    isOwnGuard(call, "races") ||
    TAKES_LOCK.test(name) ||
    /^(try|mark|claim|lock)\w*(Lock|Processing|Claim)|^(claim|lock)[A-Z]/.test(name)
  )
    return true;
  if (/^(query|execute|raw|sql|tx|\$\w+)$/.test(name) && LOCKS_ROWS.test(sourceOf(call))) return true;
  return operationsAt(call).some((one) =>
    isWrite(one) ? setsIfAbsent(one) : one.does === "read" && LOCKS_ROWS.test(sourceOf(one.end)),
  );
}
