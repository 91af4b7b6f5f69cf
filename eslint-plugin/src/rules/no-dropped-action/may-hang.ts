import { callsIn } from "../../analysis/handlers/callbacks.ts";
import { RUNS_ALONE, RUNS_IN_TRANSACTION, TAKES_LOCK } from "../../analysis/heuristics/protections.ts";
import { isOnOwnStore } from "../../analysis/model/consequence.ts";
import { functionsCalledBy } from "../../analysis/operations/callees.ts";
import { isWrite } from "../../analysis/operations/operation.ts";
import { operationsAt } from "../../analysis/operations/reach.ts";
import { finalBranchAround } from "../../analysis/results/earlier.ts";
import {
  accessPath,
  ancestorsOf,
  argumentsOf,
  calleeName,
  dottedCalleeName,
  findAll,
  functionAround,
  isCall,
  isFunction,
  offsetsOf,
  startOf,
  stringOf,
  unwrap,
} from "../../analysis/syntax/nodes.ts";
import type { CallNode, Node } from "../../analysis/syntax/nodes.ts";
import { refTo, routeTo, sourceOf, type Ref } from "../../analysis/values/frame.ts";
import { soleExpression } from "../../analysis/values/resolve.ts";
import { LEFT_RUNNING } from "../../analysis/heuristics/outcomes.ts";
import type { DroppedAction } from "./dropped-actions.ts";

/** Whether the answer or a comment says that the work goes on after the function has ended. */
export function isLeftRunning({ at }: DroppedAction): boolean {
  const fn = functionAround(at.node) ?? at.node;
  const code = at.frame.file.text.slice(...offsetsOf(finalBranchAround(at.node, fn) ?? fn));
  return (code.match(/\/\/.*|\/\*[^]*?\*\/|\breturn\b[^;]*/g) ?? []).some((words) => LEFT_RUNNING.test(words));
}

/** Whether a wait for the work might never end: it may need what its caller holds, or what its caller does next. */
export const mayHang = ({ entry, at }: DroppedAction): boolean =>
  (routeTo(at).slice(entry.body.frame.depth).some(holdsSomething) && !onlySends(at)) ||
  operationsAt(at).some(({ does }) => does === "person") ||
  waitsForSignal(at, new Set());

/** Work that only talks to another service, and takes no lock of its own, needs nothing that its caller holds. */
const onlySends = (work: Ref<CallNode>): boolean =>
  operationsAt(work).every(
    (one) =>
      isWrite(one) &&
      !isOnOwnStore(one) &&
      !routeTo(one.call)
        .slice(work.frame.depth + 1)
        .some(holdsSomething),
  );

/** A lock, a transaction, or a connection of a pool that may have no other. */
function holdsSomething(stop: Ref): boolean {
  const isHolder = (node: Node): boolean =>
    isCall(node) &&
    [RUNS_ALONE, RUNS_IN_TRANSACTION, /^(guardDecision|limit)$/].some((name) => name.test(dottedCalleeName(node)));
  const takes = (call: CallNode): boolean =>
    TAKES_LOCK.test(calleeName(call) ?? "") ||
    /[pP]ool\.(connect|getConnection|reserve)$/.test(dottedCalleeName(call)) ||
    /^\s*(begin|start transaction)\b|advisory_/i.test(stringOf(argumentsOf(call)[0]) ?? "");
  return ancestorsOf(stop.node).some(
    (outer) =>
      isHolder(outer) ||
      (isFunction(outer) &&
        callsIn(refTo(outer, stop)).some((call) => startOf(call) < startOf(stop.node) && takes(call))),
  );
}

/** An endless loop, an event, or a promise that other code settles. */
function waitsForSignal(code: Ref, seen: Set<Node>): boolean {
  if (seen.size === seen.add(code.node).size) return false;
  return findAll(code.node, (node): node is Node =>
    /^(Await|Call|New)Exp|^(While|DoWhile|For)Stat/.test(node.type),
  ).some((node) => {
    if (node.type === "AwaitExpression") return accessPath(unwrap(node.argument)) !== undefined;
    if (!isCall(node)) return node.type !== "ForStatement" || !node.test;
    if (calleeName(node) === "Promise") return !sourceOf(refTo(node, code)).includes("setTimeout");
    const passed = argumentsOf(node).flatMap((value) => soleExpression(refTo(value, code)) ?? []);
    const functions = [...functionsCalledBy(refTo(node, code)), ...passed.filter((one) => isFunction(one.node))];
    return calleeName(node) === "once" || functions.some((fn) => waitsForSignal(fn, seen));
  });
}
