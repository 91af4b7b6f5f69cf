import type { TSESTree } from "@typescript-eslint/utils";
import { forEachChild } from "./children.ts";

export type Node = TSESTree.Node;
export type Identifier = TSESTree.Identifier;
export type FunctionNode =
  TSESTree.FunctionDeclaration | TSESTree.FunctionExpression | TSESTree.ArrowFunctionExpression;
export type ClassNode = TSESTree.ClassDeclaration | TSESTree.ClassExpression;
export type CallNode = TSESTree.CallExpression | TSESTree.NewExpression | TSESTree.TaggedTemplateExpression;
/** Something that runs as a unit: a function, or the top level of a file. */
export type Body = FunctionNode | TSESTree.Program;

/** Only ESLint's nodes have a `range`. On oxc's, it would take a third of the tree's memory. */
type Located = { range: readonly [number, number] } | { range?: undefined; start: number; end: number };

export const startOf = (node: Located): number => (node.range ? node.range[0] : node.start);
export const endOf = (node: Located): number => (node.range ? node.range[1] : node.end);
export const offsetsOf = (node: Located): [start: number, end: number] => [startOf(node), endOf(node)];

export const contains = (outer: Node, inner: Node): boolean =>
  outer.type === "Program" || (startOf(outer) <= startOf(inner) && endOf(inner) <= endOf(outer));

// Nodes come in so many shapes that each read of a field is a look-up in a table. The hottest tests read `type` once.

export function isFunction(node: Node | null | undefined): node is FunctionNode {
  const type = node?.type;
  return type === "ArrowFunctionExpression" || type === "FunctionExpression" || type === "FunctionDeclaration";
}

export const isClass = (node: Node): node is ClassNode =>
  node.type === "ClassDeclaration" || node.type === "ClassExpression";

export function isCall(node: Node | undefined): node is CallNode {
  const type = node?.type;
  return type === "CallExpression" || type === "NewExpression" || type === "TaggedTemplateExpression";
}

export const isLoop = (node: Node): boolean => /^(For|ForIn|ForOf|While|DoWhile)Statement$/.test(node.type);

/** The operand of syntax that changes nothing at run time: casts, `!` and the marker around `?.` chains. */
function wrapped(node: Node): Node | undefined {
  switch (node.type) {
    case "TSAsExpression":
    case "TSSatisfiesExpression":
    case "TSNonNullExpression":
    case "TSTypeAssertion":
    case "TSInstantiationExpression":
    case "ChainExpression":
      return node.expression;
    default:
      return undefined;
  }
}

export function withoutCasts(node: Node): Node {
  const inner = wrapped(node);
  return inner ? withoutCasts(inner) : node;
}

/** Also looks through `await` and the `(0, f)` of compiled code. */
export function unwrap(node: Node): Node {
  switch (node.type) {
    case "Identifier":
    case "MemberExpression":
    case "CallExpression":
      return node;
    case "AwaitExpression":
      return unwrap(node.argument);
    case "SequenceExpression":
      return unwrap(node.expressions.at(-1) ?? node);
    default: {
      const inner = wrapped(node);
      return inner ? unwrap(inner) : node;
    }
  }
}

/** The outermost expression that has the same value as `node`: the reverse of `unwrap`. */
export function withWrappers(node: Node): Node {
  const { parent } = node;
  return parent && (wrapped(parent) === node || parent.type === "AwaitExpression") ? withWrappers(parent) : node;
}

export const calleeOf = (call: CallNode): Node => (call.type === "TaggedTemplateExpression" ? call.tag : call.callee);

export const argumentsOf = (call: CallNode): readonly Node[] =>
  call.type === "TaggedTemplateExpression" ? [call.quasi] : call.arguments;

/** Whether a member of this name chains one promise to another. */
export const continuesPromise = (name: string | undefined): boolean => /^(then|catch|finally)$/.test(name ?? "");

