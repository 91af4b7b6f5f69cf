import { CHAT_HOOK } from "../../catalog/outcome-words.ts";
import { STORES } from "../../catalog/stores.ts";
import type { Consequence } from "../../catalog/types.ts";
import { wordsIn } from "../../catalog/words.ts";
import { attached } from "../attached.ts";
import { branchAt, toolNameAt } from "../handlers/branches.ts";
import { isForEveryTool } from "../handlers/for-every-tool.ts";
import type { Handler } from "../handlers/handler.ts";
import {
  ADDRESSES_PERSON,
  CALL_STYLE_SUFFIX,
  HOLDS_MONEY,
  MOVES_VALUE,
  ONLY_PREPARES,
  PROPOSAL,
  RELAYS_SIGNED,
  SIGN_OF_LIFE,
  SIGN_OF_PRESENCE,
  SUM_OF_MONEY,
  TAKES_UNSIGNED,
  harmOfAction,
  harmOfThing,
} from "../heuristics/harm.ts";
import type { Harm } from "../heuristics/harm.ts";
import { TRAIL_OF_WORK, WAITS_TO_BE_SENT } from "../heuristics/records.ts";
import { ADDS_NOTHING, QUESTION_URL, SENDS_ANYTHING, SENDS_DRAFT } from "../heuristics/requests.ts";
import { READ_VERB } from "../heuristics/verbs.ts";
import { isBookkeeping } from "../operations/bookkeeping.ts";
import { routeOf } from "../operations/http.ts";
import { isOnFile, type KnownOperation } from "../operations/operation.ts";
import { fieldsOf, payloadOf, subjectOf, type WrittenField } from "../operations/parts.ts";
import { operationsAt } from "../operations/reach.ts";
import { mutationAmong } from "../operations/texts.ts";
import { changesOf } from "../operations/written.ts";
import { catchAround, conditionsOn } from "../syntax/control.ts";
import { indexOf } from "../syntax/file-index.ts";
import { argumentsOf, bodyAround, calleeName, declaredName, type CallNode } from "../syntax/nodes.ts";
import { distanceTo } from "../values/distance.ts";
import { derivesFromCall } from "../values/flow.ts";
import { callersOf, refTo, routeTo } from "../values/frame.ts";
import { constantString } from "../values/resolve.ts";
import { isInferred } from "./inferred.ts";
import { statedHarm, statedPurpose } from "./purpose.ts";

// What a write touches, and what harm a second one does.

export const isOnOwnStore = (write: KnownOperation): boolean =>
  isOnFile(write) || (STORES.includes(write.known.sdk) && !write.known.sdk.isEditedByPeople);

/** `handler` is the tool whose name may tell what the call itself does not. */
export function consequenceOf(write: KnownOperation, handler?: Handler): Consequence {
  if (isOnFile(write)) return "file";
  const harm = write.known.spec.consequence ?? harmOfCall(write) ?? (handler && statedHarm(handler, write.call));
  if (write.movesMoney || harm === "money") return "money";
  return harm === "file" || (harm === "message" && !isOnOwnStore(write)) ? harm : "record";
}

/** Of the writes that add something each time, those whose repeat a person would have to put right. */
export function harmfulRepeatsAmong(
  writes: readonly KnownOperation[],
  handler: Handler | undefined,
): Map<KnownOperation, Harm> {
  const byBranch = new Map<string | undefined, KnownOperation[]>();
  for (const write of writes) {
    const branch = handler && branchAt(handler, write.call)?.name;
    byBranch.set(branch, [...(byBranch.get(branch) ?? []), write]);
  }
  return new Map([...byBranch.values()].flatMap((all) => harmsInBranch(all, handler)));
}

function harmsInBranch(writes: readonly KnownOperation[], handler: Handler | undefined): [KnownOperation, Harm][] {
  const stated = handler && writes[0] && statedHarm(handler, writes[0].call);
  const told = writes.flatMap((write): [KnownOperation, Harm][] => {
    const harm = preparesPayment(write, writes) ? undefined : harmOfCall(write);
    return harm && harm !== "none" && isMeant(write, harm, handler, stated) ? [[write, harm]] : [];
  });
  // A message that a dispatcher sends for every tool only tells of their work.
  const isNotice = ([write, harm]: [KnownOperation, Harm]): boolean =>
    harm === "message" && !!handler && isForEveryTool(handler, write.call);
  if (!handler || !stated || stated === "none") return told.filter((one) => !isNotice(one));
  // The message that follows an order is repeated with it, and cured with it.
  const own = stated === "message" ? told : told.filter(([, harm]) => harm !== "message");
  const main = own.length === 0 ? mainAmong(writes, handler, stated) : undefined;
  return main ? [[main, stated]] : own.length > 0 ? own : told;
}

