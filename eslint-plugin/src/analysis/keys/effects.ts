import { attached } from "../attached.ts";
import { CHAT_HOOK } from "../../catalog/outcome-words.ts";
import { SLACK_SETS_ONLY } from "../../catalog/repeats.ts";
import { wordsIn } from "../../catalog/words.ts";
import { inputPathOf, type Handler } from "../handlers/handler.ts";
import { schemaField } from "../handlers/schema.ts";
import { CALLBACK_URL } from "../heuristics/calls.ts";
import { IDENTIFIES_REQUEST } from "../heuristics/harm.ts";
import { MAY_BE_UNIQUE, NAMES_KEY } from "../heuristics/keys.ts";
import { TRANSACTION_CLIENT } from "../heuristics/protections.ts";
import {
  ADDS_NOTHING,
  ADDS_SOMETHING,
  DELIVERS_EVENT,
  EVENT_ID_HEADER,
  SENDS_ANYTHING,
} from "../heuristics/requests.ts";
import { operationsBehind } from "../model/claims.ts";
import { harmOfCall, isOnOwnStore } from "../model/consequence.ts";
import { isInferred } from "../model/inferred.ts";
import { isProtectedBy } from "../model/protection.ts";
import { valuesIn } from "../operations/api.ts";
import { isBookkeeping } from "../operations/bookkeeping.ts";
import { functionsInSight } from "../operations/callees.ts";
import { isOnFile, isWrite, type KnownOperation, type Operation } from "../operations/operation.ts";
import { columnsOf, fieldsOf, payloadOf } from "../operations/parts.ts";
import { changesOf } from "../operations/written.ts";
import {
  accessPath,
  ancestorsOf,
  calleeName,
  calleeOf,
  declaredName,
  functionAround,
  isCall,
  isFunction,
  spellingsIn,
  spells,
} from "../syntax/nodes.ts";
import { derivesFrom } from "../values/flow.ts";
import { routeTo, type Ref } from "../values/frame.ts";
import { stopsOn, type Trail } from "../values/origin.ts";
import { constantString, select } from "../values/resolve.ts";
import { changesOnRetry } from "./instability.ts";
import { keySlotOf } from "./slots.ts";

// Which writes do harm when they are made twice.

const ACCUMULATES = /^(increment|decrement|multiply|push|\$(inc|push|mul))$/;
const SQL_ACCUMULATES = /\b(\w+)"?\s*=\s*"?\1"?\s*[-+*|]/i;
const SKIPS_DUPLICATES = /on\s*conflict|on\s*duplicate|or (ignore|replace)|insert ignore|skipDuplicates|^[sz]add$/i;

/** Setting or deleting a record twice leaves the same state. The others do not. */
export const addsUp = attached((write: KnownOperation): boolean => {
  if (write.does === "create" || write.does === "send" || write.movesMoney) return true;
  const { statement } = write.known;
  if (statement) return SQL_ACCUMULATES.test(statement.text);
  if (write.does !== "update") return false;
  return (
    [write.end, ...payloadOf(write)].some((part) => spells(part.node, ACCUMULATES)) ||
    changesOf(write).some(({ isRelative }) => isRelative)
  );
});

/** A write of any kind that leaves more behind each time. */
export function isHarmfulTwice(operation: Operation): operation is KnownOperation {
  if (!isWrite(operation) || operation.known.spec.isRepeatable || isOnFile(operation)) return false;
  if (!isOnOwnStore(operation)) return operation.does === "create" || operation.does === "send";
  const { statement } = operation.known;
  const skips = statement ? SKIPS_DUPLICATES.test(statement.text) : spells(operation.end.node, SKIPS_DUPLICATES);
  return addsUp(operation) && !skips && !isBookkeeping(operation);
}

/** Among those, a payment, a message or a record in someone else's system, which a repeat makes again. */
export function isOutwardEffect(operation: KnownOperation): boolean {
  if (keySlotOf(operation)) return true;
  return operation.known.request
    ? isKnownToAdd(operation) && harmOfCall(operation) !== "none" && !sendsKeyInBody(operation)
    : !isOnOwnStore(operation);
}

/** A row with no id of the caller's, or an increment. In a transaction, a failed try is taken back. */
export function addsToOwnStore(operation: KnownOperation): boolean {
  if (!isOnOwnStore(operation)) return false;
  const client = accessPath(calleeOf(operation.call.node))?.names[0] ?? "";
  if (TRANSACTION_CLIENT.test(client) || isProtectedBy(operation, "transaction")) return false;
  if (operation.does === "update") return columnsOf(operation).length === 1;
  const fields = fieldsOf(operation);
  return fields.length > 0 && !fields.some(({ name }) => MAY_BE_UNIQUE.test(wordsIn(name).join(" ")));
}

