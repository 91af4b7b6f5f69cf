import { wordsIn } from "../../catalog/conventions.ts";
import { ALREADY_THERE, CLAIMED, DONE_BEFORE, REFUSED_AS_EXISTING, RUNS_ONCE } from "../../catalog/repeats.ts";
import { outerCallsAround } from "../handlers/outer-calls.ts";
import { isRead, isWrite, operationOf, type KnownOperation } from "../operations/operation.ts";
import { isInOwnGuard } from "../operations/own-names.ts";
import { payloadOf } from "../operations/parts.ts";
import { catchesFor, conditionsOn, provenBy, statementsOf } from "../syntax/control.ts";
import {
  ancestorsOf,
  awaitsIn,
  calleeName,
  contains,
  endOf,
  findAll,
  functionAround,
  isFunction,
  startOf,
  stringOf,
} from "../syntax/nodes.ts";
import type { Node } from "../syntax/nodes.ts";
import { trace } from "../values/flow.ts";
import { refTo, routeTo, sourceOf, type Ref } from "../values/frame.ts";
import { callsIn } from "../values/origin.ts";

// What code does, other than send a key, so that an effect happens once.

export const isGuarded = (call: Ref): boolean =>
  isInOwnGuard(call, "repeats") || outerCallsAround(call).some(({ node }) => RUNS_ONCE.test(calleeName(node) ?? ""));

export interface Proof {
  readonly test: Ref;
  readonly holds: boolean;
}

/** The simple tests whose result is known wherever `ref` runs, in its function and in those that call it. */
export function proofsOn(ref: Ref): Proof[] {
  return routeTo(ref).flatMap((stop) => {
    const limit = stop.frame.call?.fn ?? [...ancestorsOf(stop.node)].findLast(isFunction) ?? stop.frame.file.ast;
    return conditionsOn(stop.node, limit)
      .flatMap(({ test, outcome }) => provenBy(test, outcome))
      .map(({ node, holds }) => ({ test: refTo(node, stop), holds }));
  });
}

const wordsOf = (ref: Ref): string => wordsIn(sourceOf(ref)).join(" ");

/** Whether the test's subject was there, or was more than nothing. */
function isAffirmed({ test: { node }, holds }: Proof): boolean {
  if (node.type !== "BinaryExpression") return holds;
  const isNothing = (side: Node): boolean =>
    side.type === "Literal" ? !side.value : side.type === "Identifier" && side.name === "undefined";
  const denies = /^===?$/.test(node.operator)
    ? isNothing(node.right)
    : /^!/.test(node.operator)
      ? !isNothing(node.right)
      : node.operator.startsWith("<");
  return holds !== denies;
}

function operationsBehind(test: Ref): KnownOperation[] {
  const found: KnownOperation[] = [];
  trace(test, (origin) => {
    const operations = callsIn(origin.path).flatMap((call) => operationOf(call) ?? []);
    found.push(...operations);
    return operations.length === 0;
  });
  return found;
}

/** Whether the effect runs only for the one caller that won a claim: a conditional write, a unique row, `SET NX`. */
export function isClaimed({ call }: KnownOperation): boolean {
  return (
    routeTo(call).some(followsUniqueInsert) ||
    proofsOn(call).some((proof) => {
      const words = wordsOf(proof.test);
      if (/\b23505|p2002\b/.test(words) && !isAffirmed(proof)) return true;
      if (!isAffirmed(proof) || /\b(error|err|status)\b/.test(words)) return false;
      return CLAIMED.test(words) || operationsBehind(proof.test).some(isConditionalWrite);
    })
  );
}

/** An earlier `try` whose `catch` leaves when a row with this key is already there. */
function followsUniqueInsert(stop: Ref): boolean {
  return [stop.node, ...ancestorsOf(stop.node, functionAround(stop.node))]
    .flatMap((node) => (node.parent ? (statementsOf(node.parent) ?? []) : []))
    .some((one) => {
      const isEarlier = one.type === "TryStatement" && one.handler !== null && endOf(one) <= startOf(stop.node);
      const code = isEarlier && one.handler ? sourceOf(refTo(one.handler, stop)) : "";
      return ALREADY_THERE.test(code) && /\b(return|continue)\b/.test(code);
    });
}

/** Whether the code expects the service to refuse a second one: the call has a `try` of its own that tests for that. */
export function isRefusedWhenRepeated({ call, does, movesMoney, known }: KnownOperation): boolean {
  if (movesMoney || (does !== "create" && !known.request)) return false;
  return routeTo(call).some((stop) => {
    const [clause] = catchesFor(stop.node, functionAround(stop.node) ?? stop.frame.file.ast);
    return (
      clause !== undefined &&
      awaitsIn(clause.parent.block).length === 1 &&
      findAll(clause, (node) => node.type === "IfStatement").some(({ test }) =>
        REFUSED_AS_EXISTING.test(sourceOf(refTo(test, stop))),
      )
    );
  });
}

function isConditionalWrite(write: KnownOperation): boolean {
  if (!isWrite(write) || write.known.request || write.known.spec.key || write.does === "send") return false;
  const code = write.known.statement?.text ?? sourceOf(write.end);
  return write.does === "update" || write.does === "delete" || /conflict|ignore|duplicate|nx\b|\bincr/i.test(code);
}

/** Whether the effect runs only if a look at something outside the run did not find it done. */
export function isLookedUpFirst({ call }: KnownOperation, retry?: Ref): boolean {
  const isMadeOnEachTry = ({ node, frame }: Ref): boolean =>
    !retry || frame.depth > retry.frame.depth || (frame === retry.frame && contains(retry.node, node));
  return proofsOn(call).some((proof) => {
    if (isAffirmed(proof) || !isMadeOnEachTry(proof.test)) return false;
    const { node } = proof.test;
    const compared = node.type === "BinaryExpression" ? stringOf(node.right) : undefined;
    const saysDone = DONE_BEFORE.test(wordsOf(proof.test));
    if (saysDone && /\(|\b(already|exist)/i.test(sourceOf(proof.test))) return true;
    return (
      (saysDone ||
        (compared === undefined &&
          !/error/i.test(sourceOf(proof.test)) &&
          /\b(id|length|count|size|total)\b|^\w+$/.test(wordsOf(proof.test)))) &&
      operationsBehind(proof.test).some(isRead)
    );
  });
}

export function usesUpItsSource(operation: KnownOperation): boolean {
  const { drains } = operation.known.spec;
  return (
    drains !== undefined &&
    payloadOf(operation)
      .flatMap(operationsBehind)
      .some(({ label }) => label === drains)
  );
}
