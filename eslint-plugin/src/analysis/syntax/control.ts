import type { TSESTree } from "@typescript-eslint/utils";
import { attached } from "../attached.ts";
import {
  ancestorsOf,
  closest,
  contains,
  endOf,
  isFunction,
  firstFrom,
  isLoop,
  isSameAccess,
  startOf,
  stringOf,
  unwrap,
  withWrappers,
  withoutCasts,
} from "./nodes.ts";
import type { Node } from "./nodes.ts";

export function statementsOf(node: Node): readonly Node[] | undefined {
  if (node.type === "BlockStatement" || node.type === "Program") return node.body;
  return node.type === "SwitchCase" ? node.consequent : undefined;
}

/** A stand-in for the place just before a block's closing brace, where no node is. */
export const endOfBlock = (block: Node): Node =>
  ({ type: "EmptyStatement", range: [endOf(block) - 1, endOf(block) - 1], parent: block }) as Node;

/** Whether control never runs off the end of the statement. With `jumps`, `break` and `continue` count as leaving. */
export function leaves(node: Node | null | undefined, jumps = false): boolean {
  switch (node?.type) {
    case "ReturnStatement":
    case "ThrowStatement":
      return true;
    case "BreakStatement":
    case "ContinueStatement":
      return jumps;
    case "BlockStatement":
    case "SwitchCase":
      return statementsOf(node)?.some((statement) => leaves(statement, jumps)) ?? false;
    case "IfStatement":
      return leaves(node.consequent, jumps) && leaves(node.alternate, jumps);
    case "TryStatement":
      return (
        leaves(node.finalizer, jumps) ||
        (leaves(node.block, jumps) && (!node.handler || leaves(node.handler.body, jumps)))
      );
    case "SwitchStatement":
      return (
        node.cases.some((branch) => !branch.test) &&
        node.cases.every((branch) => branch.consequent.length === 0 || leaves(branch))
      );
    case "WhileStatement":
    case "ForStatement":
      return !node.test || (node.test.type === "Literal" && node.test.value === true);
    default:
      return false;
  }
}

/** Whether one run, with no throw and no turn of a loop, can finish `first` and then come to `second`. */
export function canReach(first: Node, second: Node): boolean {
  if (contains(second, first)) return true;
  if (endOf(first) > startOf(second)) return false;
  // A `return` inside a callback ends only the callback.
  let child = first;
  for (let outer = first.parent; outer && !contains(outer, second); outer = outer.parent)
    if (isFunction(outer)) child = outer;
  for (let parent = child.parent; parent; parent = parent.parent) {
    if (contains(parent, second)) return !areAlternatives(parent, child, second);
    if (parent.type === "ReturnStatement" || parent.type === "ThrowStatement") return false;
    const last = statementsOf(parent)?.at(-1);
    if (last && last !== child && (exitsOf(parent).lastOut >= endOf(child) || jumpsOver(last, second))) return false;
    child = parent;
  }
  return false;
}

/** A `continue` or `break` that leaves the loop or the `switch` in which `place` lies. */
function jumpsOver(statement: Node, place: Node): boolean {
  if ((statement.type !== "ContinueStatement" && statement.type !== "BreakStatement") || statement.label) return false;
  const isLeft = (outer: Node): boolean =>
    isLoop(outer) || (outer.type === "SwitchStatement" && statement.type === "BreakStatement");
  const left = closest(statement, isLeft);
  return left !== undefined && contains(left, place);
}

function areAlternatives(parent: Node, child: Node, second: Node): boolean {
  if (parent.type === "IfStatement" || parent.type === "ConditionalExpression") return child === parent.consequent;
  if (parent.type === "SwitchStatement") return child.type === "SwitchCase" && leaves(child, true);
  if (!statementsOf(parent)) return false;
  return exitsOf(parent).jumps.some(([start, end]) => start >= startOf(child) && end <= startOf(second));
}

/** A block's statements after which control does not go on, as offsets, so that no tree is kept alive. */
interface Exits {
  readonly jumps: readonly (readonly [number, number])[];
  /** The start of the last one that leaves the function, or -1. */
  readonly lastOut: number;
}