/** `send` for `send(…)`, `client.send(…)` and `(0, client.send)(…)`. */
export function calleeName(call: CallNode): string | undefined {
  const callee = unwrap(calleeOf(call));
  return callee.type === "Identifier"
    ? callee.name
    : callee.type === "MemberExpression"
      ? memberName(callee)
      : undefined;
}

export function receiverOf(call: CallNode): Node | undefined {
  const callee = withoutCasts(calleeOf(call));
  return callee.type === "MemberExpression" ? callee.object : undefined;
}

/** The call that `node` is the callee of. */
export function callOn(node: Node): CallNode | undefined {
  const outer = withWrappers(node);
  return isCall(outer.parent) && calleeOf(outer.parent) === outer ? outer.parent : undefined;
}

/** The member access that `node` is the object of. */
export function memberOn(node: Node): TSESTree.MemberExpression | undefined {
  const outer = withWrappers(node);
  return outer.parent?.type === "MemberExpression" && outer.parent.object === outer ? outer.parent : undefined;
}

/** The call that takes `node` as an argument. */
export function callTaking(node: Node): CallNode | undefined {
  const outer = withWrappers(node);
  return isCall(outer.parent) && calleeOf(outer.parent) !== outer ? outer.parent : undefined;
}

export function stringOf(node: Node | null | undefined): string | undefined {
  const inner = node && withoutCasts(node);
  if (inner?.type === "Literal" && typeof inner.value === "string") return inner.value;
  if (inner?.type === "TemplateLiteral" && inner.expressions.length === 0) return inner.quasis[0]?.value.cooked ?? "";
  return undefined;
}

function nameOf(key: Node, computed: boolean): string | undefined {
  if (key.type === "PrivateIdentifier") return `#${key.name}`;
  if (key.type === "Identifier") return computed ? undefined : key.name;
  return key.type === "Literal" ? String(key.value) : stringOf(key);
}

export const memberName = (member: TSESTree.MemberExpression): string | undefined =>
  nameOf(member.property, member.computed);

export const keyName = (property: { key: Node; computed: boolean }): string | undefined =>
  nameOf(property.key, property.computed);

export function propertyNamed(object: Node | undefined, name: string | RegExp): TSESTree.Property | undefined {
  if (object?.type !== "ObjectExpression" && object?.type !== "ObjectPattern") return undefined;
  const properties: readonly Node[] = object.properties;
  return properties.findLast((property): property is TSESTree.Property => {
    const key = property.type === "Property" ? keyName(property) : undefined;
    return key !== undefined && (typeof name === "string" ? key === name : name.test(key));
  });
}

export function ancestorsOf(node: Node, limit?: Node): Node[] {
  const ancestors: Node[] = [];
  for (let at = node.parent; at && at !== limit; at = at.parent) ancestors.push(at);
  return ancestors;
}

export function closest<T extends Node>(node: Node, test: (node: Node) => node is T, limit?: Node): T | undefined;
export function closest(node: Node, test: (node: Node) => boolean, limit?: Node): Node | undefined;
export function closest(node: Node, test: (node: Node) => boolean, limit?: Node): Node | undefined {
  for (let at = node.parent; at && at !== limit; at = at.parent) if (test(at)) return at;
  return undefined;
}

export const functionAround = (node: Node): FunctionNode | undefined => closest(node, isFunction);

export const bodyAround = (node: Node): Body =>
  closest(node, (outer): outer is Body => isFunction(outer) || outer.type === "Program") ?? (node as Body);

/** The names and literals in some code: all that a guess may go by. */
export function spellingsIn(code: Node): string[] {
  const spellings: string[] = [];
  walk(code, (node) => {
    if (node.type === "Identifier" || node.type === "PrivateIdentifier") spellings.push(node.name);
    else if (node.type === "Literal") spellings.push(String(node.value));
    else if (node.type === "TemplateLiteral") spellings.push(...node.quasis.map(({ value }) => value.raw));
    return undefined;
  });
  return spellings;
}

export const spells = (code: Node, pattern: RegExp): boolean => spellingsIn(code).some((text) => pattern.test(text));

