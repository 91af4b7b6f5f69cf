import type { TSESTree } from "@typescript-eslint/utils";
import { KEYS } from "eslint-visitor-keys";

type Node = TSESTree.Node;

const DECORATED = ["ClassDeclaration", "ClassExpression", "MethodDefinition", "PropertyDefinition"];
const CHILD_KEYS = new Map<string, readonly string[]>([
  ...Object.entries(KEYS).map(
    ([type, keys]) => [type, DECORATED.includes(type) ? ["decorators", ...keys] : keys] as const,
  ),
  ["TemplateLiteral", ["expressions"]],
  ["TSInterfaceDeclaration", []],
  ["TSTypeAliasDeclaration", []],
]);

const NOT_CODE = new Set(["parent", "range", "loc", "typeAnnotation", "returnType", "typeParameters", "typeArguments"]);

/** Visits the children that exist at run time. Syntax that ESTree lacks, such as TypeScript's, is asked for its own. */
export function forEachChild(node: Node, visit: (child: Node, parent: Node) => void): void {
  const fields = node as unknown as Record<string, Node | (Node | null)[] | null | undefined>;
  for (const key of CHILD_KEYS.get(node.type) ?? Object.keys(node).filter((name) => !NOT_CODE.has(name))) {
    const value = fields[key];
    if (Array.isArray(value)) {
      for (const item of value) if (item?.type) visit(item, node);
    } else if (value?.type) visit(value, node);
  }
}