const knownExits = new WeakMap<Node, Exits>();

function exitsOf(block: Node): Exits {
  let exits = knownExits.get(block);
  if (!exits) {
    const jumps = statementsOf(block)?.filter((statement) => leaves(statement, true)) ?? [];
    const lastOut = jumps.findLast((statement) => leaves(statement));
    exits = { jumps: jumps.map(({ range }) => range), lastOut: lastOut ? startOf(lastOut) : -1 };
    knownExits.set(block, exits);
  }
  return exits;
}

/** Whether every run that comes to `second` has finished `first` without a throw. */
export function alwaysPrecedes(first: Node, second: Node): boolean {
  if (!canReach(first, second)) return false;
  let child = first;
  for (const parent of ancestorsOf(first)) {
    if (contains(parent, second)) return parent.type !== "TryStatement" && child.type !== "SwitchCase";
    if (isOptionalPart(parent, child)) return false;
    child = parent;
  }
  return false;
}

function isOptionalPart(parent: Node, child: Node): boolean {
  switch (parent.type) {
    case "IfStatement":
      return child !== parent.test && !leaves(child === parent.consequent ? parent.alternate : parent.consequent);
    case "ConditionalExpression":
      return child !== parent.test;
    case "LogicalExpression":
      return child === parent.right;
    case "TryStatement":
      return child === parent.handler || (child === parent.block && !!parent.handler && !leaves(parent.handler.body));
    default:
      return parent.type === "SwitchCase" || isLoop(parent) || isFunction(parent);
  }
}

export interface Condition {
  readonly test: Node;
  /** What the test gave, where control went on. Undefined for the subject of a `switch`. */
  readonly outcome: boolean | undefined;
  /** True when the node lies inside the branch, false when it follows an early exit. */
  readonly encloses: boolean;
}

interface Equality {
  readonly subject: Node;
  readonly value: string;
}

function equalityIn(test: Node): Equality | undefined {
  const node = unwrap(test);
  const value = node.type === "BinaryExpression" && /^===?$/.test(node.operator) ? stringOf(node.right) : undefined;
  return node.type === "BinaryExpression" && value !== undefined ? { subject: node.left, value } : undefined;
}

/** The `if (kind === "a")` and `case "a":` that are the only way to `node`, innermost first. */
export function equalitiesAround(node: Node, limit: Node): Equality[] {
  return [node, ...ancestorsOf(node, limit)].flatMap((inner) => {
    const { parent } = inner;
    if (parent?.type === "IfStatement" && parent.consequent === inner) return equalityIn(parent.test) ?? [];
    if (inner.type !== "SwitchCase") return [];
    const { cases, discriminant } = inner.parent;
    const [value, before] = [stringOf(inner.test), cases[firstFrom(cases, startOf(inner)) - 1]];
    return value !== undefined && (!before || leaves(before, true)) ? { subject: discriminant, value } : [];
  });
}

/** The tests inside `limit` that decide whether `node` runs, innermost first. */
export function conditionsOn(node: Node, limit: Node): readonly Condition[] {
  const known = conditionsByNode(limit);
  let conditions = known.get(node);
  if (!conditions) known.set(node, (conditions = withoutImplied(allConditionsOn(node, limit))));
  return conditions;
}

const conditionsByNode = attached<Node, Map<Node, readonly Condition[]>>(() => new Map());

/** In the thousandth branch of a long choice, that the others were not taken says nothing more. */
function withoutImplied(conditions: Condition[]): Condition[] {
  const taken =
    conditions.length > LONG_BLOCK && conditions.findLast(({ test, outcome }) => outcome && equalityIn(test));
  const equality = taken ? equalityIn(taken.test) : undefined;
  const isImplied = ({ test, outcome }: Condition): boolean => {
    const other = outcome === false ? equalityIn(test) : undefined;
    return !!other && !!equality && other.value !== equality.value && isSameAccess(other.subject, equality.subject);
  };
  return equality ? conditions.filter((condition) => !isImplied(condition)) : conditions;
}

