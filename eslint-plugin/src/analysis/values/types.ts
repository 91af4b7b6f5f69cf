import { sdksOfPackage } from "../../catalog/index.ts";
import { indexOf } from "../syntax/file-index.ts";
import { isClass, isFunction, keyName, type Node } from "../syntax/nodes.ts";
import { ELEMENT, lookup } from "../syntax/scope.ts";
import { fileFrame, type Ref } from "./frame.ts";
import { importedFile } from "./modules.ts";
import { INSTANCE, type Origin, type Path, type Search, type Trail } from "./origin.ts";

const MAX_TYPE_DEPTH = 8;
const SAME_MEMBERS = /^(Promise|Awaited|Readonly|Partial|Required|NonNullable|Pick|Omit|InstanceType)$/;

/** Adds what the written type says, where following the value itself did not lead to anything known. */
export function withType(
  search: Search,
  origins: Origin[],
  at: Ref,
  type: Node | undefined,
  path: Path,
  trail: Trail,
): Origin[] {
  const isKnown = (origin: Origin): boolean =>
    origin.kind === "expression"
      ? origin.ref.node.type !== "Literal"
      : origin.kind === "package" && sdksOfPackage(origin.name).length > 0;
  return search.byType && type && !origins.some(isKnown)
    ? [...origins, ...followType(search, at, type, path, trail)]
    : origins;
}

/** What a written type says about a value. `at` is the code that the type was written on. */
function followType(search: Search, at: Ref, type: Node | undefined, path: Path, trail: Trail, depth = 0): Origin[] {
  if (!type || depth > MAX_TYPE_DEPTH || path.length === 0) return [];
  const inner = (next: Node | undefined, steps = path): Origin[] =>
    followType(search, at, next, steps, trail, depth + 1);
  const member = (members: readonly Node[]): Origin[] =>
    members.flatMap((node) =>
      node.type === "TSPropertySignature" && keyName(node) === path[0]
        ? inner(node.typeAnnotation?.typeAnnotation, path.slice(1))
        : [],
    );
  switch (type.type) {
    case "TSUnionType":
    case "TSIntersectionType":
      return type.types.flatMap((one) => inner(one));
    case "TSArrayType":
      return path[0] === ELEMENT ? inner(type.elementType, path.slice(1)) : [];
    case "TSTypeLiteral":
      return member(type.members);
    case "TSTypeAliasDeclaration":
      return inner(type.typeAnnotation);
    case "TSInterfaceDeclaration":
      return member(type.body.body);
    case "TSTypeQuery":
      return followName(search, at, qualifiedName(type.exprName), path, trail);
    case "TSTypeReference": {
      const names = qualifiedName(type.typeName);
      const [name = "", argument] = [names[0], type.typeArguments?.params[0]];
      if (SAME_MEMBERS.test(name)) return inner(argument);
      if (name === "ReturnType") return followReturnType(search, at, argument, path, trail);
      const constraint = constraintOf(at.node, name);
      if (constraint) return inner(constraint);
      const declared = declaredType(at, name);
      if (path.length === 1) search.inProject?.noteType(names.at(-1) ?? "", declared ?? at, declared);
      if (declared) return followType(search, declared, declared.node, path, trail, depth + 1);
      return followName(search, at, names, [INSTANCE, ...path], trail);
    }
    default:
      return [];
  }
}

/** The `Desk` of `<T extends Desk>`, on the function or the class around the place where `T` is written. */
function constraintOf(place: Node, name: string): Node | undefined {
  for (let owner: Node | undefined = place; owner; owner = owner.parent) {
    const parameters = isFunction(owner) || isClass(owner) ? owner.typeParameters?.params : undefined;
    const parameter = parameters?.find((one) => one.name.name === name);
    if (parameter) return parameter.constraint ?? undefined;
  }
  return undefined;
}

function qualifiedName(node: Node): string[] {
  if (node.type === "TSQualifiedName") return [...qualifiedName(node.left), node.right.name];
  return node.type === "Identifier" ? [node.name] : [];
}

function followName(search: Search, at: Ref, [name = "", ...members]: string[], path: Path, trail: Trail): Origin[] {
  const binding = lookup(at.frame.file, name, at.node);
  // A type that nobody imports is ambient, such as Cloudflare's `KVNamespace`.
  if (!binding) return [{ kind: "global", name, path: [...members, ...path], trail }];
  return search.follow({ node: binding.id, frame: at.frame }, [...members, ...path], trail);
}

function followReturnType(search: Search, at: Ref, query: Node | undefined, path: Path, trail: Trail): Origin[] {
  return query?.type === "TSTypeQuery"
    ? followName(search, at, qualifiedName(query.exprName), [INSTANCE, ...path], trail)
    : [];
}

/** The interface or alias of that name, in this file or in the one that it is imported from. */
export function declaredType(at: Ref, name: string): Ref | undefined {
  const { world, file } = at.frame;
  const local = indexOf(file).types.get(name);
  if (local) return { node: local, frame: fileFrame(world, file) };
  // The nodes of a type have no parents, and an import is always at the top.
  const specifier = lookup(file, name, file.ast)?.declaration;
  if (specifier?.type !== "ImportSpecifier" || specifier.parent.type !== "ImportDeclaration") return undefined;
  const source = importedFile(at.frame, specifier.parent.source.value);
  const node = source && indexOf(source).types.get(keyName({ key: specifier.imported, computed: false }) ?? "");
  return source && node ? { node, frame: fileFrame(world, source) } : undefined;
}

/** The properties that a type spells out. */
export function memberNames(type: Node | undefined): string[] {
  if (type?.type === "TSTypeAliasDeclaration") return memberNames(type.typeAnnotation);
  const members =
    type?.type === "TSInterfaceDeclaration" ? type.body.body : type?.type === "TSTypeLiteral" ? type.members : [];
  return members.flatMap((member) => (member.type === "TSPropertySignature" ? (keyName(member) ?? []) : []));
}
