import type { TSESTree } from "@typescript-eslint/utils";
import { isDeduplicated } from "../../analysis/decisions/atomic.ts";
import { keptChangesIn, type KeptChange } from "../../analysis/decisions/kept-values.ts";
import { isOutward } from "../../analysis/decisions/marks.ts";
import { handlerRunning, runsOnEvents, takesTurns } from "../../analysis/decisions/overlap.ts";
import { isWrite } from "../../analysis/operations/operation.ts";
import { sitesIn } from "../../analysis/operations/reach.ts";
import { canReach, conditionsOn, isAwaited } from "../../analysis/syntax/control.ts";
import {
  accessPath,
  argumentsOf,
  calleeName,
  contains,
  findAll,
  functionAround,
  isCall,
  isFunction,
  isSameAccess,
  memberName,
  receiverOf,
  unwrap,
  type FunctionNode,
  type Node,
} from "../../analysis/syntax/nodes.ts";
import { bindingOf } from "../../analysis/syntax/scope.ts";
import { refTo, type Frame, type Ref } from "../../analysis/values/frame.ts";
import type { MemoryRace } from "./memory-race.ts";

// A timer picks the items of a kept list that are still to do, sends for each, and marks each only afterwards.

export function dueItemRacesIn(frame: Frame, changes: readonly KeptChange[]): MemoryRace[] {
  const loops = new Set<Node>();
  return changes.flatMap((change): MemoryRace[] => {
    const [node, loop] = [functionAround(change.node), loopOverOwnerOf(frame, change)];
    if (!node || !loop || loops.has(loop) || !contains(node, loop)) return [];
    const fn = { node, frame };
    const filters = filtersOfKeptList(loop.right, fn);
    const tests = filters ? [...filters, ...conditionsOn(change.node, loop).map(({ test }) => test)] : [];
    const isField = (one: Node): one is Node =>
      one.type === "MemberExpression" && memberName(one) === accessPath(change.state)?.names.at(-1);
    const test = tests.find((one) => findAll(one, isField).length > 0);
    const act = test && sendBefore(change, loop, fn);
    if (!act || !runsOnEvents(fn) || takesTurns(act, "every")) return [];
    loops.add(loop);
    const [at, handler] = [refTo(change.node, fn), handlerRunning(fn)];
    return [{ kind: "once", handler, state: change.state, test: refTo(test, fn), wait: act, at, isDoubtful: false }];
  });
}

/** The loop whose `item` has the field of `item.status = "sent"`. */
function loopOverOwnerOf({ file }: Frame, { state, does }: KeptChange): TSESTree.ForOfStatement | undefined {
  const { root, names = [] } = accessPath(state) ?? {};
  const isMark = does === "sets" && names.length === 2 && root?.type === "Identifier";
  const loop = isMark ? bindingOf(file, root)?.declaration.parent?.parent : undefined;
  return loop?.type === "ForOfStatement" ? loop : undefined;
}

/** The tests by which a list is picked from one that outlives the function. Undefined for any other list. */
function filtersOfKeptList(value: Node, fn: Ref<FunctionNode>): Node[] | undefined {
  const list = unwrap(value);
  if (list.type === "ArrayExpression") {
    const [only, other] = list.elements;
    return only?.type === "SpreadElement" && !other ? filtersOfKeptList(only.argument, fn) : undefined;
  }
  if (isCall(list)) {
    const [name = "", source, [pick]] = [calleeName(list), receiverOf(list), argumentsOf(list)];
    const from = name === "from" ? pick : /^(filter|values|sort|toSorted|slice)$/.test(name) ? source : undefined;
    const filters = from && filtersOfKeptList(from, fn);
    return filters && name === "filter" && pick ? [...filters, isFunction(pick) ? pick.body : pick] : filters;
  }
  const { root } = accessPath(list) ?? {};
  const binding = root?.type === "Identifier" ? bindingOf(fn.frame.file, root) : undefined;
  if (!binding || !contains(fn.node, binding.id)) return root && [];
  const { declaration, kind } = binding;
  const init = kind === "const" && declaration.type === "VariableDeclarator" ? declaration.init : null;
  return init && root === list ? filtersOfKeptList(init, fn) : undefined;
}

/** The awaited act that comes before the mark, unless the item is taken first. */
function sendBefore({ node, state }: KeptChange, loop: Node, fn: Ref<FunctionNode>): Ref | undefined {
  const isBefore = (first: Node, second: Node): boolean => contains(loop, first) && canReach(first, second);
  const site = sitesIn(fn).find(
    (one) =>
      isBefore(one.end.node, node) &&
      isAwaited(one.end.node) &&
      one.operations
        .filter(isWrite)
        .some((operation) => isOutward(operation, fn) && !isDeduplicated({ site: one, operation })),
  );
  const takes = (other: KeptChange, call: Node): boolean =>
    isBefore(other.node, call) && (other.isKeyed || isSameAccess(other.state, state));
  return site && !keptChangesIn(fn.frame).some((other) => takes(other, site.call.node)) ? site.call : undefined;
}