/** Only its address says that a request pays, and its answer goes into a call that is known to. */
function preparesPayment(request: KnownOperation, writes: readonly KnownOperation[]): boolean {
  const payments = request.known.request ? writes.filter(({ known }) => known.spec.consequence === "money") : [];
  return payments.some(
    ({ call }) =>
      call.node !== request.call.node &&
      argumentsOf(call.node).some((node) => derivesFromCall(refTo(node, call), [request.call.node])),
  );
}

/** What the catalog says of the call, or else its table, its address or the functions on the way to it. */
export const harmOfCall = attached((write: KnownOperation): Harm | "none" | undefined => {
  const { spec, request } = write.known;
  if (spec.consequence === "money" || spec.consequence === "message") return spec.consequence;
  if (spec.duplicatesHarm) return "duplicate";
  if (isOnOwnStore(write)) return harmInOwnStore(write);
  if (isInferred(write)) {
    const names = write.label.replace(CALL_STYLE_SUFFIX, "").split(".").reverse();
    // A bare `fetch` is an effect only by its tool's word, so that also tells the harm.
    if (READ_VERB.test(names[0] ?? "")) return undefined;
    // Many a client sends commands.
    if (names[0] === "send" && !fieldsOf(write).some(({ name }) => ADDRESSES_PERSON.test(name))) return undefined;
    // What `repos.transfer` moves is told by its object.
    return (
      (MOVES_VALUE.test(names[0] ?? "") ? undefined : harmOfAction(names[0] ?? "")) ?? harmOfAction(names.join(" "))
    );
  }
  if (!request) return undefined;
  if (onlyBuildsTransaction(write)) return "none";
  const mutation = mutationAmong(payloadOf(write));
  if (mutation) return harmOfAction(mutation);
  if (CHAT_HOOK.test(request.address)) return "message";
  // Some chat APIs take a read receipt or a typing sign at the address of their messages.
  const isPresence = ({ name, value }: WrittenField): boolean =>
    name === "sender_action" || (name === "status" && SIGN_OF_PRESENCE.test(constantString(value) ?? ""));
  if (fieldsOf(write).some(isPresence) || SENDS_DRAFT.test(request.address)) return "none";
  const [last = "", before = ""] = routeOf(request)
    .split("/")
    .reverse()
    .filter((part) => /[a-z]/i.test(part));
  // A POST to one record, like `/invoices/*`, changes that record.
  if (/[a-z]s\/\*+$/.test(request.address) || SIGN_OF_LIFE.test(last)) return "none";
  const [thing, owner] = [last.replace(/\.json$/, ""), before.replace(/\W/g, " ")];
  if (PROPOSAL.test(before) && harmOfAction(`${before} ${thing}`) === "none") return "none";
  // `/contracts/call` and `/tools/call` phone nobody.
  if (thing === "call" && /^[a-z]+s$/.test(before)) return harmOfHelpers(write);
  return (
    harmOfAction(thing) ??
    harmOfAction(`create ${thing}`) ??
    // In `/list/7/task`, the collection is no verb.
    (READ_VERB.test(owner) ? undefined : harmOfAction(`${thing} ${owner}`)) ??
    harmOfHelpers(write) ??
    harmOfAmount(write, thing)
  );
});

/** The request only builds a transaction, which does nothing until it is sent, and this function does not send it. */
function onlyBuildsTransaction({ call }: KnownOperation): boolean {
  return routeTo(call).some((stop) => {
    const calls = indexOf(stop.frame.file).bodies.get(bodyAround(stop.node))?.calls ?? [];
    const sends = (node: CallNode): boolean =>
      node !== stop.node && operationsAt(refTo(node, stop)).some(({ movesMoney }) => movesMoney);
    return (
      calls
        .filter((node) => TAKES_UNSIGNED.test(calleeName(node) ?? ""))
        .flatMap(argumentsOf)
        .some((node) => derivesFromCall(refTo(node, stop), [stop.node])) && !calls.some(sends)
    );
  });
}

/** What is posted to a collection, with a sum of money, is worth that sum, whatever it is called. */
function harmOfAmount(write: KnownOperation, collection: string): Harm | undefined {
  const isCollection = /s$/.test(collection) && !QUESTION_URL.test(collection) && !ADDS_NOTHING.test(collection);
  return isCollection && fieldsOf(write).some(({ name }) => SUM_OF_MONEY.test(name)) ? "money" : undefined;
}

