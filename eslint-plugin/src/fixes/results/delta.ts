import { inputPathOf } from "../../analysis/handlers/handler.ts";
import { schemaFields } from "../../analysis/handlers/schema.ts";
import type { KnownOperation } from "../../analysis/operations/operation.ts";
import { addressOf, fieldsOf, payloadOf, withoutEncoding } from "../../analysis/operations/parts.ts";
import type { VagueResult } from "../../analysis/results/vague-results.ts";
import { alwaysPrecedes } from "../../analysis/syntax/control.ts";
import { accessPath, contains, keyName, unwrap, type Node } from "../../analysis/syntax/nodes.ts";
import { writesTo } from "../../analysis/syntax/scope.ts";
import { refTo, routeTo, type Ref } from "../../analysis/values/frame.ts";
import { callsIn, namesIn } from "../../analysis/values/origin.ts";
import { resolve, soleExpression } from "../../analysis/values/resolve.ts";
import { piecesOf } from "../../analysis/values/text.ts";
import { LARGE_FIELD, SECRET_FIELD } from "../../catalog/conventions.ts";
import { KEY_FIELD } from "../../catalog/http.ts";
import type { Rewrite } from "../edit/rewrite.ts";
import { isIdentifierName, propertyCode } from "../edit/style.ts";
import { isDeclaredAt, rootBinding, safePartAt } from "../edit/visible.ts";

interface Entry {
  readonly name: string;
  readonly code: string;
}

const MAX_ENTRIES = 12;

/** The values that were written and those that the sentence mentions, as `name: { to: value }`. */
export function deltaEntries(rewrite: Rewrite, result: VagueResult, place: Node): string[] {
  const { changes, answer, fn } = result;
  const entryFor = (value: Ref, name?: string): Entry[] => {
    const code = codeAt(rewrite, value, fn, place);
    const label = name ?? code?.match(/([\p{ID_Continue}$]+)\W*$/u)?.[1];
    return code !== undefined && label !== undefined && (name !== undefined || accessPath(value.node))
      ? [{ name: label, code }]
      : [];
  };
  const holesIn = (text: Ref): Entry[] => mentionsIn(text).flatMap((hole) => entryFor(hole));

  // What only one branch writes is not known to have been written.
  const sure = changes.filter(
    (change) => changes.length === 1 || alwaysPrecedes(routeTo(change.call)[fn.frame.depth]?.node ?? place, place),
  );
  const writtenBy = (change: KnownOperation): Entry[] => {
    const fields = fieldsOf(change).flatMap(({ name, value }) => entryFor(value, name));
    const wholes = payloadOf(change)
      .flatMap(withoutEncoding)
      .flatMap(
        (value) => inputFields(rewrite, result, value, place) ?? (isScalarPayload(change) ? entryFor(value) : []),
      );
    return [...fields, ...wholes];
  };
  const byAll = changes
    .map(writtenBy)
    .reduce((common, next) => common.filter(({ code }) => next.some((other) => other.code === code)));
  const stated = [...sure.flatMap(writtenBy), ...byAll, ...answer.sentences.flatMap(holesIn)];
  const entries =
    stated.length > 0
      ? stated
      : changes
          .flatMap(addressOf)
          .flatMap((address) => (accessPath(address.node) ? entryFor(address) : holesIn(address)));

  const isFit = ({ name, code }: Entry): boolean =>
    ![name, code.split(".").at(-1) ?? ""].some((word) =>
      [SECRET_FIELD, LARGE_FIELD, KEY_FIELD].some((kind) => kind.test(word)),
    );
  return entries
    .filter(
      (entry, at) =>
        isFit(entry) && entries.findIndex(({ name, code }) => name === entry.name || code === entry.code) === at,
    )
    .slice(0, MAX_ENTRIES)
    .map(({ name, code }) => propertyCode(name, `{ to: ${code} }`, rewrite.style));
}

const isScalarPayload = ({ known: { spec, request, statement, sdk } }: KnownOperation): boolean =>
  !request && !statement && spec.payload !== undefined && sdk.dialect === undefined && !sdk.packages.includes("fs");

