import { runsPerItem } from "../handlers/retries.ts";
import { ID_FIELD } from "../heuristics/fields.ts";
import { SEQUENCE, WORTH } from "../heuristics/limits.ts";
import { OWN_UPKEEP } from "../heuristics/records.ts";
import { PLACE_IN_WORK } from "../heuristics/state-files.ts";
import { payloadOf, withoutEncoding } from "../operations/parts.ts";
import type { KnownOperation } from "../operations/operation.ts";
import { indexOf } from "../syntax/file-index.ts";
import {
  accessPath,
  closest,
  argumentsOf,
  calleeName,
  functionAround,
  isCall,
  keyName,
  memberName,
  receiverOf,
  unwrap,
  type Node,
} from "../syntax/nodes.ts";
import { bindingOf } from "../syntax/scope.ts";
import { refTo, type Ref } from "../values/frame.ts";
import { resolve, soleExpression } from "../values/resolve.ts";
import { stopsOn } from "../values/origin.ts";
import { declaredType } from "../values/types.ts";
import { annotationOf } from "../values/variables.ts";
import { attached } from "../attached.ts";
import type { SourceFile } from "../source.ts";

// What a file holds tells what its loss costs, whatever the file is called.

const valuesOf = (write: KnownOperation): Ref[] => payloadOf(write).flatMap(withoutEncoding);

/** A list or a table to which the program adds one entry at a time. Nothing can make it again. */
export const holdsEntries = (write: KnownOperation): boolean =>
  valuesOf(write)
    .flatMap((value) => [
      value,
      ...resolve(value).flatMap(({ trail }) => stopsOn(trail).flatMap(({ ref, whole }) => (whole ? ref : []))),
    ])
    .some(({ node, frame }) =>
      partsOf(node).some((part) => grownIn(frame.file).some((grown) => isWithin(frame.file, grown, part))),
    );

/** The `users` of `{ users }`, `[...users.values()]` and `Object.fromEntries(users)`. */
function partsOf(value: Node): Node[] {
  const node = unwrap(value);
  if (node.type === "SpreadElement") return partsOf(node.argument);
  if (node.type === "Property") return partsOf(node.value);
  if (node.type === "ObjectExpression") return node.properties.flatMap(partsOf);
  if (node.type === "ArrayExpression") return node.elements.flatMap((one) => (one ? partsOf(one) : []));
  if (!isCall(node)) return accessPath(node) ? [node] : [];
  const name = calleeName(node) ?? "";
  const source = /^(from|fromEntries)$/.test(name)
    ? argumentsOf(node)[0]
    : /^(values|entries)$/.test(name)
      ? receiverOf(node)
      : undefined;
  return source ? partsOf(source) : [];
}

/** The collections of a file that gain an entry outside a loop. One that a loop fills is made anew each time. */
const grownIn = attached((file: SourceFile): Node[] => {
  const { calls, assignments } = indexOf(file);
  const added = calls.flatMap((call) =>
    /^(push|unshift|add|set)$/.test(calleeName(call) ?? "") ? (receiverOf(call) ?? []) : [],
  );
  const keyed = assignments.flatMap(({ left }) =>
    left.type === "MemberExpression" && memberName(left) === undefined ? left.object : [],
  );
  return [...added, ...keyed].filter((one) => !closest(one, runsPerItem, functionAround(functionAround(one) ?? one)));
});

function isWithin(file: SourceFile, inner: Node, outer: Node): boolean {
  const [long, short] = [accessPath(inner), accessPath(outer)];
  if (!long || !short || !short.names.every((name, at) => name === long.names[at])) return false;
  return (
    long.root.type !== "Identifier" ||
    short.root.type !== "Identifier" ||
    bindingOf(file, long.root) === bindingOf(file, short.root)
  );
}

/** A few plain values, none of which says how far some work has come. The next write gives them all again. */
export function holdsStatus(write: KnownOperation): boolean {
  const [value, other] = valuesOf(write);
  const names = value && !other ? (plainFieldsOf(value) ?? plainFieldsOfType(value)) : undefined;
  return (
    !!names?.length &&
    !names.some((name) => [ID_FIELD, OWN_UPKEEP, SEQUENCE, WORTH, PLACE_IN_WORK].some((kind) => kind.test(name)))
  );
}

function plainFieldsOf(value: Ref): string[] | undefined {
  const object = soleExpression(value);
  if (object?.node.type !== "ObjectExpression") return undefined;
  const names = object.node.properties.map((one) =>
    one.type === "Property" && isPlain(refTo(one.value, object)) ? keyName(one) : undefined,
  );
  return names.every((name) => name !== undefined) ? names : undefined;
}

function isPlain(value: Ref): boolean {
  const type = typeOf(value);
  if (type) return isPlainType(type);
  const origins = resolve(value);
  return (
    origins.length > 0 &&
    origins.every((origin) =>
      origin.kind === "global"
        ? /^(Date|Math|Number|String|Boolean|parseInt|parseFloat)$/.test(origin.name)
        : origin.kind === "expression" &&
          /^(Literal|TemplateLiteral|(Binary|Unary)Expression)$/.test(origin.ref.node.type),
    )
  );
}

function typeOf({ node, frame }: Ref): Node | undefined {
  const binding = node.type === "Identifier" ? bindingOf(frame.file, node) : undefined;
  return binding && annotationOf(binding.id);
}

const isPlainType = (type: Node): boolean =>
  type.type === "TSUnionType"
    ? type.types.every(isPlainType)
    : /^TS((String|Number|Boolean|Null|Undefined)Keyword|LiteralType)$/.test(type.type);

function plainFieldsOfType(value: Ref): string[] | undefined {
  const written = typeOf(value);
  const named =
    written?.type === "TSTypeReference" && written.typeName.type === "Identifier"
      ? declaredType(value, written.typeName.name)?.node
      : written;
  const type = named?.type === "TSTypeAliasDeclaration" ? named.typeAnnotation : named;
  const members =
    type?.type === "TSTypeLiteral"
      ? type.members
      : type?.type === "TSInterfaceDeclaration" && !type.extends?.length
        ? type.body.body
        : undefined;
  const names = members?.map((one) =>
    one.type === "TSPropertySignature" && one.typeAnnotation && isPlainType(one.typeAnnotation.typeAnnotation)
      ? keyName(one)
      : undefined,
  );
  return names?.every((name) => name !== undefined) ? names : undefined;
}
