import type { TSESTree } from "@typescript-eslint/utils";
import type { SourceFile } from "../source.ts";
import { forEachChild } from "./children.ts";
import { closest, isFunction, namesVariable } from "./nodes.ts";
import type { Body, CallNode, ClassNode, FunctionNode, Identifier, Node } from "./nodes.ts";

export interface PatternPlace {
  /** The whole pattern, or the name itself where there is none. */
  readonly pattern: Node;
  /** The members that lead from the whole value to the name. */
  readonly path: string[];
  /** Default values on the way, innermost first, each with the members that are left. */
  readonly defaults: { readonly value: Node; readonly path: string[] }[];
}

/** A change to a variable after its declaration. */
export interface Write {
  /** The member that changes: empty for `x = value`, `["a"]` for `x.a = value` and `x.set("a", value)`. */
  readonly target: readonly string[];
  readonly value: Node;
  /** The members of `value` that are taken, where the assignment destructures. */
  readonly taken: readonly string[];
  /** The assignment or call. */
  readonly node: Node;
}

export interface Binding {
  readonly id: Identifier;
  readonly kind: "const" | "let" | "parameter" | "function" | "class" | "import" | "other";
  /** The declarator, function, class or import specifier. For a parameter, its function. */
  readonly declaration: Node;
  readonly scope: Node;
  /** Filled in when first needed. */
  place?: PatternPlace;
  references?: Identifier[];
  writes?: Write[];
}

/** What one function does itself, leaving out the functions inside it. */
export interface BodyIndex {
  readonly calls: CallNode[];
  readonly returns: TSESTree.ReturnStatement[];
  readonly functions: FunctionNode[];
}

export interface FileIndex {
  readonly bodies: Map<Body, BodyIndex>;
  readonly calls: CallNode[];
  readonly objects: TSESTree.ObjectExpression[];
  readonly classes: ClassNode[];
  readonly imports: TSESTree.ImportDeclaration[];
  readonly assignments: TSESTree.AssignmentExpression[];
  /** Each `++`, `--` and `delete`. */
  readonly updates: (TSESTree.UpdateExpression | TSESTree.UnaryExpression)[];
  readonly identifiers: Map<string, Identifier[]>;
  /** The names whose identifiers have been put in source order. */
  readonly sortedNames: Set<string>;
  readonly scopes: Map<Node, Map<string, Binding>>;
  /** Filled in by `bindingOf`. Null for a global. */
  readonly bindings: Map<Identifier, Binding | null>;
  readonly types: Map<string, TSESTree.TSInterfaceDeclaration | TSESTree.TSTypeAliasDeclaration>;
}

// Kept on the file: as the value of a WeakMap, a whole tree outlives the collections that should free it.
const INDEX = Symbol("index");

/** The one walk over a file's tree. It also links each node to its parent. */
export function indexOf(file: SourceFile & { [INDEX]?: FileIndex }): FileIndex {
  return (file[INDEX] ??= buildIndex(file.ast));
}

const BLOCKS = new Set<string>([
  "Program",
  "BlockStatement",
  "StaticBlock",
  "TSModuleBlock",
  "SwitchStatement",
  "ForStatement",
  "ForInStatement",
  "ForOfStatement",
]);
const isBlock = (node: Node): boolean => BLOCKS.has(node.type);