/** Whether the write carries an id of the request's own, by which a service or a unique index knows it again. */
export const namesItsRequest = (write: KnownOperation, handler: Handler | undefined): boolean =>
  sendsKeyInBody(write) ||
  (isInferred(write) &&
    [
      ...routeTo(write.call).map(({ node }) => functionAround(node) ?? node),
      ...functionsInSight(write.call).map(({ node }) => node),
    ].some((code) => spells(code, NAMES_KEY))) ||
  valuesIn(write.known.api, write.known.spec.http?.headers, EVENT_ID_HEADER).length > 0 ||
  fieldsOf(write).some(
    ({ name, value }) =>
      IDENTIFIES_REQUEST.test(name) &&
      constantString(value) === undefined &&
      !changesOnRetry(value, handler) &&
      operationsBehind(value).length === 0 &&
      !isUpToModel(value, handler),
  );

/** An input that the model may leave out, as it mostly does. */
function isUpToModel(value: Ref, handler: Handler | undefined): boolean {
  if (handler?.spec.kind !== "tool") return false;
  return derivesFrom(value, (origin) => {
    const path = inputPathOf(handler, origin);
    const field = path && schemaField(handler, path);
    if (!path || !field) return path !== undefined && handler.inputSchema !== undefined;
    const [required] = handler.inputSchema ? select(handler.inputSchema, ["required"]) : [];
    if (field.property.node.value.type === "ObjectExpression")
      return !required || !spellingsIn(required.node).includes(field.name);
    return spells(field.property.node.value, /^(optional|nullish)$/i);
  });
}

/** A value that its maker calls an idempotency key, under whatever name the user's own server takes it. */
function sendsKeyInBody(operation: KnownOperation): boolean {
  const isNamedKey = ({ ref: { node } }: Trail): boolean =>
    NAMES_KEY.test((isCall(node) ? calleeName(node) : accessPath(node)?.names.at(-1)) ?? "");
  return payloadOf(operation).some((body) =>
    derivesFrom(body, ({ kind, trail }) => kind !== "absent" && stopsOn(trail).some(isNamedKey)),
  );
}

const spelled = (name: string | undefined): string => wordsIn(name ?? "").join(" ");

/** Many a POST only asks. Its address, or else the name of a function on the way to it, has to say otherwise. */
function isKnownToAdd({ call, known: { request, api, spec } }: KnownOperation): boolean {
  if (SLACK_SETS_ONLY.test(request?.address ?? "") || valuesIn(api, spec.http?.headers, EVENT_ID_HEADER).length > 0)
    return false;
  if (CALLBACK_URL.test(request?.address ?? "")) return false;
  // A POST to one record, like `/invoices/*`, changes that record.
  if (/[a-z]s\/\*+$/.test(request?.address ?? "")) return false;
  const last = /[^/*]+(?=[/*]*$)/.exec(request?.address.replace(/\?.*/, "") ?? "")?.[0];
  const address = CHAT_HOOK.test(request?.address ?? "") ? "message" : last;
  const functions = routeTo(call).flatMap(({ node }) => ancestorsOf(node).filter(isFunction).reverse());
  const names = functions.map((fn) => spelled(declaredName(fn))).filter((name) => !SENDS_ANYTHING.test(name));
  const urlName = request?.url && address === undefined ? spellingsIn(request.url.node).join(" ") : undefined;
  const addsNothing = (words: string): boolean => ADDS_NOTHING.test(words) || DELIVERS_EVENT.test(words);
  const [inAddress, inUrlName] = [spelled(address), spelled(urlName)];
  // A chat's own address is called a webhook too, so that word in the name of a URL is not held against its function's.
  const telling = [
    inAddress,
    inUrlName.includes("webhook") && DELIVERS_EVENT.test(inUrlName) ? "" : inUrlName,
    ...names.reverse(),
  ].find((words) => addsNothing(words) || ADDS_SOMETHING.test(words));
  return telling !== undefined && !addsNothing(telling);
}

/** A POST that says of itself that it adds nothing. */
export const isHarmlessRequest = ({ known: { request } }: KnownOperation): boolean =>
  request !== undefined && ADDS_NOTHING.test(spelled(/[^/*]+(?=[/*]*$)/.exec(request.address)?.[0]));