function allConditionsOn(node: Node, limit: Node): Condition[] {
  const conditions: Condition[] = [];
  let child = node;
  for (const parent of ancestorsOf(node, limit.parent ?? undefined)) {
    if ((parent.type === "IfStatement" || parent.type === "ConditionalExpression") && child !== parent.test) {
      conditions.push({ test: parent.test, outcome: child === parent.consequent, encloses: true });
    } else if (parent.type === "LogicalExpression" && child === parent.right) {
      conditions.push({ test: parent.left, outcome: parent.operator === "&&", encloses: true });
    } else if (parent.type === "SwitchStatement" && child !== parent.discriminant) {
      conditions.push({ test: parent.discriminant, outcome: undefined, encloses: true });
    }
    const statements = statementsOf(parent) ?? [];
    const exits = statements.length > LONG_BLOCK ? exitsOfLongBlock(parent) : statements;
    for (let at = exits.length - 1; at >= 0; at--) {
      const statement = exits[at] as Node;
      if (endOf(statement) <= startOf(child)) conditions.push(...earlyExits(statement));
    }
    child = parent;
  }
  return conditions;
}

/** Each call in a block asks about all the statements before it, and few of those can leave. */
const LONG_BLOCK = 20;
const exitsOfLongBlock = attached((block: Node) =>
  (statementsOf(block) ?? []).filter((one) => earlyExits(one).length > 0),
);

function earlyExits(statement: Node | null): Condition[] {
  if (statement?.type === "TryStatement") return earlyExits(statement.block);
  if (statement?.type === "BlockStatement") return statement.body.flatMap(earlyExits);
  if (statement?.type !== "IfStatement") return [];
  const { test, consequent, alternate } = statement;
  if (leaves(consequent, true)) return [{ test, outcome: false, encloses: false }, ...earlyExits(alternate)];
  if (leaves(alternate, true)) return [{ test, outcome: true, encloses: false }, ...earlyExits(consequent)];
  return [...earlyExits(consequent), ...earlyExits(alternate)];
}

/** The simple tests whose result follows from the result of the whole. */
export function provenBy(test: Node, outcome: boolean | undefined): { node: Node; holds: boolean }[] {
  const node = unwrap(test);
  if (outcome === undefined) return [];
  if (node.type === "UnaryExpression" && node.operator === "!") return provenBy(node.argument, !outcome);
  if (node.type !== "LogicalExpression") return [{ node, holds: outcome }];
  return node.operator === (outcome ? "&&" : "||")
    ? [node.left, node.right].flatMap((side) => provenBy(side, outcome))
    : [];
}

/** The statement of a block that holds `node`. */
export function statementAround(node: Node): Node {
  return node.parent && !statementsOf(node.parent) ? statementAround(node.parent) : node;
}

export const catchAround = (node: Node, limit: Node): TSESTree.CatchClause | undefined =>
  closest(node, (outer) => outer.type === "CatchClause", limit);

/** The `catch` clauses inside `limit` that a throw from `node` meets, nearest first. */
export function catchesFor(node: Node, limit: Node): TSESTree.CatchClause[] {
  return [...ancestorsOf(node, limit)].flatMap((outer) =>
    outer.type === "TryStatement" && outer.handler && contains(outer.block, node) ? outer.handler : [],
  );
}

export function isAwaited(node: Node): boolean {
  const { parent } = node;
  return (
    parent !== undefined &&
    parent !== null &&
    (parent.type === "AwaitExpression" || (withoutCasts(parent) !== parent && isAwaited(parent)))
  );
}

export function isReturned(node: Node): boolean {
  const outer = withWrappers(node);
  const { parent } = outer;
  return parent?.type === "ReturnStatement" || (parent?.type === "ArrowFunctionExpression" && parent.body === outer);
}

export function isDiscarded(node: Node): boolean {
  const { parent } = withWrappers(node);
  return parent?.type === "ExpressionStatement" || (parent?.type === "UnaryExpression" && parent.operator === "void");
}
