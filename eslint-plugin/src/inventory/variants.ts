import type { TSESTree } from "@typescript-eslint/utils";
import type { Handler } from "../analysis/handlers/handler.ts";
import { ACTION_NAME, HOLDS_INPUT, NAMES_ONE_OF_MANY, TOOL_NAME } from "../analysis/heuristics/tools.ts";
import { conditionsOn, isAwaited, leaves } from "../analysis/syntax/control.ts";
import {
  accessPath,
  ancestorsOf,
  argumentsOf,
  contains,
  endOf,
  startOf,
  stringOf,
  unwrap,
  variablesIn,
  walk,
} from "../analysis/syntax/nodes.ts";
import type { FunctionNode, Node } from "../analysis/syntax/nodes.ts";
import { bindingOf } from "../analysis/syntax/scope.ts";
import { refTo, remembered, routeTo, type Ref } from "../analysis/values/frame.ts";
import { callsIn, namesIn, type Origin } from "../analysis/values/origin.ts";
import { constantString, resolve } from "../analysis/values/resolve.ts";

/** Stands for every name that no branch mentions. */
export const OTHER = Symbol("other");
export type Variant = string | typeof OTHER;

/** The tools that one handler stands for, by branching on a tool's or an action's name. */
export interface Variants {
  /** Each name, with its `case` label or compared value. */
  readonly labels: ReadonlyMap<string, Ref>;
  readonly picks: "tool" | "action";
  /** The names for which the code at `ref` can run. */
  at(ref: Ref): readonly Variant[];
}

export function variantsOf(handler: Handler, functions: readonly Ref<FunctionNode>[]): Variants | undefined {
  const near = functions.filter(({ frame }) => frame.depth <= handler.fn.frame.depth + 2);
  // A declared tool's `name` is one of its inputs.
  const isDispatcher =
    handler.name === undefined ||
    (!handler.framework && handler.definitions.length === 0) ||
    (constantString(handler.definitions[0], ["name"]) === undefined &&
      variablesIn(handler.fn.node).some((id) => isNameFromOutside(handler, id)));
  const byTool = isDispatcher ? variantsBy(handler, near, "tool") : undefined;
  if (byTool && byTool.labels.size > (handler.name === undefined ? 0 : 1)) return byTool;
  const byAction = variantsBy(handler, near, "action");
  return byAction.labels.size > 1 ? byAction : undefined;
}

/** The `one.name` of `for (const one of all) server.tool(one.name, (input) => run(one.name, input))`, or a factory's parameter. */
function isNameFromOutside({ fn }: Handler, node: Node): boolean {
  const { root, names = [] } = accessPath(node) ?? {};
  const binding = root?.type === "Identifier" && contains(fn.node, node) ? bindingOf(fn.frame.file, root) : undefined;
  const isGiven = node.type === "MemberExpression" || binding?.kind === "parameter";
  return !!binding && isGiven && !contains(fn.node, binding.id) && NAMES_ONE_OF_MANY.test(names.at(-1) ?? "");
}

