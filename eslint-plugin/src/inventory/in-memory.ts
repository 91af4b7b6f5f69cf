import type { TSESTree } from "@typescript-eslint/utils";
import { callsIn, isCallback } from "../analysis/handlers/callbacks.ts";
import { functionsInSight, isEveryday } from "../analysis/operations/callees.ts";
import { isRuledOut } from "../analysis/operations/ruled-out.ts";
import { conditionsOn } from "../analysis/syntax/control.ts";
import { indexOf } from "../analysis/syntax/file-index.ts";
import {
  accessPath,
  calleeName,
  contains,
  receiverOf,
  variablesIn,
  type FunctionNode,
  type Node,
} from "../analysis/syntax/nodes.ts";
import { bindingOf } from "../analysis/syntax/scope.ts";
import { enter, refTo, type Ref } from "../analysis/values/frame.ts";
import { stopsOn } from "../analysis/values/origin.ts";
import { resolve } from "../analysis/values/resolve.ts";

const CHANGES_CONTAINER = /^(push|pop|shift|unshift|splice|set|add|delete|clear)$/;

/** The lists, maps and objects that these functions change, and that outlive a call of the first. */
export function changesInMemory(acting: readonly Ref<FunctionNode>[]): Ref[] {
  const functions = withQuietHelpers(acting);
  const isLasting = ({ node, frame }: Ref): boolean => {
    const root = accessPath(node)?.root;
    const binding = root?.type === "Identifier" ? bindingOf(frame.file, root) : undefined;
    return binding
      ? !functions.some((fn) => fn.frame.file === frame.file && contains(fn.node, binding.id))
      : root?.type === "ThisExpression";
  };
  // `const order = orders.get(id)` is a part of `orders`.
  const isKept = (target: Ref): boolean =>
    isLasting(target) ||
    resolve(target).some(({ trail }) =>
      stopsOn(trail).some(({ ref, whole }) => !whole && isLasting(ref) && isData(ref)),
    );
  return functions.flatMap((fn) => targetsIn(fn).filter(isKept));
}

const MAX_QUIET_HELPERS = 500;

/** A footprint leaves out the helpers that call nothing outside the program, which may still change its memory. */
function withQuietHelpers(acting: readonly Ref<FunctionNode>[]): Ref<FunctionNode>[] {
  const functions = [...acting];
  const entered = new Set(acting.map(({ frame }) => frame));
  for (const fn of functions) {
    if (functions.length > acting.length + MAX_QUIET_HELPERS) break;
    for (const call of callsIn(fn).map((node) => refTo(node, fn))) {
      const helpers = isEveryday(call.node) || isRuledOut(call, fn.node) ? [] : functionsInSight(call);
      for (const helper of helpers.filter((one) => !isCallback(one))) {
        const frame = enter(helper, call);
        if (frame && entered.size < entered.add(frame).size) functions.push({ node: helper.node, frame });
      }
    }
  }
  return functions;
}

const isData = (value: Ref): boolean =>
  resolve(value).some((origin) =>
    origin.kind === "expression"
      ? /^(Object|Array)Expression$/.test(origin.ref.node.type)
      : origin.kind === "global" && origin.name === "Map",
  );

function targetsIn(fn: Ref<FunctionNode>): Ref[] {
  const { assignments, updates, calls } = indexOf(fn.frame.file);
  const isOwn = (node: Node): boolean => contains(fn.node, node);
  // A client or a token that is made when it is first needed.
  const fillsOnce = ({ left, operator }: TSESTree.AssignmentExpression): boolean =>
    left.type === "Identifier" &&
    (/^(\?\?|\|\|)=$/.test(operator) ||
      conditionsOn(left, fn.node).some(({ test }) => variablesIn(test).some(({ name }) => name === left.name)));
  const targets = [
    ...[
      ...assignments.filter((one) => isOwn(one) && !fillsOnce(one)).map(({ left }) => left),
      ...updates.filter(isOwn).map(({ argument }) => argument),
    ].map((place) => (place.type === "MemberExpression" ? place.object : place)),
    ...calls.filter((call) => isOwn(call) && CHANGES_CONTAINER.test(calleeName(call) ?? "")).map(receiverOf),
  ];
  return targets.flatMap((node) =>
    node ? refTo(node.type === "MemberExpression" && node.computed ? node.object : node, fn) : [],
  );
}
