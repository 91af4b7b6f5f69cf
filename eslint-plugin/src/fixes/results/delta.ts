import { inputPathOf } from "../../analysis/handlers/handler.ts";
import { schemaFields } from "../../analysis/handlers/schema.ts";
import { isOnFile, type KnownOperation } from "../../analysis/operations/operation.ts";
import { addressOf, fieldsOf, payloadOf, withoutEncoding } from "../../analysis/operations/parts.ts";
import type { VagueResult } from "../../analysis/results/vague-results.ts";
import { alwaysPrecedes } from "../../analysis/syntax/control.ts";
import { accessPath, endOf, findAll, keyName, unwrap, type Node } from "../../analysis/syntax/nodes.ts";
import { ELEMENT } from "../../analysis/syntax/scope.ts";
import { refTo, routeTo, type Ref } from "../../analysis/values/frame.ts";
import { resolve, soleExpression } from "../../analysis/values/resolve.ts";
import { piecesOf } from "../../analysis/values/text.ts";
import { FREE_TEXT_FIELD, LARGE_FIELD, SECRET_FIELD } from "../../catalog/conventions.ts";
import { KEY_FIELD } from "../../catalog/http.ts";
import type { Rewrite } from "../edit/rewrite.ts";
import { isIdentifierName, propertyCode } from "../edit/style.ts";
import { rootBinding } from "../edit/visible.ts";
import { throughGuards } from "./outcome.ts";
import { codeAt } from "./value-code.ts";

interface Entry {
  readonly name: string;
  readonly code: string;
}

const MAX_ENTRIES = 12;

/** The values that were written and those that the sentence mentions, as `name: { to: value }`. */
export function deltaEntries(rewrite: Rewrite, result: VagueResult, place: Node): string[] {
  const { changes, answer, fn } = result;
  const entryFor = (value: Ref, name = accessPath(value.node)?.names.at(-1)): Entry[] => {
    const code = codeAt(rewrite, value, fn, place);
    return code !== undefined && name !== undefined && isFit({ name, code }) && !isDocument(value)
      ? [{ name, code }]
      : [];
  };
  const namedIn = (text: Ref): Entry[] => mentionsIn(text).flatMap((hole) => entryFor(hole));
  const writtenBy = (change: KnownOperation): Entry[] => [
    ...fieldsOf(change).flatMap(({ name, value }) => entryFor(value, name)),
    ...payloadOf(change)
      .flatMap(withoutEncoding)
      .flatMap(
        (value) =>
          inputFields(rewrite, result, value, place)?.filter(isFit) ??
          (isOneValue(change, value) ? entryFor(value) : []),
      ),
  ];

  // What only one branch writes is not known to have been written.
  const isSure = (change: KnownOperation): boolean =>
    changes.length === 1 || alwaysPrecedes(throughGuards(routeTo(change.call)[fn.frame.depth]?.node ?? place), place);
  const byAll = changes
    .map(writtenBy)
    .reduce((common, next) => common.filter(({ code }) => next.some((other) => other.code === code)));
  const stated = [...changes.filter(isSure).flatMap(writtenBy), ...byAll, ...answer.sentences.flatMap(namedIn)];
  // With no value to show, at least say which record it was.
  const addressed = (): Entry[] =>
    changes
      .flatMap(addressOf)
      .flatMap((address) => [...namedIn(address), ...entryFor(address)])
      .filter(({ name }) => !/url|base|host|^api$/i.test(name));
  const entries = stated.length > 0 ? stated : addressed();
  return entries
    .filter(
      (entry, at) =>
        entries.findIndex(({ name, code }) => name === entry.name || (code === entry.code && !isLiteralCode(code))) ===
        at,
    )
    .slice(0, MAX_ENTRIES)
    .map(({ name, code }) => propertyCode(name, `{ to: ${code} }`, rewrite.style));
}

const isLiteralCode = (code: string): boolean => /^(["'\d]|true$|false$|null$)/.test(code);

const isFit = ({ name, code }: Entry): boolean =>
  // Of `input.data.title.trim()`, the word that names the value is `title`.
  [name, ...(isLiteralCode(code) ? [] : (code.replace(/\.\w+\(/g, "(").match(/[\w$]+(?![\w$]|\??\.)/g) ?? []))].every(
    (word) => [SECRET_FIELD, LARGE_FIELD, KEY_FIELD].every((kind) => !kind.test(word)),
  );

/** Whether the code builds a list of records, or a record with a secret or a body in it, such as a batch of edits. */
function isDocument(value: Ref): boolean {
  const objectsAt = (path: string[]): Node[] =>
    resolve(value, path).flatMap((origin) =>
      origin.kind === "expression" && origin.path.length === 0 && origin.ref.node.type === "ObjectExpression"
        ? origin.ref.node
        : [],
    );
  const hasUnfitField = (object: Node): boolean =>
    findAll(object, (node) => node.type === "Property").some(
      (entry) => !isFit({ name: keyName(entry) ?? "", code: "" }),
    );
  return objectsAt([ELEMENT]).length > 0 || objectsAt([]).some(hasUnfitField);
}

/** Whether the payload is a single value, like a Redis string, and not a record or a file. */
function isOneValue(change: KnownOperation, value: Ref): boolean {
  const { spec, request, statement, sdk } = change.known;
  const takesValues = request ?? (!statement && spec.payload && !sdk.dialect && !isOnFile(change));
  return Boolean(takesValues) && resolve(value).every((origin) => origin.kind === "parameter");
}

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
    const [name, owner = ""] = accessPath(node)?.names.toReversed() ?? [];
    if (node.type !== "MemberExpression" || name !== "length") return hole;
    // A sentence gives the length of a text because the text is too long to repeat.
    const isOfText = /^\} ?(char|byte)/.test(hole.frame.file.text.slice(endOf(hole.node), endOf(hole.node) + 6));
    return isOfText || FREE_TEXT_FIELD.test(owner) ? [] : refTo(node.object, hole);
  });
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
