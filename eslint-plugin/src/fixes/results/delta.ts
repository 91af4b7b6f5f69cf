import { toolNameAt } from "../../analysis/handlers/branches.ts";
import { inputPathOf, type Handler } from "../../analysis/handlers/handler.ts";
import { fieldsNamed, schemaFields } from "../../analysis/handlers/schema.ts";
import { ID_FIELD, LARGE_FIELD, SECRET_FIELD } from "../../analysis/heuristics/fields.ts";
import { SECRET_WORD } from "../../analysis/heuristics/outcomes.ts";
import { CONVERTS } from "../../analysis/heuristics/pure-calls.ts";
import { isOnOwnStore } from "../../analysis/model/consequence.ts";
import { isOnFile, type KnownOperation } from "../../analysis/operations/operation.ts";
import { addressOf, fieldsOf, payloadOf, withoutEncoding } from "../../analysis/operations/parts.ts";
import type { VagueResult } from "../../analysis/results/vague-results.ts";
import { alwaysPrecedes } from "../../analysis/syntax/control.ts";
import { accessPath, calleeName, keyName, startOf, unwrap, type Node } from "../../analysis/syntax/nodes.ts";
import { bindingOf, writesTo } from "../../analysis/syntax/scope.ts";
import { refTo, routeTo, sourceOf, type Ref } from "../../analysis/values/frame.ts";
import { callsIn, stopsOn } from "../../analysis/values/origin.ts";
import { resolve, soleExpression } from "../../analysis/values/resolve.ts";
import { KEY_FIELD } from "../../catalog/http.ts";
import { wordsIn } from "../../catalog/words.ts";
import type { Rewrite } from "../edit/rewrite.ts";
import { isIdentifierName, propertyCode } from "../edit/style.ts";
import { rootBinding } from "../edit/visible.ts";
import { throughGuards } from "./outcome.ts";
import { partsOf } from "./sentence.ts";
import { codeAt } from "./value-code.ts";

interface Entry {
  readonly name: string;
  readonly code: string;
}