function harmOfHelpers({ call }: KnownOperation): Harm | "none" | undefined {
  const names = callersOf(call.frame).flatMap((frame) => (frame.call && declaredName(frame.call.fn)) ?? []);
  const telling = names.filter((name) => !SENDS_ANYTHING.test(wordsIn(name).join(" ")));
  // A bare `query` or `ask` may carry anything.
  return telling.map((name) => (READ_VERB.test(name) ? undefined : harmOfAction(name))).find(Boolean);
}

/** A table of messages is a history, and reaches nobody. */
function harmInOwnStore(write: KnownOperation): Harm | undefined {
  if (write.does !== "create")
    return changesOf(write).some(({ name, isRelative }) => isRelative && HOLDS_MONEY.test(name)) ? "money" : undefined;
  const hasTables = write.known.statement ?? write.known.sdk.calls?.some(({ filter }) => filter);
  const harm = hasTables ? harmOfThing(wordsIn(subjectOf(write))) : undefined;
  return harm === "message" ? undefined : harm;
}

/** A message that lies deep in helpers, or that tells of a failure, is not what a handler is for. */
function isMeant(
  write: KnownOperation,
  harm: Harm,
  handler: Handler | undefined,
  stated: Harm | "none" | undefined,
): boolean {
  if (!handler) return true;
  if (handler.spec.kind === "tool" && statedPurpose(handler, write.call) === "reads") return false;
  // To cancel or confirm is harmless twice, but the refund or the new booking that goes with it is not.
  const addsOne = harm === "duplicate" && (isOnOwnStore(write) || !!write.known.spec.duplicatesHarm);
  if (stated === "none" && harm !== "money" && !addsOne) return false;
  const words = wordsIn(toolNameAt(handler, write.call) ?? "");
  // Only its address says that such a request pays, and the tool says that it makes the payment ready.
  if (write.known.request && ONLY_PREPARES.test(words[0] ?? "")) return false;
  if (RELAYS_SIGNED.test(words.join(" "))) return false;
  if (routeTo(write.call).some(({ node, frame }) => catchAround(node, frame.call?.fn ?? handler.fn.node))) return false;
  return (
    harm === stated ||
    write.known.spec.consequence === "money" ||
    distanceTo(write.call, handler.fn.frame) <= MAX_DISTANCE + Number(write.movesMoney)
  );
}

/** How many helpers may lie between a handler and an effect that it is for. */
export const MAX_DISTANCE = 2;

/** Another process sends what is published, or put into such a table. */
const handsToSender = (row: KnownOperation): boolean =>
  row.known.spec.isNotice === true || WAITS_TO_BE_SENT.test(wordsIn(subjectOf(row)).join(" "));

const isTrail = (row: KnownOperation): boolean => TRAIL_OF_WORK.test(` ${wordsIn(subjectOf(row)).join(" ")}`);

/** The write that a tool is named for: a row in a table of that name, its nearest write elsewhere, or its only new row. */
function mainAmong(writes: readonly KnownOperation[], handler: Handler, stated: Harm): KnownOperation | undefined {
  const open = writes.filter((write) => harmOfCall(write) === undefined && isMeant(write, stated, handler, stated));
  const stem = (word: string): string => word.replace(/e?s$|e$/, "");
  const own = wordsIn(toolNameAt(handler, writes[0]?.call ?? handler.fn) ?? "").map(stem);
  // A request that lies deeper, such as one that signs in again, only serves the nearest.
  const outward = open
    .filter((write) => !isOnOwnStore(write) && !/\bdrafts\.create$/.test(write.label))
    .sort((a, b) => distanceTo(b.call, handler.fn.frame) - distanceTo(a.call, handler.fn.frame));
  const rows = open.filter((write) => isOnOwnStore(write) && write.does === "create");
  // A buyer may be added on the way to an order, but only the order always is.
  const always = rows.filter(
    ({ call }) =>
      distanceTo(call, handler.fn.frame) <= 1 &&
      conditionsOn(call.node, bodyAround(call.node)).every(({ encloses }) => !encloses),
  );
  const sole = [rows.filter((row) => !isTrail(row)), always.filter((row) => !isTrail(row))].find(
    (list) => new Set(list.map(({ call }) => call.node)).size === 1,
  );
  return (
    rows.find((write) => own.includes(stem(wordsIn(subjectOf(write)).at(-1) ?? ""))) ??
    outward.findLast((write) => !isBookkeeping(write)) ??
    outward.at(-1) ??
    (stated === "duplicate" ? sole?.[0] : stated === "message" ? rows.findLast(handsToSender) : undefined)
  );
}
