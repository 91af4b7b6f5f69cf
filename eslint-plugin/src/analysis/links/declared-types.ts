import { isReturned } from "../syntax/control.ts";
import { accessPath, functionAround, isClass, type Node } from "../syntax/nodes.ts";
import { lookup } from "../syntax/scope.ts";
import { refTo, type Ref } from "../values/frame.ts";
import { soleExpression } from "../values/resolve.ts";
import { declaredType } from "../values/types.ts";
import { annotationOf } from "../values/variables.ts";

/** A type's name, and the code that it is written in. */
export interface TypeName {
  readonly name: string;
  readonly at: Ref;
}

const MAX_BASES = 4;

/** The types that a class says it has, its bases' included, or that are written on an object or on its factory. */
export function typesClaimedBy(owner: Ref, depth = 0): TypeName[] {
  const { node } = owner;
  if (!isClass(node))
    return typesWrittenOn(node)
      .flatMap(namesOfType)
      .map((name) => ({ name, at: owner }));
  const written = [node.superClass ?? [], (node.implements ?? []).map(({ expression }) => expression)].flat();
  const base = node.superClass && depth < MAX_BASES ? soleExpression(refTo(node.superClass, owner)) : undefined;
  return [
    ...written.flatMap((one) => accessPath(one)?.names.at(-1) ?? []).map((name) => ({ name, at: owner })),
    ...(base && isClass(base.node) ? typesClaimedBy(base, depth + 1) : []),
  ];
}

function typesWrittenOn(value: Node): (Node | undefined)[] {
  const { parent } = value;
  if (parent?.type === "TSAsExpression" || parent?.type === "TSSatisfiesExpression")
    return [parent.typeAnnotation, ...typesWrittenOn(parent)];
  if (parent?.type === "VariableDeclarator") return [annotationOf(parent.id)];
  return isReturned(value) ? [functionAround(value)?.returnType?.typeAnnotation] : [];
}

function namesOfType(type: Node | undefined): string[] {
  if (type?.type === "TSIntersectionType" || type?.type === "TSUnionType") return type.types.flatMap(namesOfType);
  if (type?.type !== "TSTypeReference" || type.typeName.type === "ThisExpression") return [];
  const { name } = type.typeName.type === "Identifier" ? type.typeName : type.typeName.right;
  return name === "Promise" || name === "Readonly" ? namesOfType(type.typeArguments?.params[0]) : [name];
}

function declarationOf({ name, at }: TypeName): Node | undefined {
  const { file } = at.frame;
  const binding = lookup(file, name, file.ast);
  return (declaredType(at, name) ?? (binding && soleExpression(refTo(binding.id, at))))?.node;
}

/** Two modules may each have a `Provider`. Where either declaration is out of sight, the name decides. */
export function isSameType(a: TypeName, b: TypeName): boolean {
  if (a.name !== b.name) return false;
  const [first, second] = [declarationOf(a), declarationOf(b)];
  return !first || !second || first === second;
}

export function isOwnClass(type: TypeName): boolean {
  const declaration = declarationOf(type);
  return declaration !== undefined && isClass(declaration);
}