const MAX_ENTRIES = 12;
const PLAIN_LITERAL = /^(true|false|null|\d{1,3}|["']([a-z_ -]{1,20}|[A-Z_]{1,20})["'])$/;

/** The fields that were written with a value that the model knows already, as `name: { to: value }`. */
export function deltaEntries(rewrite: Rewrite, result: VagueResult, place: Node): string[] {
  const { handler, changes, exit, fn } = result;
  // In `set_secret({ name, value })`, no input's own name tells.
  if (isSecret(toolNameAt(handler, exit) ?? "")) return [];
  const writtenBy = (change: KnownOperation): Entry[] => entriesOf(rewrite, result, change, place);

  // What only one branch writes is not known to have been written.
  const isSure = (change: KnownOperation): boolean =>
    changes.length === 1 || alwaysPrecedes(throughGuards(routeTo(change.call)[fn.frame.depth]?.node ?? place), place);
  const byAll = changes
    .map(writtenBy)
    .reduce((common, next) =>
      common.filter(({ name, code }) => next.some((other) => other.name === name && other.code === code)),
    );
  const entries = [...changes.filter(isSure).flatMap(writtenBy), ...byAll];
  const namesOf = (change: KnownOperation): string[] => [...new Set(fieldsOf(change).map(({ name }) => name))];
  // A field that two writes set, one after the other, ends as the second has it, which may not be known.
  const isSetOnce = (name: string): boolean => changes.filter((one) => namesOf(one).includes(name)).length <= 1;
  return entries
    .filter(({ name }) => isSetOnce(name) || byAll.some((entry) => entry.name === name))
    .filter((entry, at, all) => all.findIndex(({ name }) => name === entry.name) === at)
    .slice(0, MAX_ENTRIES)
    .map(({ name, code }) => propertyCode(name, `{ to: ${code} }`, rewrite.style));
}

function entriesOf(rewrite: Rewrite, result: VagueResult, change: KnownOperation, place: Node): Entry[] {
  const payloads = payloadOf(change).flatMap(withoutEncoding);
  if (!storesPayload(change) || isSecret(change.label) || payloads.some(isChangedOnTheWay)) return [];
  const codeOf = (value: Ref): string | undefined => codeAt(rewrite, value, result.fn, place)?.code;
  const holesIn = (text: Ref): Ref[] => partsOf(text).filter((part) => typeof part !== "string");
  const shown = result.answer.sentences.flatMap(holesIn).map(codeOf);
  const entryFor = (value: Ref, name: string | undefined): Entry[] => {
    const again = codeAt(rewrite, value, result.fn, place);
    const isKnown =
      again &&
      (shown.includes(again.code) ||
        (again.parts.length > 0 &&
          again.parts.every(({ access, members }) => isOpenInput(result.handler, access, members))));
    const code = isKnown ? again.code : plainLiteral(rewrite, value, again?.code);
    return code !== undefined && name !== undefined ? [{ name, code }] : [];
  };

  const fields = fieldsOf(change).filter(({ value }) => !mayBeOverwritten(value.node));
  const entries = [
    ...fields.flatMap(({ name, value }) => entryFor(value, name)),
    ...payloads.flatMap(
      (value) =>
        inputFields(rewrite, result, value, place) ??
        (payloads.length === 1 && isOneValue(change, value)
          ? entryFor(value, accessPath(value.node)?.names.at(-1))
          : []),
    ),
  ];
  const addresses = addressOf(change).flatMap((address) => [address, ...holesIn(address)].map(codeOf));
  const { request, statement, spec } = change.known;
  // Only a store keeps apart what picks the record and what is written to it.
  const isAddress = ({ name, code }: Entry): boolean =>
    !statement &&
    !spec.filter &&
    (addresses.includes(code) ||
      ((!!request || !spec.payload) && (ID_FIELD.test(name) || /^(owner|repo)$/.test(name))));
  const isSetOnce = ({ name }: Entry): boolean => fieldsOf(change).filter((field) => field.name === name).length <= 1;
  // A transaction with `data` goes `to` a contract, and not to whoever gets something by it.
  const isContract = ({ name }: Entry): boolean =>
    name === "to" && change.movesMoney && fields.some((one) => one.name === "data");
  const fit = entries.filter(
    (entry) => isFit(entry.name) && !isAddress(entry) && !isContract(entry) && isSetOnce(entry),
  );
  // A constant tells what became of a record, but not which one was made.
  if (!/^(create|send)$/.test(change.does ?? "")) return fit;
  if (fit.every(({ code }) => PLAIN_LITERAL.test(code))) return [];
  // A provider's flags, such as `confirm`, say how to do it, and nothing of what was made.
  const isOption = ({ code }: Entry): boolean => !isOnOwnStore(change) && /^(true|false)$/.test(code);
  return fit.filter((entry) => !isOption(entry));
}

/** Whether each field of the payload ends up as it is given: not added to, and not on one of two paths. */
function storesPayload({ does, known: { spec, statement, request, api } }: KnownOperation): boolean {
  if (does === "delete" || spec.adds) return false;
  if (statement) return !/do update|on duplicate/i.test(statement.text);
  if (request) return !/graphql|rpc/i.test(request.address);
  // An update that names no payload has the record's address among its fields.
  return does === "update" ? spec.payload !== undefined && !api.dotted.endsWith("upsert") : true;
}

const isSecret = (name: string): boolean =>
  SECRET_FIELD.test(name) || wordsIn(name).some((word) => SECRET_WORD.test(word));

const isFit = (name: string): boolean => !isSecret(name) && !LARGE_FIELD.test(name) && !KEY_FIELD.test(name);

/** A field that may hold anything, or that the schema fills in by itself. */
const UNSEEN_CONTENT =
  /\b(object|record|any|unknown|json|transform|preprocess|pipe)\b|\bdefault\((?!["'\d]|true|false)/i;

function isOpenField(handler: Handler, path: readonly string[]): boolean {
  const isTold = (schema: string): boolean =>
    SECRET_FIELD.test(schema) || (path.length === 1 && UNSEEN_CONTENT.test(schema.replace(/describe\(.*/s, "")));
  return (
    path.length > 0 &&
    path.every(isFit) &&
    !fieldsNamed(handler, path).some(({ property }) => isTold(sourceOf(property)))
  );
}

/** Whether the value is one that the model gave, and no secret. */
function isOpenInput(handler: Handler, access: Ref, members: readonly string[]): boolean {
  return (
    !isChangedOnTheWay(access) &&
    resolve(access, members).every((origin) => {
      const calls = callsIn(origin.path);
      const path = inputPathOf(handler, origin);
      const isPure = calls.every(({ node }) => CONVERTS.test(calleeName(node) ?? ""));
      return path !== undefined && isPure && isOpenField(handler, path.slice(0, path.length - calls.length));
    })
  );
}

/** Whether a variable that holds the value is assigned to, or has a member set. */
function isChangedOnTheWay(value: Ref): boolean {
  return resolve(value).some(({ trail }) =>
    stopsOn(trail).some(({ ref: { node, frame } }) => {
      const root = accessPath(unwrap(node))?.root;
      const binding = root?.type === "Identifier" ? bindingOf(frame.file, root) : undefined;
      return binding !== undefined && writesTo(frame.file, binding).length > 0;
    }),
  );
}

/** A flag, a number or a word, written in the call. A longer text or a named constant may be a credential. */
function plainLiteral(rewrite: Rewrite, { node }: Ref, passed: string | undefined): string | undefined {
  const code =
    node.type !== "Literal" ? passed : typeof node.value === "string" ? rewrite.string(node.value) : node.raw;
  return PLAIN_LITERAL.test(code ?? "") ? code : undefined;
}

/** `{ status: "new", ...rest }` */
function mayBeOverwritten({ parent }: Node): boolean {
  const object = parent?.type === "Property" ? parent.parent : undefined;
  return !!parent && !!object?.properties.some((one) => one.type === "SpreadElement" && startOf(one) > startOf(parent));
}

/** Whether the payload is a single value, like a Redis string, and not a record or a file. */
function isOneValue(change: KnownOperation, value: Ref): boolean {
  const { spec, request, statement, sdk } = change.known;
  const takesValues = request ?? (!statement && spec.payload && !sdk.dialect && !isOnFile(change));
  return Boolean(takesValues) && change.does === "replace" && resolve(value).every(({ kind }) => kind === "parameter");
}

/** Where the tool's whole input or its rest is written, the schema says which fields that is. */
function inputFields(rewrite: Rewrite, { handler, fn }: VagueResult, value: Ref, place: Node): Entry[] | undefined {
  const object = soleExpression(value);
  const entries = object?.node.type === "ObjectExpression" ? object.node.properties : undefined;
  const last = entries?.findLast((entry) => entry.type === "SpreadElement");
  const spread = !entries ? value : object && last && refTo(last.argument, object);
  const code = spread && codeAt(rewrite, spread, fn, place)?.code;
  if (!spread || code === undefined || !handler.inputSchema || isChangedOnTheWay(spread)) return undefined;
  const origins = resolve(spread);
  if (!origins.every((origin) => inputPathOf(handler, origin)?.length === 0)) return undefined;
  const holder = origins
    .map(({ trail }) => trail && rootBinding(rewrite.file, trail.ref.node)?.id.parent)
    .find(Boolean);
  const siblings =
    holder?.type === "RestElement" && holder.parent.type === "ObjectPattern" ? holder.parent.properties : [];
  const taken = [...siblings, ...(entries ?? [])].map((one) => (one.type === "Property" ? keyName(one) : undefined));
  return schemaFields(handler.inputSchema).flatMap(({ name }) =>
    isIdentifierName(name) && !taken.includes(name) && isOpenField(handler, [name])
      ? { name, code: `${code}.${name}` }
      : [],
  );
}
