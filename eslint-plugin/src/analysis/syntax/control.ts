import type { TSESTree } from "@typescript-eslint/utils";
import type { Event } from "./graph.ts";
import { attached } from "../attached.ts";
import { dominates, followEdge, graphOf, reaches, statementIn, type Graph, type Span } from "./graph.ts";
import { testMeantBy } from "./named-values.ts";
import {
  ancestorsOf,
  bodyAround,
  callOn,
  callTaking,
  calleeName,
  closest,
  contains,
  continuesPromise,
  endOf,
  firstFrom,
  isFunction,
  isSameAccess,
  memberName,
  startOf,
  stringOf,
  withWrappers,
  withoutCasts,
} from "./nodes.ts";
import type { CallNode, Node } from "./nodes.ts";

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
      return (!node.test || (node.test.type === "Literal" && node.test.value === true)) && !isBrokenOutOf(node);
    default:
      return false;
  }
}

const isBrokenOutOf = attached((loop: Node): boolean => {
  const graph = graphOf(bodyAround(loop));
  const { first, next } = graph.spans.get(loop) ?? {};
  const inside = next && first ? graph.events.slice(next.number, first.number) : [];
  return inside.some(
    (event) => event.node.type === "BreakStatement" && contains(loop, event.node) && followEdge(event, "next") === next,
  );
});

/** Whether one run, with no throw after it and no turn of a loop, can finish `first` and then come to `second`. */
export function canReach(first: Node, second: Node): boolean {
  if (contains(second, first)) return true;
  if (endOf(first) > startOf(second)) return false;
  const { graph, from, to, common, side } = eventsOf(first, second);
  if (common.type === "ConditionalExpression") return side === common.test;
  return from !== undefined && reaches(graph, from, to);
}

/** Whether every run that comes to `second` has finished `first` without a throw. */
export function alwaysPrecedes(first: Node, second: Node): boolean {
  if (!canReach(first, second)) return false;
  if (contains(second, first)) return true;
  const { graph, from, to, common } = eventsOf(first, second);
  const isOptional = (node: Node): boolean =>
    isFunction(node.parent) ||
    (node.parent?.type === "LogicalExpression" && node === node.parent.right) ||
    (node.parent?.type === "ConditionalExpression" && node !== node.parent.test);
  const mayBeSkipped = [first, ...ancestorsOf(first, common)].some(
    (node) => node.parent !== common && isOptional(node),
  );
  return !mayBeSkipped && common.type !== "TryStatement" && from !== undefined && dominates(graph, from, to);
}

interface EventPair {
  readonly graph: Graph;
  readonly from: Event | undefined;
  readonly to: Event;
  /** The innermost node that holds both, and its child that holds the first. */
  readonly common: Node;
  readonly side: Node;
}

/** In the function that holds both nodes. What lies in a callback counts where that is written. */
function eventsOf(first: Node, second: Node): EventPair {
  let side = first;
  while (side.parent && !contains(side.parent, second)) side = side.parent;
  const common = side.parent ?? side;
  const graph = graphOf(isFunction(common) || common.type === "Program" ? common : bodyAround(common));
  const spanOf = (node: Node): Span | undefined => graph.spans.get(statementIn(graph, node) ?? node);
  const isBlockEnd = second.type === "EmptyStatement" && !graph.spans.has(second) && graph.spans.has(second.parent);
  const to = (isBlockEnd ? spanOf(second)?.next : spanOf(second)?.first) ?? graph.entry;
  const isCompound = graph.spans.has(first) && /Statement$|Clause$|Case$/.test(first.type);
  const from = isCompound ? (leaves(first) ? undefined : spanOf(first)?.next) : (spanOf(first)?.first ?? graph.entry);
  return { graph, from, to, common, side };
}

export interface Condition {
  readonly test: Node;
  /** What the test gave, where control went on. Undefined for the subject of a `switch`. */
  readonly outcome: boolean | undefined;
  /** True when the node lies inside the branch, false when it follows an early exit. */
  readonly encloses: boolean;
  /** It encloses the node, and its other branch is an early exit. */
  readonly hasExit?: boolean;
  /** The early exit lies in a branch, so some runs come to the node without the test. */
  readonly mayBeSkipped?: boolean;
}

