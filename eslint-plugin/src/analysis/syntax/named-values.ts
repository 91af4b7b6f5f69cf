// A constant that only gives a name to a test or an answer is read as if its value stood in its place.
import { attached } from "../attached.ts";
import { forEachChild } from "./children.ts";
import { namesBoundBy } from "./file-index.ts";
import {
  closest,
  endOf,
  functionAround,
  startOf,
  unwrap,
  variablesIn,
  withoutCasts,
  type Identifier,
  type Node,
} from "./nodes.ts";

/** By name, the values of the constants that a block, a loop or a `catch` declares. Those of its other variables are undefined. */
const valuesDeclaredIn = attached((scope: Node): Map<string, Node | undefined> => {
  const values = new Map<string, Node | undefined>();
  if (scope.type === "CatchClause") for (const { name } of namesBoundBy(scope.param)) values.set(name, undefined);
  forEachChild(scope, (one) => {
    if (one.type !== "VariableDeclaration") return;
    for (const { id, init } of one.declarations)
      for (const bound of namesBoundBy(id))
        values.set(bound.name, (one.kind === "const" && bound === id && init) || undefined);
  });
  return values;
});

const DECLARES = /^(BlockStatement|SwitchCase|CatchClause|For\w*Statement)$/;

const mentionsByName = attached((block: Node): Map<string, number> => {
  const counts = new Map<string, number>();
  for (const { name } of variablesIn(block)) counts.set(name, (counts.get(name) ?? 0) + 1);
  return counts;
});

/** The value of a constant of the function that reads it, and whether nothing else reads it. */
function constantAt(id: Identifier): { value: Node; isReadOnce(): boolean } | undefined {
  const declares = (outer: Node): boolean => DECLARES.test(outer.type) && valuesDeclaredIn(outer).has(id.name);
  const scope = closest(id, declares, functionAround(id));
  const value = scope && valuesDeclaredIn(scope).get(id.name);
  if (!scope || !value || endOf(value) > startOf(id)) return undefined;
  return { value, isReadOnce: () => mentionsByName(scope).get(id.name) === DECLARED_AND_READ };
}

const DECLARED_AND_READ = 2;

const isBoolean = (node: Node): boolean =>
  node.type === "LogicalExpression"
    ? node.operator === "&&" || [node.left, node.right].map(unwrap).some(isBoolean)
    : "operator" in node && /^([<>]=?|[=!]==?|!|in|instanceof)$/.test(node.operator);

/** The test that is meant: `used >= limit` for the `isFull` of `const isFull = used >= limit`. */
export function testMeantBy(test: Node): Node {
  const node = unwrap(test);
  const constant = node.type === "Identifier" ? constantAt(node) : undefined;
  if (!constant) return node;
  // What is waited for is a record or a reply, and is followed as a value.
  const value = withoutCasts(constant.value);
  return isBoolean(value) || (value.type !== "AwaitExpression" && constant.isReadOnce()) ? testMeantBy(value) : node;
}

/** The value that is meant: `{ ok: true }` for the `result` of `const result = { ok: true }; return result`. */
export function answerMeantBy(answer: Node): Node {
  const node = unwrap(answer);
  const constant = node.type === "Identifier" ? constantAt(node) : undefined;
  return constant?.isReadOnce() ? unwrap(constant.value) : node;
}

/** The simple tests that a condition is made of, each once. */
export function testsIn(condition: Node, seen = new Set<Node>()): Node[] {
  const node = testMeantBy(condition);
  if (seen.size === seen.add(node).size) return [];
  if (node.type === "UnaryExpression" && node.operator === "!") return testsIn(node.argument, seen);
  return node.type === "LogicalExpression" ? [...testsIn(node.left, seen), ...testsIn(node.right, seen)] : [node];
}

/** The name that the code gives to a test, or to one that it is a part of. */
export function nameOfTest({ parent }: Node): string | undefined {
  if (parent?.type === "VariableDeclarator") return parent.id.type === "Identifier" ? parent.id.name : undefined;
  return parent && /^(Logical|Chain)Expression$/.test(parent.type) ? nameOfTest(parent) : undefined;
}
