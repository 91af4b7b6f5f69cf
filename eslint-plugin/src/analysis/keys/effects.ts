import { wordsIn } from "../../catalog/conventions.ts";
import { ADDS_NOTHING, ADDS_SOMETHING } from "../../catalog/repeats.ts";
import { STORES } from "../../catalog/stores.ts";
import { isBookkeeping } from "../operations/bookkeeping.ts";
import { isOnFile, isWrite, type KnownOperation, type Operation } from "../operations/operation.ts";
import { payloadOf } from "../operations/parts.ts";
import { ancestorsOf, declaredName, isFunction } from "../syntax/nodes.ts";
import { routeTo, sourceOf } from "../values/frame.ts";
import { keySlotOf } from "./slots.ts";

// Which writes do harm when they are made twice.

const ACCUMULATES = /\b(increment|decrement|multiply|push)\b|\$(inc|push|mul)\b/;
const SQL_ACCUMULATES = /\b(\w+)"?\s*=\s*"?\1"?\s*[-+*|]/i;
const SKIPS_DUPLICATES = /on\s*conflict|on\s*duplicate|or (ignore|replace)|insert ignore|skipDuplicates|\.[sz]add\(/i;

/** Setting or deleting a record twice leaves the same state. The others do not. */
export function addsUp(write: KnownOperation): boolean {
  if (write.does === "create" || write.does === "send" || write.movesMoney) return true;
  const { statement } = write.known;
  if (statement) return SQL_ACCUMULATES.test(statement.text);
  return write.does === "update" && [write.end, ...payloadOf(write)].some((part) => ACCUMULATES.test(sourceOf(part)));
}

const isOnOwnStore = (write: KnownOperation): boolean =>
  isOnFile(write) || (STORES.includes(write.known.sdk) && !write.known.sdk.isEditedByPeople);

/** A write of any kind that leaves more behind each time. */
export function isHarmfulTwice(operation: Operation): operation is KnownOperation {
  if (!isWrite(operation) || operation.known.spec.isRepeatable || isOnFile(operation)) return false;
  if (!isOnOwnStore(operation)) return operation.does === "create" || operation.does === "send";
  const code = operation.known.statement?.text ?? sourceOf(operation.end);
  return addsUp(operation) && !SKIPS_DUPLICATES.test(code) && !isBookkeeping(operation);
}

/** A payment, a message or a record in someone else's system, which a repeat makes again. */
export function isOutwardEffect(operation: Operation): operation is KnownOperation {
  if (!isHarmfulTwice(operation)) return false;
  if (keySlotOf(operation)) return true;
  return operation.known.request ? isKnownToAdd(operation) : !isOnOwnStore(operation);
}

const spelled = (name: string | undefined): string => wordsIn(name ?? "").join(" ");

/** Many a POST only asks. Its address, or else the name of a function on the way to it, has to say otherwise. */
function isKnownToAdd({ call, known: { request } }: KnownOperation): boolean {
  // A POST to one record, like `/invoices/*`, changes that record.
  if (/[a-z]s\/\*+$/.test(request?.address ?? "")) return false;
  const last = /[^/*]+(?=[/*]*$)/.exec(request?.address.replace(/\?.*/, "") ?? "")?.[0];
  const address = /hooks\.slack\.com|discord(app)?\.com\/api\/webhooks/.test(request?.address ?? "") ? "message" : last;
  const functions = routeTo(call).flatMap(({ node }) => [...ancestorsOf(node)].filter(isFunction).reverse());
  const names = functions
    .map((fn) => spelled(declaredName(fn)))
    .filter((name) => !/\b(request|fetch|http)\b/.test(name));
  const urlName = request?.url && address === undefined ? sourceOf(request.url) : undefined;
  const telling = [spelled(address), spelled(urlName), ...names.reverse()].find(
    (words) => ADDS_NOTHING.test(words) || ADDS_SOMETHING.test(words),
  );
  return telling !== undefined && !ADDS_NOTHING.test(telling);
}

/** A POST that says of itself that it adds nothing. */
export const isHarmlessRequest = ({ known: { request } }: KnownOperation): boolean =>
  request !== undefined && ADDS_NOTHING.test(spelled(/[^/*]+(?=[/*]*$)/.exec(request.address)?.[0]));