/** The name that a reader would call this function, object or call result by. */
export function declaredName(node: Node): string | undefined {
  if ((isFunction(node) || isClass(node)) && node.id) return node.id.name;
  const { parent } = withWrappers(node);
  switch (parent?.type) {
    case "VariableDeclarator":
      return parent.id.type === "Identifier" ? parent.id.name : undefined;
    case "Property":
    case "MethodDefinition":
    case "PropertyDefinition":
      return keyName(parent);
    case "AssignmentExpression":
      return accessPath(parent.left)?.names.at(-1);
    default:
      return undefined;
  }
}

export interface AccessPath {
  readonly root: Identifier | TSESTree.ThisExpression;
  /** The root's name, then each member's. */
  readonly names: readonly string[];
}

/** Matches `a`, `a.b[0].c` and `this.d`: expressions that can be evaluated twice without harm. */
export function accessPath(node: Node): AccessPath | undefined {
  const inner = withoutCasts(node);
  if (inner.type === "Identifier") return { root: inner, names: [inner.name] };
  if (inner.type === "ThisExpression") return { root: inner, names: ["this"] };
  if (inner.type !== "MemberExpression") return undefined;
  const [object, name] = [accessPath(inner.object), memberName(inner)];
  return object && name !== undefined ? { root: object.root, names: [...object.names, name] } : undefined;
}

/** Visits `node` and all below it, except below a node for which `visit` returns false. */
export function walk(node: Node, visit: (node: Node) => boolean | undefined): void {
  const step = (inner: Node): void => void (visit(inner) !== false && forEachChild(inner, step));
  step(node);
}

export function findAll<T extends Node>(node: Node, test: (node: Node) => node is T): T[] {
  const found: T[] = [];
  walk(node, (inner) => void (test(inner) && found.push(inner)));
  return found.sort((a, b) => startOf(a) - startOf(b));
}

export const awaitsIn = (node: Node): TSESTree.AwaitExpression[] =>
  findAll(node, (inner) => inner.type === "AwaitExpression");

/** False for the `b` of `a.b` and `{ b: 1 }`, and for labels. */
export function namesVariable(id: Identifier): boolean {
  const { parent } = id;
  switch (parent.type) {
    case "MemberExpression":
      return parent.object === id || parent.computed;
    case "Property":
    case "MethodDefinition":
    case "PropertyDefinition":
      return parent.value === id || parent.computed;
    case "ImportSpecifier":
    case "ExportSpecifier":
      return parent.local === id;
    case "LabeledStatement":
    case "BreakStatement":
    case "ContinueStatement":
    case "MetaProperty":
      return false;
    default:
      return true;
  }
}

export const variablesIn = (node: Node): Identifier[] =>
  findAll(node, (inner): inner is Identifier => inner.type === "Identifier" && namesVariable(inner));

export function isSameAccess(a: Node, b: Node): boolean {
  const [first, second] = [accessPath(a)?.names, accessPath(b)?.names];
  return first !== undefined && first.length === second?.length && first.every((name, at) => name === second[at]);
}

/** `db.pool.connect` for `db.pool.connect()`, or only the last name where the callee is no plain path. */
export const dottedCalleeName = (call: CallNode): string =>
  accessPath(calleeOf(call))?.names.join(".") ?? calleeName(call) ?? "";

/** The index of the first of the sorted nodes that starts at `offset` or later. */
export function firstFrom(nodes: readonly Node[], offset: number): number {
  let [low, high] = [0, nodes.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (startOf(nodes[middle] as Node) < offset) low = middle + 1;
    else high = middle;
  }
  return low;
}

export const isTrue = (node: Node | undefined): boolean => node?.type === "Literal" && node.value === true;

/** Whether a caller may give nothing for a parameter. */
export const mayBeLeftOut = (parameter: Node): boolean =>
  /^(AssignmentPattern|RestElement)$/.test(parameter.type) || ("optional" in parameter && parameter.optional === true);
