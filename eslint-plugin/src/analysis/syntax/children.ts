import type { TSESTree } from "@typescript-eslint/utils";
import { KEYS } from "eslint-visitor-keys";

type Node = TSESTree.Node;
type Visit = (child: Node, parent: Node) => void;

const DECORATED = ["ClassDeclaration", "ClassExpression", "MethodDefinition", "PropertyDefinition"];
const CHILD_KEYS = new Map<string, readonly string[]>([
  ...Object.entries(KEYS).map(
    ([type, keys]) => [type, DECORATED.includes(type) ? ["decorators", ...keys] : keys] as const,
  ),
  ["TSInterfaceDeclaration", []],
  ["TSTypeAliasDeclaration", []],
]);

const NOT_CODE = new Set(["parent", "range", "loc", "typeAnnotation", "returnType", "typeParameters", "typeArguments"]);

/** Visits the children that exist at run time. Syntax that ESTree lacks, such as TypeScript's, is asked for its own. */
export function forEachChild(node: Node, visit: Visit): void {
  // The commonest nodes are spelled out, which is several times as fast as asking for their keys.
  switch (node.type) {
    case "Identifier":
    case "Literal":
      return;
    case "MemberExpression":
      visit(node.object, node);
      return visit(node.property, node);
    case "Property":
      visit(node.key, node);
      return visit(node.value, node);
    case "CallExpression":
      visit(node.callee, node);
      return visitAll(node.arguments, node, visit);
    case "ObjectExpression":
      return visitAll(node.properties, node, visit);
    case "BlockStatement":
      return visitAll(node.body, node, visit);
    case "ExpressionStatement":
    case "JSXExpressionContainer":
      return visit(node.expression, node);
    case "VariableDeclaration":
      return visitAll(node.declarations, node, visit);
    case "VariableDeclarator":
      visit(node.id, node);
      return node.init ? visit(node.init, node) : undefined;
    case "AwaitExpression":
    case "UnaryExpression":
    case "SpreadElement":
      return visit(node.argument, node);
    case "ReturnStatement":
      return node.argument ? visit(node.argument, node) : undefined;
    case "BinaryExpression":
    case "LogicalExpression":
    case "AssignmentExpression":
      visit(node.left, node);
      return visit(node.right, node);
    case "TemplateLiteral":
      return visitAll(node.expressions, node, visit);
    case "ObjectPattern":
      return visitAll(node.properties, node, visit);
    case "ArrowFunctionExpression":
      visitAll(node.params, node, visit);
      return visit(node.body, node);
    case "JSXAttribute":
      visit(node.name, node);
      return node.value ? visit(node.value, node) : undefined;
    default:
      return visitByKeys(node, visit);
  }
}

function visitAll(children: readonly Node[], parent: Node, visit: Visit): void {
  for (const child of children) visit(child, parent);
}

function visitByKeys(node: Node, visit: Visit): void {
  const fields = node as unknown as Record<string, Node | (Node | null)[] | null | undefined>;
  for (const key of CHILD_KEYS.get(node.type) ?? Object.keys(node).filter((name) => !NOT_CODE.has(name))) {
    const value = fields[key];
    if (Array.isArray(value)) {
      for (const item of value) if (item?.type) visit(item, node);
    } else if (value?.type) visit(value, node);
  }
}
