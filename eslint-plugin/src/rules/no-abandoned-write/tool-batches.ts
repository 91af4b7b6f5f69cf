import { failurePathOf, hopsFrom } from "../../analysis/model/failure-path.ts";
import { footprintOf } from "../../analysis/model/footprint.ts";
import { isFromToolCalls, mayHoldToolCalls, runsUnseenTool } from "../../analysis/model/tool-calls.ts";
import { isBookkeeping } from "../../analysis/operations/bookkeeping.ts";
import { functionOf } from "../../analysis/operations/callees.ts";
import { isWrite } from "../../analysis/operations/operation.ts";
import { oncePerPlace } from "../../analysis/ownership.ts";
import { indexOf } from "../../analysis/syntax/file-index.ts";
import {
  argumentsOf,
  awaitsIn,
  calleeName,
  calleeOf,
  closest,
  contains,
  dottedCalleeName,
  functionAround,
  isCall,
  receiverOf,
  unwrap,
} from "../../analysis/syntax/nodes.ts";
import type { CallNode, FunctionNode, Node } from "../../analysis/syntax/nodes.ts";
import { bindingOf, declaredValueOf, referencesTo, variableHolding } from "../../analysis/syntax/scope.ts";
import { refTo, routeTo, type Frame, type Ref } from "../../analysis/values/frame.ts";
import { resolve } from "../../analysis/values/resolve.ts";

/** A model's tool calls, run so that the throw of one loses the results of the others. */
export interface ToolBatch {
  /** `Promise.all`, or what a loop goes over. */
  readonly at: Ref;
  /** A call that acts or runs a tool, and whose failure ends the batch. */
  readonly tool: Ref;
  readonly from: Ref;
  /** One after another, with tools that are not seen to act. */
  readonly isDoubtful: boolean;
}

export function toolBatchesIn(frame: Frame): ToolBatch[] {
  if (!mayHoldToolCalls(frame)) return [];
  return oncePerPlace(
    indexOf(frame.file).calls.flatMap((node) => {
      const call = { node, frame };
      return dottedCalleeName(node) === "Promise.all"
        ? together(call)
        : calleeName(node) === "push"
          ? gathered(call)
          : [];
    }),
  );
}

/** `Promise.all(calls.map(run))` */
function together(all: Ref<CallNode>): ToolBatch[] {
  const map = listGivenTo(all);
  const [list, callback] = isCall(map) && calleeName(map) === "map" ? [receiverOf(map), argumentsOf(map)[0]] : [];
  if (!list || !callback || !isFromToolCalls(refTo(list, all)) || holdsResults(refTo(list, all))) return [];
  const [fn] = resolve(refTo(callback, all)).flatMap((origin) => functionOf(origin) ?? []);
  const tool = fn && throwingTool(fn, fn.node, (run) => failurePathOf(run, fn.node).ends === "propagates");
  return tool ? [{ at: refTo(calleeOf(all.node), all), tool: tool.call, from: fn, isDoubtful: false }] : [];
}

/** What an earlier batch gave is no list of calls. */
function holdsResults(list: Ref): boolean {
  const until = ({ node }: Ref): boolean => {
    const value = unwrap(node);
    return isCall(value) && dottedCalleeName(value).startsWith("Promise.all");
  };
  return resolve(list, [], { until }).some((origin) => origin.kind === "expression" && until(origin.ref));
}

function listGivenTo({ node, frame }: Ref<CallNode>): Node | undefined {
  const [list] = argumentsOf(node);
  return list && declaredValueOf(frame.file, list);
}

/** A loop that puts each result, or its promise, in a new list which is handed on after it. */
function gathered(push: Ref<CallNode>): ToolBatch[] {
  const { file } = push.frame;
  const [fn, name] = [functionAround(push.node), receiverOf(push.node)];
  const loop = closest(push.node, (node) => node.type === "ForOfStatement", fn);
  const list = name?.type === "Identifier" ? bindingOf(file, name) : undefined;
  const start = list?.declaration.type === "VariableDeclarator" ? list.declaration.init : undefined;
  if (!fn || !loop || !list || start?.type !== "ArrayExpression" || start.elements.length > 0) return [];
  if (functionAround(start) !== fn || contains(loop, start) || !variableHolding(file, start)) return [];
  const uses = referencesTo(file, list).filter((use) => !contains(loop, use));
  // A `catch` or a `finally` that has the list can still hand it on.
  if (uses.some((use) => closest(use, isCleanUp, fn))) return [];
  const all = uses.map(({ parent }) => parent).find((node) => isCall(node) && dottedCalleeName(node) === "Promise.all");
  if (!all && awaitsIn(loop.body).length === 0) return [];
  if (!isFromToolCalls(refTo(loop.right, push)) && !isFromToolCalls(refTo(loop.body, push))) return [];
  const from = refTo(fn, push);
  const tool = throwingTool(from, loop.body, (run) => {
    const hops = [...hopsFrom(run)].filter(({ at }) => at.frame !== push.frame || contains(loop, at.node));
    const isCaught = hops.some(
      (hop) => hop.is === "caught" && (hop.by.frame !== push.frame || contains(loop, hop.by.node)),
    );
    const site = routeTo(run)[push.frame.depth]?.node;
    return !isCaught && (all ? !!site && contains(push.node, site) : hops.some(({ at }) => at.frame === push.frame));
  });
  const at = refTo(isCall(all) ? calleeOf(all) : loop.right, push);
  return tool ? [{ at, tool: tool.call, from, isDoubtful: !all && !tool.isKnown }] : [];
}

const isCleanUp = (node: Node): boolean =>
  node.type === "CatchClause" || (node.parent?.type === "TryStatement" && node.parent.finalizer === node);

/** A host that catches what its tools throw has seen to this, whatever else it does beside them. */
function throwingTool(
  fn: Ref<FunctionNode>,
  part: Node,
  escapes: (run: Ref) => boolean,
): { call: Ref; isKnown: boolean } | undefined {
  const { operations, untraced } = footprintOf(fn);
  const isInPart = (run: Ref): boolean => contains(part, (routeTo(run)[fn.frame.depth] ?? run).node);
  const writes = operations.filter((one) => isWrite(one) && !isBookkeeping(one)).map(({ end }) => end);
  const [known, unseen] = [writes.filter(isInPart), untraced.filter(isInPart).filter(runsUnseenTool)];
  const [call] = [...known, ...unseen];
  return call && [...known, ...unseen].every(escapes) ? { call, isKnown: known.length > 0 } : undefined;
}