/** The values that stand in a text as they are: not a count of them, and not under a condition. */
function mentionsIn(text: Ref): Ref[] {
  const whole = soleExpression(text);
  const [origin] = resolve(text);
  const lines = origin?.kind === "expression" && origin.ref.node.type === "ArrayExpression" ? origin.ref : undefined;
  if (lines?.node.type === "ArrayExpression")
    return lines.node.elements.flatMap((line) => (line ? mentionsIn(refTo(line, lines)) : []));
  const holes =
    whole?.node.type === "TemplateLiteral"
      ? whole.node.expressions.map((node) => refTo(node, whole))
      : whole
        ? piecesOf(whole)
        : [];
  return holes.flatMap((hole) => {
    if (typeof hole === "string") return [];
    const node = unwrap(hole.node);
    return node.type === "MemberExpression" && accessPath(node)?.names.at(-1) === "length"
      ? refTo(node.object, hole)
      : hole;
  });
}

/** Code that gives the value again at `place`, without running anything. */
function codeAt(rewrite: Rewrite, value: Ref, fn: Ref, place: Node): string | undefined {
  const literal = soleExpression(value)?.node;
  if (literal?.type === "Literal" && !("regex" in literal && literal.regex))
    return typeof literal.value === "string" ? rewrite.string(literal.value) : literal.raw;

  const isInside = (ref: Ref): boolean => ref.frame === fn.frame && contains(fn.node, ref.node);
  const [origin, ...others] = resolve(value, [], {
    until: (ref) => isInside(ref) && unwrap(ref.node).type !== "ObjectExpression",
  });
  if (origin?.kind !== "expression" || others.length > 0 || !isInside(origin.ref) || callsIn(origin.path).length > 0)
    return undefined;
  const { node } = origin.ref;
  const members = namesIn(origin.path);
  const binding = rootBinding(rewrite.file, node);
  if (
    !binding ||
    !contains(fn.node, binding.id) ||
    !isDeclaredAt(rewrite.file, binding, place) ||
    !members.every(isIdentifierName)
  )
    return undefined;
  const isChangedLater = writesTo(rewrite.file, binding).some(
    (write) => write.node.range[0] > node.range[0] && write.node.range[0] < place.range[0],
  );
  if (isChangedLater || safePartAt(rewrite.file, node, place) !== node || isWholeResponse(origin.ref, members))
    return undefined;
  return [rewrite.source(members.length > 0 || node.type === "ChainExpression" ? node : unwrap(node)), ...members].join(
    ".",
  );
}

function isWholeResponse(ref: Ref, members: readonly string[]): boolean {
  return (
    members.length === 0 &&
    resolve(ref).some(
      ({ kind, path }) =>
        kind !== "expression" && path.at(-1) === callsIn(path).at(-1) && namesIn(path).at(-1) === "json",
    )
  );
}

/** Where the tool's whole input or its rest is written, the schema says which fields that is. */
function inputFields(rewrite: Rewrite, { handler, fn }: VagueResult, value: Ref, place: Node): Entry[] | undefined {
  const object = soleExpression(value);
  const spreads =
    object?.node.type === "ObjectExpression"
      ? object.node.properties.flatMap((entry) => (entry.type === "SpreadElement" ? refTo(entry.argument, object) : []))
      : [value];
  const entries = spreads.flatMap((spread): Entry[] => {
    const code = codeAt(rewrite, spread, fn, place);
    const path = resolve(spread)
      .map((origin) => inputPathOf(handler, origin))
      .find(Boolean);
    if (code === undefined || !path || !handler.inputSchema) return [];
    const [name] = path;
    if (name !== undefined) return path.length === 1 ? [{ name, code }] : [];
    const holder = [...resolve(spread)]
      .map(({ trail }) => trail?.ref.node)
      .map((node) => node && rootBinding(rewrite.file, node)?.id.parent)
      .find(Boolean);
    const siblings =
      holder?.type === "RestElement" && holder.parent.type === "ObjectPattern" ? holder.parent.properties : [];
    const taken = siblings.map((entry) => (entry.type === "Property" ? keyName(entry) : undefined));
    return schemaFields(handler.inputSchema).flatMap((field) =>
      isIdentifierName(field.name) && !taken.includes(field.name)
        ? { name: field.name, code: `${code}.${field.name}` }
        : [],
    );
  });
  return entries.length > 0 ? entries : undefined;
}