function buildIndex(program: TSESTree.Program): FileIndex {
  let body: BodyIndex = { calls: [], returns: [], functions: [] };
  const index: FileIndex = {
    bodies: new Map([[program, body]]),
    calls: [],
    objects: [],
    classes: [],
    imports: program.body.filter((statement) => statement.type === "ImportDeclaration"),
    assignments: [],
    updates: [],
    identifiers: new Map(),
    sortedNames: new Set(),
    scopes: new Map(),
    bindings: new Map(),
    types: new Map(),
  };

  const blockAround = (node: Node): Node => closest(node, isBlock) ?? program;

  function declare(pattern: Node | null, kind: Binding["kind"], declaration: Node, scope: Node): void {
    let bindings = index.scopes.get(scope);
    if (!bindings) index.scopes.set(scope, (bindings = new Map()));
    for (const id of namesBoundBy(pattern)) {
      if (!bindings.has(id.name))
        bindings.set(id.name, {
          id,
          kind,
          declaration,
          scope,
          place: undefined,
          references: undefined,
          writes: undefined,
        });
    }
  }

  function visitFunction(node: FunctionNode): void {
    if (node.id) declare(node.id, "function", node, node.type === "FunctionDeclaration" ? blockAround(node) : node);
    for (const parameter of node.params) declare(parameter, "parameter", node, node);
    const outer = body;
    outer.functions.push(node);
    index.bodies.set(node, (body = { calls: [], returns: [], functions: [] }));
    forEachChild(node, visit);
    body = outer;
  }

  function visit(node: Node, parent: Node): void {
    if (node.parent !== parent) node.parent = parent;
    switch (node.type) {
      case "Literal":
      case "JSXIdentifier":
      case "JSXText":
        return;
      case "Identifier":
        if (namesVariable(node)) {
          const sameName = index.identifiers.get(node.name);
          if (sameName) sameName.push(node);
          else index.identifiers.set(node.name, [node]);
        }
        return;
      case "MemberExpression":
      case "Property":
        break;
      case "FunctionDeclaration":
      case "FunctionExpression":
      case "ArrowFunctionExpression":
        return visitFunction(node);
      case "CallExpression":
      case "NewExpression":
      case "TaggedTemplateExpression":
        index.calls.push(node);
        body.calls.push(node);
        break;
      case "ReturnStatement":
        body.returns.push(node);
        break;
      case "ObjectExpression":
        index.objects.push(node);
        break;
      case "UnaryExpression":
      case "UpdateExpression":
        if (node.type === "UpdateExpression" || node.operator === "delete") index.updates.push(node);
        break;
      case "AssignmentExpression":
        index.assignments.push(node);
        break;
      case "VariableDeclaration": {
        const scope = node.kind === "var" ? (closest(node, isFunction) ?? program) : blockAround(node);
        const kind = node.kind === "let" || node.kind === "var" ? "let" : "const";
        for (const declarator of node.declarations) declare(declarator.id, kind, declarator, scope);
        break;
      }
      case "ClassDeclaration":
      case "ClassExpression":
        index.classes.push(node);
        declare(node.id, "class", node, node.type === "ClassDeclaration" ? blockAround(node) : node);
        break;
      case "ImportSpecifier":
      case "ImportDefaultSpecifier":
      case "ImportNamespaceSpecifier":
        declare(node.local, "import", node, program);
        break;
      case "TSImportEqualsDeclaration":
        declare(node.id, "import", node, program);
        break;
      case "CatchClause":
        declare(node.param, "other", node, node);
        break;
      case "TSDeclareFunction":
        // An overload leaves the name to the function itself.
        if (node.declare) declare(node.id, "other", node, blockAround(node));
        break;
      case "TSEnumDeclaration":
        declare(node.id, "other", node, blockAround(node));
        break;
      case "TSInterfaceDeclaration":
      case "TSTypeAliasDeclaration":
        index.types.set(node.id.name, node);
        return;
    }
    forEachChild(node, visit);
  }

  forEachChild(program, visit);
  return index;
}

export const variablesDeclaredBy = (statement: Node | undefined): Identifier[] =>
  statement?.type === "VariableDeclaration" ? statement.declarations.flatMap(({ id }) => namesBoundBy(id)) : [];

export function namesBoundBy(pattern: Node | null): Identifier[] {
  switch (pattern?.type) {
    case "Identifier":
      return [pattern];
    case "ObjectPattern":
      return pattern.properties.flatMap(namesBoundBy);
    case "ArrayPattern":
      return pattern.elements.flatMap(namesBoundBy);
    case "Property":
      return namesBoundBy(pattern.value);
    case "AssignmentPattern":
      return namesBoundBy(pattern.left);
    case "RestElement":
      return namesBoundBy(pattern.argument);
    case "TSParameterProperty":
      return namesBoundBy(pattern.parameter);
    default:
      return [];
  }
}

/** The expressions that a function can give back. */
export function returnedBy(file: SourceFile, fn: FunctionNode): Node[] {
  if (fn.body.type !== "BlockStatement") return [fn.body];
  const values: Node[] = [];
  for (const { argument } of indexOf(file).bodies.get(fn)?.returns ?? []) if (argument) values.push(argument);
  return values;
}