/** Whether the code turns away the runs that fail the test, and does not just skip a step for them. */
export const turnsRunsAway = ({ encloses, hasExit }: Condition): boolean => !encloses || hasExit === true;

interface Equality {
  readonly subject: Node;
  readonly value: string;
}

function equalityIn(test: Node): Equality | undefined {
  const node = testMeantBy(test);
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
      const outcome = child === parent.consequent;
      const hasExit = isEarlyExit(outcome ? parent.alternate : parent.consequent);
      conditions.push({ test: parent.test, outcome, encloses: true, hasExit });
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

/** A branch that leaves is an early exit even with an `else` after it. So is an `else` that ends in a throw. */
function isEarlyExit(branch: Node | null): boolean {
  if (branch?.parent?.type !== "IfStatement") return false;
  const last = statementsOf(branch)?.at(-1) ?? branch;
  return branch === branch.parent.consequent ? leaves(branch, true) : last.type === "ThrowStatement";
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
  return [...earlyExits(consequent), ...earlyExits(alternate)].map((exit) => ({ ...exit, mayBeSkipped: true }));
}

/** The simple tests whose result follows from the result of the whole. */
export function provenBy(
  test: Node,
  outcome: boolean | undefined,
  seen = new Set<Node>(),
): { node: Node; holds: boolean }[] {
  const node = testMeantBy(test);
  if (outcome === undefined || seen.size === seen.add(node).size) return [];
  if (node.type === "UnaryExpression" && node.operator === "!") return provenBy(node.argument, !outcome, seen);
  if (node.type !== "LogicalExpression") return [{ node, holds: outcome }];
  if (node.operator === (outcome ? "||" : "&&") && onlyGuardsAccess(node)) return provenBy(node.right, outcome, seen);
  return node.operator === (outcome ? "&&" : "||")
    ? [node.left, node.right].flatMap((side) => provenBy(side, outcome, seen))
    : [];
}

/** `rows && rows.length > 0` and `!rows || rows.length === 0` are one test each. */
function onlyGuardsAccess({ operator, left, right }: TSESTree.LogicalExpression): boolean {
  const value = operator === "&&" ? left : left.type === "UnaryExpression" && left.operator === "!" && left.argument;
  const subject =
    right.type === "BinaryExpression" ? right.left : right.type === "UnaryExpression" ? right.argument : right;
  return !!value && subject.type === "MemberExpression" && isSameAccess(subject.object, value);
}

/** The statement of a block that holds `node`. */
export function statementAround(node: Node): Node {
  return node.parent && !statementsOf(node.parent) ? statementAround(node.parent) : node;
}

export const catchAround = (node: Node, limit: Node): TSESTree.CatchClause | undefined =>
  closest(node, (outer) => outer.type === "CatchClause", limit);

/** The `catch` clauses inside `limit` that a throw from `node` meets, nearest first. */
export function catchesFor(node: Node, limit: Node): TSESTree.CatchClause[] {
  return ancestorsOf(node, limit).flatMap((outer) =>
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

/** The promise that settles after this one: that of a `.then(…)` on it, or of a `Promise.all([…])` around it. */
function promiseAfter(node: Node): CallNode | undefined {
  const { parent } = withWrappers(node);
  if (parent?.type === "MemberExpression") return continuesPromise(memberName(parent)) ? callOn(parent) : undefined;
  const join = parent?.type === "ArrayExpression" ? callTaking(parent) : undefined;
  return join && /^all(Settled)?$/.test(calleeName(join) ?? "") ? join : undefined;
}

/** Awaited by itself, or as a part of a promise that is. */
export function isAwaitedOrJoined(node: Node): boolean {
  if (isAwaited(node)) return true;
  const outer = promiseAfter(node);
  return outer !== undefined && isAwaitedOrJoined(outer);
}

/** Whether the code waits for the promise, or hands it to code that does. */
export function isWaitedFor(node: Node): boolean {
  if (isAwaited(node) || isReturned(node)) return true;
  const outer = promiseAfter(node);
  return outer !== undefined && isWaitedFor(outer);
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

export const isLetGo = (node: Node): boolean => isDiscarded(node) && !isAwaited(node);