function variantsBy(handler: Handler, functions: readonly Ref<FunctionNode>[], picks: Variants["picks"]): Variants {
  const isNameInLoop = ({ node }: Ref): boolean => isNameFromOutside(handler, node);
  const endsAtName = (origin: Origin): boolean => origin.kind === "expression" && isNameInLoop(origin.ref);
  const isSubject = remembered((ref: Ref): boolean => {
    if (!accessPath(ref.node)) return false;
    if (picks === "tool" && resolve(ref, [], { until: isNameInLoop }).some(endsAtName)) return true;
    return resolve(ref).some((origin) => {
      if (origin.kind !== "parameter" || origin.fn.node !== handler.fn.node) return false;
      // What a request through the tool's context answers, such as a person's `action`, is no input.
      if (callsIn(origin.path).some(({ node }) => isAwaited(node) && argumentsOf(node).length > 0)) return false;
      const path = namesIn(origin.path);
      if (picks === "action") return ACTION_NAME.test(path.at(-1) ?? origin.name);
      const isArgument = [origin.name, ...path].slice(0, -1).some((name) => HOLDS_INPUT.test(name));
      return TOOL_NAME.test(path.at(-1) ?? origin.name) && !isArgument;
    });
  });

  /** The value that a test compares the subject with. */
  function comparedIn(test: Ref): Ref | undefined {
    const { node } = test;
    if (node.type !== "BinaryExpression" || !/^[=!]==?$/.test(node.operator)) return undefined;
    const [left, right] = [refTo(node.left, test), refTo(node.right, test)];
    return isSubject(left) ? right : isSubject(right) ? left : undefined;
  }

  const labels = new Map<string, Ref>();
  const switches: Ref<TSESTree.SwitchStatement>[] = [];
  const note = (label: Ref | undefined): void => {
    const name = label && nameOf(label);
    if (label && name && !labels.has(name)) labels.set(name, label);
  };
  for (const fn of functions) {
    walk(fn.node, (node) => {
      if (node.type === "BinaryExpression") note(comparedIn(refTo(node, fn)));
      if (node.type !== "SwitchStatement" || !isSubject(refTo(node.discriminant, fn))) return undefined;
      switches.push(refTo(node, fn));
      for (const { test } of node.cases) note(test ? refTo(test, fn) : undefined);
      return undefined;
    });
  }

  /** What a test gives for one name, where the name settles it. */
  function outcomeOf(test: Ref, variant: Variant): boolean | undefined {
    const node = unwrap(test.node);
    if (node.type === "UnaryExpression" && node.operator === "!") {
      const inner = outcomeOf(refTo(node.argument, test), variant);
      return inner === undefined ? undefined : !inner;
    }
    if (node.type === "LogicalExpression") {
      const [decisive, sides] = [node.operator !== "&&", [node.left, node.right]];
      const outcomes = sides.map((side) => outcomeOf(refTo(side, test), variant));
      return outcomes.includes(decisive) ? decisive : outcomes.includes(undefined) ? undefined : !decisive;
    }
    const label = comparedIn(refTo(node, test));
    const name = label && nameOf(label);
    return name && node.type === "BinaryExpression" ? (name === variant) === node.operator.startsWith("=") : undefined;
  }

  const all: Variant[] = [...labels.keys(), OTHER];
  const outcomes = remembered((test: Ref) => new Map(all.map((variant) => [variant, outcomeOf(test, variant)])));
  const casesRun = remembered(
    (choice: Ref<TSESTree.SwitchStatement>) => new Map(all.map((variant) => [variant, casesFor(choice, variant)])),
  );

  const atStop = remembered((stop: Ref): Variant[] => {
    let variants = all;
    const fn = stop.frame.call?.fn ?? handler.fn.node;
    for (const { test, outcome } of conditionsOn(stop.node, fn)) {
      const given = outcome === undefined ? undefined : outcomes(refTo(test, stop));
      variants = variants.filter((variant) => given?.get(variant) !== !outcome);
    }
    for (const choice of switches.filter(({ frame }) => frame === stop.frame)) {
      variants = variants.filter((variant) => getsTo(stop.node, choice.node, casesRun(choice).get(variant) ?? []));
    }
    return variants;
  });

  return {
    labels,
    picks,
    at(ref) {
      const stops = routeTo(ref).slice(handler.fn.frame.depth).map(atStop);
      return stops.reduce((left, next) => (next === all ? left : left.filter((one) => next.includes(one))), all);
    },
  };
}

const nameOf = remembered((label: Ref): string | undefined => {
  const path = accessPath(label.node)?.names ?? [];
  // An enum's member, or a constant that cannot be traced, goes by its own name.
  const constant = path.length > 1 || /^[A-Z]/.test(path[0] ?? "") ? path.at(-1) : undefined;
  return stringOf(label.node) ?? constantString(label) ?? constant;
});

/** The case that a name picks, and those that it falls through to. */
function casesFor(choice: Ref<TSESTree.SwitchStatement>, variant: Variant): Node[] {
  const { cases } = choice.node;
  const own = cases.findIndex(({ test }) => test && nameOf(refTo(test, choice)) === variant);
  const first = own < 0 ? cases.findIndex(({ test }) => !test) : own;
  const onward = first < 0 ? [] : cases.slice(first);
  const last = onward.findIndex((branch) => leaves(branch, true));
  return last < 0 ? onward : onward.slice(0, last + 1);
}

function getsTo(node: Node, choice: TSESTree.SwitchStatement, cases: readonly Node[]): boolean {
  if (contains(choice, node)) return contains(choice.discriminant, node) || cases.some((one) => contains(one, node));
  const follows = startOf(node) >= endOf(choice) && ancestorsOf(node).includes(choice.parent);
  return !follows || !leaves(cases.at(-1));
}
